"""Runs clang-tidy on every C++ source that the build compiles, or on those under the given paths.

Nearly all of clang-tidy's time goes on library headers, so each target's sources are checked as
one translation unit. Names that are private to a file must therefore differ within a target.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def targets(build: Path) -> dict[str, tuple[list[str], list[Path]]]:
    """Each target's compiler flags and its sources."""
    found: dict[str, tuple[list[str], list[Path]]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        name = re.findall(r"([^/]+)\.dir/", words[output + 1])[0]
        source = Path(entry["file"])
        sources = [source]
        if source.is_relative_to(build):
            sources = [Path(path) for path in re.findall(r'#include "(/.*)"', source.read_text())]
        found.setdefault(name, (words[1:output], []))[1].extend(sources)
    return found


def check(unit: Path, flags: list[str], sources: list[Path]) -> bool:
    unit.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    result = subprocess.run(
        ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}",
         f"--header-filter=^{re.escape(str(ROOT))}/", str(unit), "--", *flags,
         "-Wno-unknown-warning-option"],
        text=True, capture_output=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    wanted = [Path(path).resolve() for path in sys.argv[2:]] or [ROOT]
    (build / "tidy").mkdir(exist_ok=True)
    jobs = []
    for name, (flags, sources) in targets(build).items():
        chosen = [path for path in sources if any(map(path.is_relative_to, wanted))]
        if chosen:
            jobs.append((build / "tidy" / f"{name}.cpp", flags, chosen))
    jobs.sort(key=lambda job: -len(job[2]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda job: check(*job), jobs))
    print(f"clang-tidy: {sum(passed)} of {len(jobs)} targets are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
