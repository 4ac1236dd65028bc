"""Builds and runs the demo's image, the recipe's and the tutorial's: ./dev test --deploy"""

import contextlib
import json
import shlex
import subprocess
import urllib.error

import pytest
import tutorial
from podman import BASE, LIMITS, build, build_stage, make_base, podman
from server_process import fetch, free_address, wait_until

TOKEN = "a-token-for-the-image-test"
LOCKED_DOWN = [*LIMITS, "--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"]


@pytest.fixture(scope="module")
def demo():
    make_base()
    return build_stage("demo")


def inspect(name):
    return json.loads(podman("inspect", name).stdout)[0]


def call(address, name, *arguments, token=TOKEN):
    return json.loads(fetch(f"http://{address}/rpc/{name}", arguments,
                            {"authorization": f"Bearer {token}"}))


def is_healthy(container):
    return podman("healthcheck", "run", container, check=False).returncode == 0


def with_tokens(image, folder):
    (folder / "tokens").write_text(f"tester {TOKEN}")
    return ["--volume", f"{folder}/tokens:/tokens:ro", image, "--tokens", "/tokens"]


@contextlib.contextmanager
def running(arguments):
    """Yields the container and its two addresses, then checks that it stops cleanly."""
    address, admin = free_address(), free_address()
    # A nested container may have no network of its own, so no port is published.
    container = podman("run", "--detach", "--network", "host", *LOCKED_DOWN,
                       "--env", f"BYNAME_LISTEN={address}",
                       "--env", f"BYNAME_ADMIN_LISTEN={admin}", *arguments).stdout.strip()
    try:
        wait_until(lambda: is_healthy(container), 30)
        yield container, address, admin
        podman("stop", container)
        assert inspect(container)["State"]["ExitCode"] == 0
        assert "draining" in podman("logs", container).stderr
    finally:
        podman("rm", "--force", container)


def test_the_image_asks_for_tokens(demo):
    run = podman("run", "--rm", "--network", "none", *LOCKED_DOWN, demo, check=False)
    assert run.returncode == 1 and "--listen :50051" in run.stderr and "--tokens" in run.stderr


def test_the_image_serves_as_an_ordinary_user_on_a_read_only_root(demo, tmp_path):
    with running(with_tokens(demo, tmp_path)) as (container, address, admin):
        assert call(address, "demo.Calculator.add", 2, 3) == 5
        with pytest.raises(urllib.error.HTTPError, match="401"):
            call(address, "demo.Calculator.add", 2, 3, token="not-the-token")
        assert 'method="demo.Calculator.add",code="OK"} 1' in fetch(f"http://{admin}/metrics")
        assert podman("exec", container, "id", "-u").stdout == "65532\n"
        elsewhere = podman("exec", "--env", f"BYNAME_ADMIN_LISTEN={address}", container, "bash",
                           "/usr/local/lib/byname/healthcheck.sh", check=False)
        assert elsewhere.returncode == 1


def test_the_image_adds_under_30_mb_to_its_base(demo, capsys):
    added = (inspect(demo)["Size"] - inspect(BASE)["Size"]) / 1e6
    with capsys.disabled():
        print(f"\nThe image adds {added:.1f} MB to its base.")
    assert added < 30


@pytest.mark.usefixtures("demo")
def test_the_recipe_makes_an_image_of_a_users_service(tmp_path):
    for stage in ("sdk", "runtime"):
        build_stage(stage)
    build("-t", "byname-greeter", "deploy/service")
    with running(with_tokens("byname-greeter", tmp_path)) as (_, address, _):
        assert call(address, "hello.Greeter.greet", "Ada") == "Hello, Ada"


@pytest.mark.usefixtures("demo")
def test_the_tutorials_service_runs_in_its_container(tmp_path):
    def docker_arguments(start):
        lines = tutorial.commands(start).replace("$PWD", str(tmp_path)).splitlines()
        return [shlex.split(line)[2:] for line in lines]

    tutorial.write_files(tmp_path)
    token = subprocess.check_output(tutorial.commands("export") + 'printf %s "$BYNAME_TOKEN"',
                                    shell=True, cwd=tmp_path, text=True)
    for base_image in docker_arguments("docker build -f"):
        build(*base_image)
    to_build, to_run = docker_arguments("docker build -t")
    build(*to_build, folder=tmp_path)
    with running(to_run) as (_, address, _):
        assert call(address, "help.Tickets.add", "No tea", token=token) == 1
        assert call(address, "help.Tickets.close", 1, token=token) is None
        with pytest.raises(urllib.error.HTTPError, match="401"):
            fetch(f"http://{address}/rpc/help.Tickets.find", [1])
