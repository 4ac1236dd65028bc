"""The README's example, built outside the tree as a user would, and called as the README says."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import tutorial
from pages import block
from server_process import BUILD, ROOT, SANITIZED, ServerProcess

README = (ROOT / "README.md").read_text()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_example(folder, *settings):
    shutil.copytree(Path(__file__).with_name("consumer"), folder / "source")
    (folder / "source/inventory.cpp").write_text(re.search(r"```cpp\n(.*?)```", README, re.S)[1])
    run("cmake", "-G", "Ninja", "-S", folder / "source", "-B", folder / "build", *settings)
    run("cmake", "--build", folder / "build", "--target", "inventory", "--parallel", 2)
    return folder / "build/inventory"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_readme_commands_work_against_the_example_built_with_find_package(prefix, tmp_path):
    # A sanitizer's libraries link only with its flags.
    example = build_example(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
                            f"-DCMAKE_CXX_FLAGS={os.environ.get('BYNAME_CXX_FLAGS', '')} -O0")
    env = {**os.environ, "PATH": f"{prefix}/bin:/usr/bin:/bin", "no_proxy": "*",
           "PYTHONPATH": str(ROOT / "clients/python")}
    with ServerProcess(example) as server:
        def readme_command(start):
            line = next(line for line in README.splitlines() if line.startswith(start))
            port = server.address.partition(":")[2]
            return run(line.replace("50051", port), shell=True, env=env)

        run("byname", "call", server.address, "shop.Inventory.restock", "A1", "3", env=env)
        assert json.loads(readme_command("curl --json '{\"sku\"")) == 4
        assert json.loads(readme_command("byname call")) == 7
        assert readme_command("python3 -c") == "8\n"


def test_the_package_has_the_dispatcher_proto_and_light_public_headers(prefix):
    assert (prefix / "include/byname/v1/dispatcher.proto").exists()
    heavy = re.compile(r"#include <(grpc|google|nghttp2|boost/beast|boost/asio)")
    including = [path.name for path in prefix.glob("include/**/*.hpp")
                 if heavy.search(path.read_text())]
    assert sorted(including) == ["async.hpp", "await.hpp"]


def test_the_package_has_what_its_headers_include_and_no_internal_room(prefix):
    included = {name for path in prefix.glob("include/**/*.hpp")
                for name in re.findall(r"#include <(byname/.*)>", path.read_text())}
    assert "byname/dispatch/registry.hpp" in included
    assert [name for name in included if not (prefix / "include" / name).exists()] == []
    assert not (prefix / "include/byname/net").exists()


@pytest.mark.skipif(SANITIZED, reason="it makes a build of its own, with no sanitizer")
def test_the_example_uses_the_shared_library_through_fetchcontent_and_once_installed(tmp_path):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    fetched = build_example(tmp_path, f"-DBYNAME_URL={ROOT.as_uri()}", f"-DBYNAME_COMMIT={commit}",
                            "-DBUILD_SHARED_LIBS=ON", "-DBYNAME_GRPC=OFF")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")
    assert not list(tmp_path.glob("prefix/**/*.a"))
    found = build_example(tmp_path / "again", f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")
    for example in (fetched, found):
        with ServerProcess(example) as server:
            assert "libbyname.so" in Path(f"/proc/{server.process.pid}/maps").read_text()
            assert run("curl", "-sS", "--noproxy", "*", "--json", '["A1"]',
                       f"{server.address}/rpc/shop.Inventory.restock").strip() == "1"

    source = tmp_path / "again/source"
    for name in ("pricing.cpp", "shop.hpp"):
        shutil.copy(ROOT / "examples/plugins" / name, source)
    with open(source / "CMakeLists.txt", "a") as project:
        project.write(block("live-changes", "plugin").text)
    run("cmake", "--build", found.parent)
    assert "libbyname.so" in run("readelf", "--dynamic", found.with_name("libpricing.so"))


def test_the_tutorial_builds_and_its_commands_give_what_it_says(prefix, tmp_path):
    tutorial.write_files(tmp_path)
    env = {**os.environ, "PATH": f"{prefix}/bin:/usr/bin:/bin", "no_proxy": "*",
           "CMAKE_PREFIX_PATH": str(prefix),
           "CXXFLAGS": os.environ.get("BYNAME_CXX_FLAGS", "") + " -O0"}

    def shell(script):
        return run(script, shell=True, env=env, cwd=tmp_path)

    def follow(commands, *flags):
        with ServerProcess(tmp_path / "build/tickets", *flags) as server:
            for command, output in (line.split("    # ") for line in commands.splitlines()):
                assert shell(command.replace("localhost:50051", server.address)).strip() == output

    assert "[  PASSED  ] 1 test" in shell(tutorial.commands("cmake"))
    follow(tutorial.commands("curl"))
    env["BYNAME_TOKEN"] = shell(tutorial.commands("export") + 'printf %s "$BYNAME_TOKEN"')
    follow(tutorial.commands("byname call"), "--tokens", tmp_path / "tokens")
