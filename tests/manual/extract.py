"""Writes each named C++ example to FOLDER/PAGE/NAME.inc, where the tests include it from."""

import sys
from pathlib import Path

from pages import PAGES, blocks


def extract(folder: Path) -> None:
    examples = {
        folder / block.page / f"{block.name}.inc": f'#line {block.line} "{PAGES[block.page]}"\n{block.text}'
        for block in blocks()
        if block.language == "cpp" and block.name
    }
    for removed in set(folder.glob("*/*.inc")) - set(examples):
        removed.unlink()
    for path, text in examples.items():
        # A file that is left alone is not compiled again.
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


if __name__ == "__main__":
    extract(Path(sys.argv[1]))
