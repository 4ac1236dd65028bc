"""Compiles many mistakes in one run of a compiler, and tells which errors each of them caused."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "reflection/include"
COMPILERS = ["g++", "clang++-19"]


def errors_by_case(compiler, prelude, cases, *flags):
    """For each case, which is a function's body, its errors in the order that they were printed."""
    source = prelude + "".join(f'#line 1 "case_{index}"\nvoid use_{index}() {{ {code}; }}\n'
                               for index, code in enumerate(cases))
    is_clang = "clang" in compiler
    output = subprocess.run(
        [compiler, "-std=c++20", "-fsyntax-only", "-w", "-ftemplate-backtrace-limit=0", *flags,
         *(["-ferror-limit=0"] if is_clang else []), f"-I{INCLUDE}", "-xc++", "-"],
        input=source, text=True, capture_output=True, env={**os.environ, "LC_ALL": "C"}).stderr

    # GCC names the case before an error, and Clang after it. Neither repeats it for the next.
    errors, case = defaultdict(list), None
    before, *sections = re.split(r"^(?=\S+ (?:fatal )?error: )", output, flags=re.MULTILINE)
    for section in sections:
        line = section.partition("\n")[0]
        named = re.findall(r"^case_(\d+):", section if is_clang else f"{before}\n{line}", re.M)
        case = int(named[0 if is_clang else -1]) if named else case
        assert case is not None, output
        errors[case].append(line.partition("error: ")[2])
        before = section
    return errors
