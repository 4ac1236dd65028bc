"""An older caller of a service that has changed, whatever carries the call."""

import pytest

ADA = {"first": "Ada", "last": "Byron"}


@pytest.fixture
def name(carrier, server, key):
    """A service in its original version, which the carrier has called."""
    server.live.expose(name=f"t.{key}")
    assert carrier.call(f"t.{key}.greet", ADA).result == "Ada Byron"
    yield f"t.{key}"
    server.live.withdraw(name=f"t.{key}")


def test_each_value_reaches_its_name_after_reordering(carrier, server, name):
    server.live.replace(name=name, version="reordered")
    assert carrier.call(f"{name}.greet", ADA).result == "Ada Byron"
    assert carrier.call(f"{name}.read", {"card": ADA}).result == "Ada Byron"


def test_a_renamed_parameter_is_refused_unless_it_says_what_it_was(carrier, server, name):
    server.live.replace(name=name, version="renamed")
    assert carrier.call(f"{name}.greet", ADA).is_refusal("INVALID_ARGUMENT", "unknown")
    server.live.replace(name=name, version="renamed with was")
    assert carrier.call(f"{name}.greet", ADA).result == "Ada Byron"


def test_a_call_finishes_on_an_object_that_was_withdrawn_under_it(carrier, server, name, key):
    held = carrier.start(f"{name}.hold", {"key": key})
    server.wait_for(f"{key} started")
    server.live.withdraw(name=name)
    assert carrier.call(f"{name}.greet", ADA).is_refusal("UNIMPLEMENTED", name)
    server.live.expose(name=name, version="renamed")
    assert carrier.call(f"{name}.greet", ADA).is_refusal("INVALID_ARGUMENT")
    assert server.count(f"{name} destroyed") == 0
    server.release(key)
    assert held().result == 0
    server.wait_for(f"{name} destroyed")


@pytest.mark.ways("jsonrpc", "plain")
def test_discovery_shows_the_new_schema(carrier, server, name):
    def parameters():
        return [[each["name"] for each in method["params"]]
                for method in carrier.call("rpc.discover").result["methods"]
                if method["name"] == f"{name}.greet"]

    assert parameters() == [["first", "last"]]
    server.live.withdraw(name=name)
    assert parameters() == []
    server.live.expose(name=name, version="renamed")
    assert parameters() == [["given", "last"]]


def test_a_result_that_points_into_its_object_is_never_torn(carrier):
    carrier.call("t.Device.fill", {"letter": "a"})
    calls = [(carrier.start("t.Device.fill", {"letter": letter}), carrier.start("t.Device.label"))
             for letter in "abcdefgh" * 2]
    for filled, label in calls:
        assert filled().code == "OK" and len(set(label().result)) == 1
