"""Builds and runs images with podman, from a Debian base that needs no registry."""

import subprocess
import tempfile

from server_process import ROOT

BASE = "localhost/byname-base:12"
PODMAN = ["podman", "--runtime", "runc", "--cgroup-manager", "cgroupfs"]
#: podman's own defaults are above what a nested container may have.
LIMITS = ["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]


def podman(*arguments, check=True):
    run = subprocess.run([*PODMAN, *map(str, arguments)], capture_output=True, text=True,
                         timeout=1800)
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


def build(tag, *arguments):
    # Only Docker's format carries a health check.
    podman("build", "--layers", "--format", "docker", "--network", "host", *LIMITS, "--tag", tag,
           *arguments)
    return tag


def build_stage(stage):
    return build(f"byname-{stage}", "--build-arg", f"BASE={BASE}", "--target", stage, "--file",
                 ROOT / "deploy/Dockerfile", ROOT)
