"""No C++ example in the manual goes untested."""

import re
from collections import Counter

from pages import ROOT, blocks

# tests/deploy/package builds these as a user would, outside the tree.
BUILT_AS_PROJECTS = {"readme", "tutorial"}


def test_a_test_includes_every_cpp_example() -> None:
    included = {found for source in ROOT.glob("tests/**/*.cpp")
                for found in re.findall(r"#include <manual/(.*)/(.*)\.inc>", source.read_text())}
    assert [str(block) for block in blocks()
            if block.language == "cpp" and block.page not in BUILT_AS_PROJECTS
            and (block.page, block.name) not in included] == []


def test_no_two_examples_on_a_page_have_one_name() -> None:
    counts = Counter((block.page, block.name) for block in blocks() if block.name)
    assert [name for name, count in counts.items() if count > 1] == []
