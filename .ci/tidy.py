"""Runs clang-tidy on every C++ source that the build compiles, or on those under the given paths.

Nearly all of clang-tidy's time goes on library headers, so each target's sources are checked as
one translation unit. Names that are private to a file must therefore differ within a target.
Programs of one source share a unit too, where each can be put in a namespace of its own.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^#include (?:<.*>|"(.*)")', re.MULTILINE)
MAIN = re.compile(r"^int main\(", re.MULTILINE)
NEEDS_GLOBAL_SCOPE = re.compile(r"^(template <>|namespace \w|extern |#define|#if)", re.MULTILINE)


@dataclass
class Unit:
    flags: list[str] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)
    in_namespaces: bool = False

    def text(self) -> str:
        lines = [f'#include "{source}"  // NOLINT' for source in self.sources]
        if self.in_namespaces:
            # The headers come first, so that their guards keep them out of the namespaces.
            lines = [line for source in self.sources for line in includes(source)] + [
                f"namespace program_{i} {{\n{line}\n}}" for i, line in enumerate(lines)]
        return "\n".join(lines) + "\n"


def includes(source: Path) -> list[str]:
    """The source's #include lines, spelled so that they work from another folder."""
    return [f'#include "{source.parent / line[1]}"'
            if line[1] and (source.parent / line[1]).exists() else line[0]
            for line in INCLUDE.finditer(source.read_text())]


def is_plain_program(source: Path) -> bool:
    text = source.read_text()
    return bool(MAIN.search(text)) and not NEEDS_GLOBAL_SCOPE.search(text)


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


def units(build: Path, wanted: list[Path]) -> dict[str, Unit]:
    """The translation units that hold the sources under the wanted paths, by name."""
    found: dict[str, Unit] = {}
    shared: dict[frozenset[str], str] = {}
    for name, (flags, sources) in targets(build).items():
        chosen = [path for path in sources if any(map(path.is_relative_to, wanted))]
        if not chosen:
            continue
        if len(sources) == 1 and is_plain_program(sources[0]):
            meaning = frozenset(flag for flag in flags if flag.startswith(("-D", "-std")))
            name = shared.setdefault(meaning, name)
            found.setdefault(name, Unit(in_namespaces=True))
        unit = found.setdefault(name, Unit())
        unit.flags += flags
        unit.sources += chosen
    return found


def check(path: Path, unit: Unit) -> bool:
    path.write_text(unit.text())
    # Only the global main may end without a return.
    quiet = ["-Wno-return-type"] if unit.in_namespaces else []
    result = subprocess.run(
        ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}",
         f"--header-filter=^{re.escape(str(ROOT))}/", str(path), "--", *unit.flags, *quiet,
         "-Wno-unknown-warning-option"],
        text=True, capture_output=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    wanted = [Path(path).resolve() for path in sys.argv[2:]] or [ROOT]
    (build / "tidy").mkdir(exist_ok=True)
    jobs = [(build / "tidy" / f"{name}.cpp", unit) for name, unit in units(build, wanted).items()]
    jobs.sort(key=lambda job: -len(job[1].sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda job: check(*job), jobs))
    print(f"clang-tidy: {sum(passed)} of {len(jobs)} translation units are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
