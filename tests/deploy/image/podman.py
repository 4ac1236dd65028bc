"""Builds and runs images with podman, from a Debian base that needs no registry."""

import subprocess
import tempfile
from pathlib import Path

from server_process import ROOT

BASE = "localhost/byname-base:12"
PODMAN = ["podman", "--runtime", "runc", "--cgroup-manager", "cgroupfs"]
#: podman's own defaults are above what a nested container may have.
LIMITS = ["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]


def podman(*arguments, check=True, folder=ROOT):
    run = subprocess.run([*PODMAN, *map(str, arguments)], capture_output=True, text=True,
                         cwd=folder, timeout=1800)
    assert not check or run.returncode == 0, run.stdout[-4000:] + run.stderr[-4000:]
    return run


def make_base():
    if podman("image", "exists", BASE, check=False).returncode == 0:
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", f"{folder}/root"],
                       check=True, stdout=subprocess.DEVNULL)
        # Like Debian's own images, it has no package lists or downloads for a later layer to drop.
        subprocess.run(["tar", "-C", f"{folder}/root", "--exclude=./var/cache/apt/*",
                        "--exclude=./var/lib/apt/lists/*", "-cf", f"{folder}/root.tar", "."],
                       check=True)
        podman("import", "--change", "ENV=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
               f"{folder}/root.tar", BASE)


def build(*arguments: object, folder: Path = ROOT) -> None:
    """As `docker build` with these arguments, run in `folder`."""
    # Only Docker's format carries a health check.
    podman("build", "--layers", "--format", "docker", "--network", "host", *LIMITS,
           "--build-arg", f"BASE={BASE}", *arguments, folder=folder)


def build_stage(stage: str) -> str:
    build("-f", "deploy/Dockerfile", "--target", stage, "-t", f"byname-{stage}", ".")
    return f"byname-{stage}"
