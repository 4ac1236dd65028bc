"""The examples of a server's author that need a process or a compiler of their own."""

from pathlib import Path

import byname
import pytest
from clients.reader import Reader
from compile_errors import errors_by_case
from pages import ROOT, block
from server_process import ServerProcess, program


def test_python_and_curl_use_an_object_and_python_gives_a_callback(tmp_path: Path) -> None:
    with Reader(tmp_path) as reader:
        reader.python(block("objects", "use_cursor"))
        reader.console(block("objects", "curl"))
        reader.python(block("objects", "give_callback"))


def test_the_plugin_host_reloads(tmp_path: Path) -> None:
    folder = Path(program("pricing.so")).parent
    with ServerProcess("byname-plugin-host", "./pricing.so", cwd=folder) as host:
        command = block("live-changes", "reload").text.replace("localhost:50051", host.address)
        Reader(tmp_path).run("bash", "-c", command)


def test_the_first_example_of_hooks_limits_a_callers_rate() -> None:
    with ServerProcess("manual_numbers") as server, byname.connect(server.address) as client:
        with pytest.raises(byname.Error, match="too many calls"):
            # Enough to fill a period, should one end meanwhile.
            for _ in range(201):
                client.numbers.Solver.solve()


def test_an_unsupported_type_gives_the_error_that_is_shown() -> None:
    prelude = "#include <boost/uuid/uuid.hpp>\n#include <byname/reflection.hpp>\n"
    case = 'byname::Functions().def("f", [](boost::uuids::uuid) {})'
    [error] = errors_by_case("g++", prelude, [case])[0]
    assert f"error: {error}".startswith(block("types", "unsupported").text.removesuffix("...\n"))


def test_the_cmake_examples_are_part_of_the_project_that_the_package_test_builds() -> None:
    project = (ROOT / "tests/deploy/package/consumer/CMakeLists.txt").read_text()
    lines = {line.strip() for line in project.splitlines()}
    for example in (block("cmake", "find"), block("cmake", "fetch")):
        assert set(example.text.splitlines()) <= lines
