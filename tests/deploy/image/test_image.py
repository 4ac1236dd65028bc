"""Builds the image and the recipe for a user's service, and runs both: ./dev test --deploy"""

import contextlib
import json
import urllib.error
import urllib.request

import pytest
from podman import BASE, LIMITS, build, build_stage, make_base, podman
from rolling_restart import free_address
from server_process import ROOT, wait_until

TOKEN = "a-token-for-the-image-test"
LOCKED_DOWN = [*LIMITS, "--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"]


@pytest.fixture(scope="module")
def demo():
    make_base()
    return build_stage("demo")


def inspect(name):
    return json.loads(podman("inspect", name).stdout)[0]


def fetch(url, arguments=None, token=TOKEN):
    request = urllib.request.Request(
        url, json.dumps(arguments).encode() if arguments else None,
        {"content-type": "application/json", "authorization": f"Bearer {token}"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=10) as response:
        return response.read().decode()


def is_healthy(container):
    return podman("healthcheck", "run", container, check=False).returncode == 0


@contextlib.contextmanager
def running(image, folder):
    """Yields the container and its two addresses, then checks that it stops cleanly."""
    (folder / "tokens").write_text(f"tester {TOKEN}")
    address, admin = free_address(), free_address()
    container = podman("run", "--detach", "--network", "host", *LOCKED_DOWN,
                       "--volume", f"{folder}/tokens:/tokens:ro",
                       "--env", f"BYNAME_LISTEN={address}",
                       "--env", f"BYNAME_ADMIN_LISTEN={admin}", image,
                       "--tokens", "/tokens").stdout.strip()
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
    with running(demo, tmp_path) as (container, address, admin):
        add = f"http://{address}/rpc/demo.Calculator.add"
        assert json.loads(fetch(add, {"a": 2, "b": 3})) == 5
        with pytest.raises(urllib.error.HTTPError, match="401"):
            fetch(add, {"a": 2, "b": 3}, "not-the-token")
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
    with running(build("byname-greeter", ROOT / "deploy/service"), tmp_path) as (_, address, _):
        reply = fetch(f"http://{address}/rpc/hello.Greeter.greet", {"name": "Ada"})
        assert json.loads(reply) == "Hello, Ada"
