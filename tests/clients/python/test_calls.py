import gc
import pickle
import pydoc
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import byname
import pytest
from server_process import PATIENCE, wait_until


def test_arguments_are_positional_named_or_left_to_their_defaults(client):
    inventory = client.shop.Inventory
    assert inventory.restock("calls", 3) == 3
    assert inventory.restock(count=2, sku="calls") == 5
    assert inventory.restock("calls") == 6
    assert inventory.restock("calls", 0) == 6
    assert client["shop.Inventory.find"]("calls").count == 6


def test_parameters_may_be_keywords_or_share_an_options_name(client):
    delete = client.test.Calls.del_
    assert delete(from_="a") == ("a", 5, 6, True)
    assert delete(**{"from": "b"}, timeout=0, self=1, metadata=False) == ("b", 0, 1, False)
    assert delete(source="c")[0] == "c"


def test_outputs_are_named_and_unpack(client):
    outputs = client.test.Calls.divide(7, 2, log=[1])
    assert (outputs.result, outputs.rest, outputs.log) == (3, 1, [1, 7])
    assert list(outputs) == [3, 1, [1, 7]]


def test_properties_have_a_getter_and_a_setter(client):
    assert client.shop.Inventory.set_owner("Ada") is None
    assert client.shop.Inventory.get_owner() == "Ada"
    with pytest.raises(AttributeError, match=r"call set_owner\(value\)"):
        client.shop.Inventory.owner = "Bo"


@pytest.mark.parametrize("args, kwargs, message", [
    (("a", 1, 2), {}, "expected at most 2 arguments, got 3"),
    (("a",), {"sku": "b"}, "the argument 'sku' is given twice"),
    ((), {"skus": "a"}, r"unknown argument 'skus'; did you mean 'sku'\?"),
    ((), {}, "sku"),
])
def test_bad_arguments_are_refused(client, args, kwargs, message):
    with pytest.raises(byname.InvalidArgument, match=message):
        client.shop.Inventory.restock(*args, **kwargs)


def test_an_unknown_name_suggests_the_nearest(client):
    with pytest.raises(byname.Unimplemented, match='did you mean "shop.Inventory.find"') as error:
        client.shop.Inventory.fnid("a")
    assert error.value.not_started


@pytest.mark.parametrize("code", list(byname.Code)[1:])
def test_each_code_has_its_exception_and_is_never_repeated(client, code):
    before = client.test.Calls.runs()
    with pytest.raises(getattr(byname, code.name.title().replace("_", ""))) as caught:
        client.test.Calls.fail(code)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.message, error.not_started) == (code, "café 100%", False)
    assert client.test.Calls.runs() == before + 1


def test_a_timeout_stops_the_method(client):
    def started_in_time():
        """On a busy machine the timeout may pass before the method runs."""
        with pytest.raises(byname.DeadlineExceeded):
            client.with_options(timeout=timedelta(milliseconds=300)).test.Calls.wait(60_000)
        return client.test.Calls.runs() > runs

    runs, stopped = client.test.Calls.runs(), client.test.Calls.stopped()
    wait_until(started_in_time)
    wait_until(lambda: client.test.Calls.stopped() > stopped)
    assert client.with_options(timeout=float("inf")).test.Calls.wait(1) is None


def test_metadata_reaches_the_method(client):
    tagged = client.with_options(metadata={"Trace-Id": "old"}).with_options(
        metadata=[("trace-id", "new"), ("raw-bin", b"\xff")])
    assert tagged.test.Calls.metadata("trace-id") == b"new"
    assert tagged.test.Calls.metadata("raw-bin") == b"\xff"
    assert client.test.Calls.metadata("trace-id") is None


@pytest.mark.parametrize("options, message", [
    ({"metadata": {"a b": "c"}}, "is not letters"),
    ({"metadata": {"byname-id": "1"}}, "is reserved"),
    ({"metadata": {"a": "b\r\nc: d"}}, "end its key in -bin"),
    ({"token": "sec\nret"}, "^a token is one line of printable ASCII$"),
    ({"keepalive": -1}, "keepalive is a time"),
    ({"tls_cert": __file__}, "go together"),
    ({"tls_ca": __file__}, "holds no CERTIFICATE"),
])
def test_bad_options_are_refused_at_once(server, options, message):
    with pytest.raises(ValueError, match=message):
        byname.connect(server.address, **options)


@pytest.mark.parametrize("address", ["", "50051", "http://localhost:50051/rpc"])
def test_what_is_no_address_is_refused_at_once(address):
    with pytest.raises(ValueError, match="expected an address"):
        byname.connect(address)


def test_addresses_may_be_typed_as_urls(server):
    with byname.connect(f" http://{server.address}/\n") as client:
        assert client.test.Echo.int8(1) == 1
    with pytest.raises(byname.Cancelled, match="closed"):
        client.test.Echo.int8(1)


def test_a_reply_past_the_limit_is_refused(server):
    with byname.connect(server.address, max_reply_bytes=1000) as client:
        with pytest.raises(byname.ResourceExhausted, match="1000"):
            client.test.Echo.bytes(bytes(998))
        assert client.test.Echo.bytes(bytes(997)) == bytes(997)


def test_threads_share_a_client(client):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(client.test.Echo.int64, range(400))) == list(range(400))


def test_a_changed_signature_is_resolved_again_and_positions_keep_their_names(client, change):
    assert client.test.Changing.minus(5, 3) == 2
    change()
    before = client.test.Calls.runs()
    assert client.test.Changing.minus(5, 3) == 2
    assert client.test.Calls.runs() == before + 1


def test_a_new_parameter_can_be_used_at_once(client, change):
    client.test.Changing.minus(5, 3)
    change()
    assert client.test.Changing.minus(5, 3, extra=10) == 12


def test_dir_lists_the_servers_names(client):
    assert dir(client) == ["batch", "close", "shop", "test", "with_options"]
    assert dir(client.shop.Inventory) == ["find", "get_owner", "restock", "set_owner"]
    assert "del_" in dir(client.test.Calls)
    assert dir(client.shop.Inventory.find) == []


def test_help_shows_the_servers_docs(client):
    method = pydoc.render_doc(client.shop.Inventory.find)
    for text in ["find(sku: string) -> fixture::Item", "Looks one item up.", "sku: On the label.",
                 "note: optional<string>"]:
        assert text in method
    service = pydoc.render_doc(client.shop.Inventory)
    assert "Counts stock." in service and "restock(sku: string, count: int64 = 1)" in service
    assert "shop.Inventory" in pydoc.render_doc(client)
    assert "with_options" in pydoc.plain(pydoc.render_doc(byname.Client))


def test_a_server_that_is_away_fails_a_call_unless_the_caller_waits(start):
    gone = start()
    gone.stop()
    with byname.connect(gone.address) as client:
        with pytest.raises(byname.Unavailable) as error:
            client.test.Calls.run()
        assert error.value.not_started
        with ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(
                client.with_options(wait_for_ready=True, timeout=PATIENCE).test.Calls.run)
            start("--listen", gone.address)
            assert waiting.result() == 1


def test_short_lived_names_take_bounded_memory(start, monkeypatch):
    monkeypatch.setattr(byname._calls, "_KEPT_METHODS", 50)
    monkeypatch.setattr(byname._calls, "_KEPT_POSITIONS", 100)
    monkeypatch.setattr(byname._transport, "_KEPT_STUBS", 50)
    with byname.connect(start().address, timeout=60) as client:
        with client.batch() as batch:
            for number in range(900):
                batch["batch._add_service"](f"jobs.J{number}")

        def blocks_after(numbers):
            for number in numbers:
                assert getattr(client.jobs, f"J{number}").minus(number, 1) == number - 1
            gc.collect()
            return sys.getallocatedblocks()

        # Python itself keeps some attribute names, in a cache of its own.
        before = blocks_after(range(300))
        assert blocks_after(range(300, 900)) - before < 900
        assert client.jobs.J0.minus(5, 3) == 2


def test_a_call_is_cancelled_if_its_client_is_closed_just_as_it_starts(client):
    class ClosedOnceFound(dict):
        def get(self, key):
            stub = self[key]
            client.close()
            return stub

    client.shop.Inventory.restock("closing")
    transport = client._caller.transport
    transport.trusted_idle_seconds = PATIENCE
    transport._stubs = ClosedOnceFound(transport._stubs)
    with pytest.raises(byname.Cancelled, match="the client is closed"):
        client.shop.Inventory.restock("closing")
