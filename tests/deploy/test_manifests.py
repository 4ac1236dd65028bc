"""The deployment files and the manual agree with the server's own flags."""

import os
import re
import subprocess

import pytest
import yaml
from server_process import ROOT, ServerProcess, program

DEPLOY = ROOT / "deploy"
HELP = subprocess.run([program("operations_server"), "--help"], check=True, capture_output=True,
                      text=True).stdout


def test_the_manual_has_every_flag():
    page = (ROOT / "docs/operations.md").read_text()
    assert [flag for flag in re.findall(r"^  (--[a-z-]+)", HELP, re.MULTILINE)
            if f"`{flag}" not in page] == []


@pytest.mark.parametrize("folder", ["base", "stateless"])
def test_the_server_starts_with_the_settings_of_the_kubernetes_manifests(folder):
    deployment = yaml.safe_load((DEPLOY / "kubernetes" / folder / "deployment.yaml").read_text())
    container, = deployment["spec"]["template"]["spec"]["containers"]
    settings = {entry["name"]: entry["value"] for entry in container["env"]}
    assert settings.keys() <= set(re.findall(r"BYNAME_\w+", HELP))
    with ServerProcess("operations_server", "--tokens", os.devnull, "--grace", "0",
                       env=settings) as server:
        assert server.metric("byname_ready") == 1


@pytest.mark.parametrize("admin", [":0", ""])
def test_the_images_health_check_works_with_and_without_an_admin_listener(admin: str) -> None:
    def check() -> int:
        ports = {"BYNAME_LISTEN": server.address, "BYNAME_ADMIN_LISTEN": server.admin_address or ""}
        return subprocess.run(["bash", DEPLOY / "healthcheck.sh"], env={**os.environ, **ports},
                              capture_output=True).returncode

    with ServerProcess("operations_server", env={"BYNAME_ADMIN_LISTEN": admin}) as server:
        assert check() == 0
    assert check() != 0


def test_compose_mounts_only_files_that_exist():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"].values()
    sources = [mount.partition(":")[0] for each in services for mount in each.get("volumes", [])]
    assert sources and all((DEPLOY / source).is_file() for source in sources)
