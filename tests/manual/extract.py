"""Writes each named example to FOLDER/PAGE/NAME.inc, where the C++ tests include it from."""

import sys
from pathlib import Path

from pages import PAGES, Block, blocks


def as_source(block: Block) -> str:
    """C++ as it stands, and any other language as a string literal."""
    if block.language == "cpp":
        return f'#line {block.line} "{PAGES[block.page]}"\n{block.text}'
    return f'R"example({block.text.rstrip()})example"\n'


def extract(folder: Path) -> None:
    examples = {folder / block.page / f"{block.name}.inc": as_source(block)
                for block in blocks() if block.name}
    for removed in set(folder.glob("*/*.inc")) - set(examples):
        removed.unlink()
    for path, text in examples.items():
        # A file that is left alone is not compiled again.
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


if __name__ == "__main__":
    extract(Path(sys.argv[1]))
