"""examples/plugins: a program and its plug-in share one byname, and the plug-in is rebuilt."""

import json
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import byname
import pytest
from server_process import ServerProcess, fetch, program, wait_until

ITEM = {"sku": "A1", "cents": 250}
PLAIN = {"item": ITEM, "cents": 1000}
DISCOUNTED = {"item": ITEM, "discount": "a tenth off", "cents": 900}


class Host(ServerProcess):
    def __init__(self, plugin: Path) -> None:
        self.plugin = plugin
        shutil.copy(program("pricing.so"), plugin)
        super().__init__("byname-plugin-host", plugin)

    def post(self, method: str, *arguments: object) -> Any:
        return json.loads(fetch(f"http://{self.address}/rpc/{method}", arguments))

    def quote(self) -> Any:
        return self.post("shop.Pricing.quote", "A1", 4)

    def rebuild_as(self, built: str) -> None:
        shutil.copy(program(built), self.plugin)
        with byname.connect(self.address) as client:
            client.shop.Plugin.reload()


@pytest.fixture
def host(tmp_path: Path) -> Iterator[Host]:
    with Host(tmp_path / "pricing.so") as server:
        yield server


def test_a_rebuilt_plugin_replaces_its_service_under_load_with_no_failed_call(host: Host) -> None:
    stop = threading.Event()
    latest: dict[object, object] = {}

    def load(quote: Callable[[], object], right: tuple[object, object]) -> None:
        while not stop.is_set():
            answer = quote()
            assert answer in right
            latest[quote] = right.index(answer)

    with byname.connect(host.address) as client, ThreadPoolExecutor() as pool:
        def through_client() -> object:
            return client.shop.Pricing.quote("A1", 4).cents

        loads = [pool.submit(load, host.quote, (PLAIN, DISCOUNTED)),
                 pool.submit(load, through_client, (1000, 900))]
        try:
            # The first two do not hide their symbols, so the loader could merge their statics.
            for built in ("pricing_plain.so", "pricing_discount.so", "pricing.so") * 3:
                host.rebuild_as(built)
                wanted = [int("discount" in built)] * len(loads)
                wait_until(lambda: list(latest.values()) == wanted or any(
                    each.done() for each in loads), 60)
        finally:
            stop.set()
        for each in loads:
            each.result()


def test_a_type_that_both_use_has_one_name_in_the_schemas(host: Host) -> None:
    host.rebuild_as("pricing_discount.so")
    schemas = host.post("rpc.discover")["components"]["schemas"]
    assert sorted(name for name in schemas if "shop" in name) == ["shop.Item", "shop.Quote"]
    assert "discount" in schemas["shop.Quote"]["properties"]
    folder = host.plugin.with_name("api")
    subprocess.run([program("byname"), "schema", host.address, "--out", folder], check=True)
    assert sum(file.read_text().count("message Item") for file in folder.rglob("*.proto")) == 1


def test_a_plugin_with_its_own_byname_is_refused(host: Host) -> None:
    with pytest.raises(byname.Error, match="two copies of byname.*BUILD_SHARED_LIBS=ON"):
        host.rebuild_as("pricing_own_copy.so")
    assert host.quote() == PLAIN


def test_the_library_exports_only_its_list() -> None:
    loaded = subprocess.check_output(["ldd", program("byname-plugin-host")], text=True)
    library = next(line.split()[2] for line in loaded.splitlines() if "libbyname.so" in line)
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
    assert "_ZN6byname8RegistryC1Ev" in symbols.split()
    assert [name for name in symbols.split() if "6byname" not in name and "4asio" not in name] == []
