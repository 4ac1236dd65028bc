"""The examples of a server's author that need a process or a compiler of their own."""

import byname
import pytest
from compile_errors import errors_by_case
from pages import ROOT, block
from server_process import ServerProcess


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


@pytest.mark.parametrize("name", ["find", "fetch"])
def test_a_cmake_example_is_part_of_the_project_that_the_package_test_builds(name: str) -> None:
    project = (ROOT / "tests/deploy/package/consumer/CMakeLists.txt").read_text()
    lines = {line.strip() for line in project.splitlines()}
    assert set(block("cmake", name).text.splitlines()) <= lines
