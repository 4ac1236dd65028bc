"""No example in the manual goes untested."""

import re
from collections import Counter

from pages import PAGES, ROOT, blocks

# tests/deploy/package builds these as a user would, outside the tree.
BUILT_AS_PROJECTS = {"readme", "tutorial"}
# On these, a test must name each example, whatever its language. clients/ follows the other pages.
FOR_A_SERVERS_AUTHOR = {
    "arrays", "cmake", "exposing", "grpc-host", "hooks", "in-process", "json", "live-changes",
    "objects", "protobuf", "reflect", "reflection", "testing", "threads", "tracing", "types",
}
INCLUDED = r"#include <manual/(.*)/(.*)\.inc>"


def named_in(sources: str, pattern: str) -> set[tuple[str, str]]:
    return {found for source in ROOT.glob(f"tests/**/{sources}")
            for found in re.findall(pattern, source.read_text())}


def test_a_test_includes_every_cpp_example() -> None:
    included = named_in("*.cpp", INCLUDED)
    assert [str(block) for block in blocks(*PAGES.keys() - BUILT_AS_PROJECTS)
            if block.language == "cpp" and (block.page, block.name) not in included] == []


def test_a_test_uses_every_example_for_a_servers_author() -> None:
    used = named_in("*.cpp", INCLUDED) | named_in("*.py", r'block\("(.*?)", "(.*?)"\)')
    assert [str(block) for block in blocks(*FOR_A_SERVERS_AUTHOR)
            if (block.page, block.name) not in used] == []


def test_no_two_examples_on_a_page_have_one_name() -> None:
    counts = Counter((block.page, block.name) for block in blocks() if block.name)
    assert [name for name, count in counts.items() if count > 1] == []
