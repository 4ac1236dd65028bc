"""The SQLite example, as its user would drive it."""

import contextlib
import signal
import subprocess
import sys
import time
from pathlib import Path

import byname
import pytest
from server_process import PATIENCE, ServerProcess, wait_until

KEEPALIVE = 2


@pytest.fixture
def server(tmp_path):
    with ServerProcess("byname-sqlite", "--keepalive", f"{KEEPALIVE}s", cwd=tmp_path) as running:
        yield running


def run(connection, sql, *values):
    return [[cell.value for cell in row] for row in connection.prepare(sql, values).fetch(1000)]


@pytest.fixture
def connection(client):
    with client.sql.Database.open() as opened:
        run(opened, "create table notes(id, text)")
        yield opened


def test_values_keep_their_types(connection):
    values = [None, 2 ** 63 - 1, 0.5, "", "café\0'", b"", b"text", b"\xff\0"]
    assert run(connection, "select ?, ?, ?, ?, ?, ?, ?, ?", *values) == [values]


def test_blobs_are_bytes_to_sql_and_to_its_functions(connection):
    connection.define("reversed", lambda cells: cells[0].value[::-1])
    assert run(connection, "select typeof(?), x'6869', reversed(x'00ff'), reversed(x'')", b"") == [
        ["blob", b"hi", b"\xff\0", b""]]


@pytest.mark.parametrize("rest", ["delete from notes", "; select * from missing", "nonsense"])
def test_a_second_statement_is_refused(connection, rest):
    with pytest.raises(byname.InvalidArgument, match="expected one statement"):
        run(connection, f"insert into notes values (1, 'a'); {rest}")
    assert run(connection, "select * from notes") == []


def test_a_refused_pragma_changes_nothing(connection):
    with pytest.raises(byname.InvalidArgument, match="expected one statement"):
        run(connection, "select 1; pragma foreign_keys = on")
    assert run(connection, "pragma foreign_keys") == [[0]]


def test_comments_and_semicolons_are_no_second_statement(connection):
    assert run(connection, "; select ';' ; /* select 2; */ ; -- select 3") == [[";"]]
    assert run(connection, "-- nothing") == []


@pytest.mark.parametrize("values", [[1], [1, 2, 3], [1, 2, None]])
def test_each_parameter_takes_exactly_one_value(connection, values):
    with pytest.raises(byname.InvalidArgument, match="the statement takes exactly 2"):
        run(connection, "select ?, ?", *values)


def test_a_mistake_in_the_statement_is_named(connection):
    with pytest.raises(byname.Aborted, match="no such table: missing"):
        run(connection, "select * from missing")


def test_a_statement_is_read_in_pages_and_runs_only_once(connection):
    insert = connection.prepare(
        "with recursive n(i) as (select 0 union all select i + 1 from n where i < 24) "
        "insert into notes select i, 'note' from n")
    assert insert.fetch(1) == insert.fetch(1) == []
    select = connection.prepare("select id from notes order by id")
    pages = [[row[0].value for row in page] for page in iter(lambda: select.fetch(10), [])]
    assert pages == [[*range(10)], [*range(10, 20)], [*range(20, 25)]]


def test_a_transaction_is_its_connections_alone(client, connection):
    with client.sql.Database.open() as other:
        run(other, "begin")
        run(other, "insert into notes values (1, 'kept')")
        assert run(connection, "select * from notes") == []
        with pytest.raises(byname.Aborted, match="no transaction is active"):
            run(connection, "commit")
        run(other, "commit")
        run(other, "begin")
        run(other, "insert into notes values (2, 'lost')")
        unfinished = other.prepare("select * from notes")
        unfinished.fetch(1)
    wait_until(lambda: can_write(connection))
    assert run(connection, "select * from notes") == [[1, "kept"]]


def test_a_chain_opens_prepares_and_fetches(client):
    with client.batch() as batch:
        rows = batch.sql.Database.open().prepare("select 6 * ?", [7]).fetch(1)
    assert rows.result() == [[("int64", 42)]]


def test_sql_calls_a_python_function_which_may_use_sql(connection):
    connection.define("shout", lambda cells: cells[0].value.upper())
    connection.define("notes", lambda _: run(connection, "select count(*) from notes")[0][0])
    connection.define("broken", lambda _: 1 / 0)
    run(connection, "insert into notes values (1, 'a'), (2, 'b')")
    assert run(connection, "select shout(text), notes() from notes") == [["A", 2], ["B", 2]]
    with pytest.raises(byname.Aborted, match="ZeroDivisionError"):
        run(connection, "select broken()")


def test_sql_reaches_no_other_file(connection, tmp_path):
    for sql in "attach ? as other", "vacuum into ?":
        with pytest.raises(byname.Aborted, match="too many attached"):
            run(connection, sql, str(tmp_path / "other.db"))


def test_a_database_that_cannot_be_opened_says_so(client, tmp_path):
    (tmp_path / "byname.db").mkdir()
    with pytest.raises(byname.Aborted, match="unable to open"):
        run(client.sql.Database.open(), "select 1")


def can_write(connection):
    with contextlib.suppress(byname.Aborted):
        return run(connection, "begin immediate") == run(connection, "rollback")


@contextlib.contextmanager
def in_a_transaction(server, connection):
    """Another process, which holds the lock for writing."""
    program = f"""
import byname, sys
connection = byname.connect({server.address!r}).sql.Database.open()
for sql in "begin", "insert into notes values (1, 'lost')":
    connection.prepare(sql).fetch(1)
print(flush=True)
sys.stdin.read()"""
    with subprocess.Popen([sys.executable, "-B", "-c", program], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, cwd=Path(byname.__file__).parents[1]) as process:
        try:
            assert process.stdout.readline() and not can_write(connection)
            yield process
        finally:
            process.kill()
    assert run(connection, "select * from notes") == []


def polls_until_rollback(connection, pause):
    """Each poll takes the pause and a round trip, so a slow machine makes the count no greater."""
    for polls in range(int(PATIENCE / pause)):
        if can_write(connection):
            return polls
        time.sleep(pause)
    raise AssertionError("the transaction was never rolled back")


def test_a_killed_clients_transaction_is_rolled_back_within_a_second(server, connection):
    with in_a_transaction(server, connection) as process:
        process.kill()
        process.wait()
        assert polls_until_rollback(connection, 0.05) <= 1 / 0.05


def test_a_frozen_clients_transaction_is_rolled_back_within_twice_the_keepalive(server, connection):
    with in_a_transaction(server, connection) as process:
        # The server counts from the last that it heard. This leaves it time to do the rollback.
        time.sleep(KEEPALIVE / 4)
        process.send_signal(signal.SIGSTOP)
        assert polls_until_rollback(connection, 0.05) <= 2 * KEEPALIVE / 0.05
    assert server.refusals("stalled_peer") == 1
