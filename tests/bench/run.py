"""Runs the benchmark suites named on the command line, or all: each folder with a suite.py."""

import runpy
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "support"))

SUITES = {path.parent.name: path for path in sorted(Path(__file__).parent.glob("*/suite.py"))}

unknown = [name for name in sys.argv[1:] if name not in SUITES]
if unknown:
    sys.exit(f"no suite named {unknown[0]}; there are: {', '.join(SUITES)}")

for name in sys.argv[1:] or SUITES:
    print(f"\n{name}\n\n| Work | byname | Peer | Ratio | Target | | Note |\n" + "|---" * 7 + "|")
    runpy.run_path(str(SUITES[name]), run_name="__main__")
