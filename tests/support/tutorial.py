"""The files and the commands of docs/tutorial.md."""

import re
from pathlib import Path

from pages import blocks


def write_files(folder: Path) -> None:
    """A file is a block that starts with its name, as a comment."""
    for block in blocks("tutorial"):
        if block.language != "sh" and (name := re.match(r"(?://|#) (\S+)\n", block.text)):
            (folder / name[1]).write_text(block.text)


def commands(start: str) -> str:
    """The one block of shell commands that starts so."""
    [text] = (block.text for block in blocks("tutorial")
              if block.language == "sh" and block.text.startswith(start))
    return text
