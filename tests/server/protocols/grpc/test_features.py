"""A class that was not designed for byname, over the wire."""

import pytest
from reflected import fails
from server_process import wait_until


def test_outputs_are_reply_fields_beside_the_result(server):
    reply = server.device.divide(a=17, b=5)
    assert (reply.result, reply.remainder) == (3, 2)
    assert server.device.bump(counter=41).counter == 42


def test_a_librarys_own_exception_is_translated(server):
    with fails("UNAVAILABLE", "paper"):
        server.device.jam()


def test_a_result_hook_gives_the_value_or_the_status(server):
    assert server.device.find(n=3).result == 3
    with fails("NOT_FOUND", "nothing there"):
        server.device.find(n=0)


def test_a_string_result_may_be_binary(server):
    assert server.device.dump().result == b"\xff\0\x01"


def test_flags_are_sets_of_declared_bits(server):
    assert server.device.grant(access=6).result == 7
    with fails("INVALID_ARGUMENT", "access"):
        server.device.grant(access=8)


def test_a_property_has_a_setter_unless_it_is_const(server):
    server.device.set_gain(value=9)
    assert (server.device.get_gain().result, server.device.get_serial().result) == (9, 7)
    with pytest.raises(AttributeError):
        server.device.set_serial


def test_a_lazy_object_is_built_once_under_a_race_and_again_after_a_failure(server):
    lazy = server.stub("t.Lazy")
    assert server.count("lazy built") == 0
    with fails("UNAVAILABLE", "not yet"):
        lazy.find(n=1)
    racing = [lazy.find.start(n=n) for n in range(1, 9)]
    server.wait_for("lazy started")
    wait_until(lambda: server.metric("byname_calls_in_flight") >= 8)
    server.release("lazy")
    assert [call.result().result for call in racing] == list(range(1, 9))
    assert server.count("lazy built") == 2
