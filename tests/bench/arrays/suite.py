"""An Eigen matrix there and back, beside as many plain bytes."""

from functools import partial

from harness import Server, medians_in_turn, program, report, run_load

ECHO = program("array_echo")


def echo(server, method, rows, columns):
    return (float(run_load(ECHO, method, server.address, rows, columns)),)


with Server(ECHO, "serve", "--listen", "{}") as server:
    # Lengths that are multiples of 256 are the worst for a processor's cache.
    for rows, columns in [(600, 625), (512, 768)]:
        (plain,), (by_columns,), (by_rows,) = medians_in_turn(
            *(partial(echo, server, method, rows, columns)
              for method in ["bytes", "by_columns", "by_rows"]))
        report(f"Echo a {rows} × {columns} MatrixXd", by_columns, plain, "µs", at_most=1.2,
               note="beside as many bytes")
        report("The same, row-major", by_rows, plain, "µs", at_most=1.2)
