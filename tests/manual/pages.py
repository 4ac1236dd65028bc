"""Reads the examples out of the manual's pages.

An example is a fenced block. A word after its language names it, and is not shown to readers.
"""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.stem: page for page in sorted(ROOT.glob("docs/*.md"))} | {
    "readme": ROOT / "README.md",
    "python": ROOT / "clients/python/README.md",
}
FENCED = re.compile(r"^( *)```(\S*) *(\S*)\n(.*?)^\1```$", re.M | re.S)


@dataclass(frozen=True)
class Block:
    page: str  # a key of PAGES
    language: str
    name: str  # empty if the page gives none
    text: str
    line: int  # of the first line of the text

    def __str__(self) -> str:
        return f"{PAGES[self.page].relative_to(ROOT)}:{self.line}"


def blocks(*pages: str) -> list[Block]:
    """The blocks of these pages in the order they stand, or those of the whole manual."""
    found = []
    for page in pages or PAGES:
        text = PAGES[page].read_text()
        for fenced in FENCED.finditer(text):
            line = text.count("\n", 0, fenced.start(4)) + 1
            found.append(Block(page, fenced[2], fenced[3], textwrap.dedent(fenced[4]), line))
    return found


def block(page: str, name: str) -> Block:
    [named] = [candidate for candidate in blocks(page) if candidate.name == name]
    return named
