"""`reflect` beside `def`, with the GCC that `./dev test --current` installs."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from harness import BUILD, ROOT, report, run_load
from wide_class import INCLUDES, compile_seconds, source_with_def, source_with_reflect

GCC = Path(os.environ.get("BYNAME_CONDA_PREFIX", ROOT / "build/conda")) / "bin/g++"
COMPILER = (GCC, "-std=c++26", "-freflection")
SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")


def compare_compiling(folder):
    (folder / "reflected.cpp").write_text(source_with_reflect())
    (folder / "defined.cpp").write_text(source_with_def())
    report("Compile 50 methods through reflect", compile_seconds(folder, "reflected.cpp", COMPILER),
           compile_seconds(folder, "defined.cpp", COMPILER), "s", at_most=1.5, note="beside def")


def compare_calling(folder):
    """Against the libraries of the ordinary build, and so with the Boost that they had."""
    (folder / "boost").symlink_to("/usr/include/boost")
    rooms = [next(BUILD.rglob(f"libbyname_{room}.a"))
             for room in ["dispatch", "execution", "memory", "reflection"]]
    subprocess.run([*COMPILER, "-O2", "-DNDEBUG", f"-I{folder}", *INCLUDES,
                    Path(__file__).with_name("calls.cpp"), *rooms, SYSTEM / "libspdlog.so",
                    SYSTEM / "libfmt.so", "-Wl,--allow-shlib-undefined", "-o", folder / "calls"],
                   check=True)
    works = ["Call through reflect", "The same, with a frame", "The same, with a default left out"]
    for work, line in zip(works, run_load(folder / "calls").splitlines(), strict=True):
        report(work, *map(float, line.split()), "ns", at_most=1.1, note="beside def, in process")


if GCC.exists():
    with tempfile.TemporaryDirectory() as temporary:
        compare_compiling(Path(temporary))
        compare_calling(Path(temporary))
else:
    print("Not measured: run `./dev test --current` once, which installs GCC 16.")
