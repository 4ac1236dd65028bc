"""Frames that RFC 9113 makes errors, and late ones that it does not."""

import pytest
from hyperframe.frame import DataFrame, HeadersFrame, PriorityFrame
from wire import Wire

PAGE = [(":method", "GET"), (":scheme", "http"), (":authority", "localhost"), (":path", "/")]


def headers(wire, number, fields, *flags):
    return HeadersFrame(number, wire.h2.encoder.encode(fields), flags=["END_HEADERS", *flags])


def send(wire, *frames):
    """Goes past h2, which would refuse to."""
    wire.flush()
    wire.socket.sendall(b"".join(frame.serialize() for frame in frames))


def is_sent_away(wire):
    wire.wait_for(lambda: wire.closed)
    return bool(wire.goaways)


@pytest.mark.parametrize("ending", ["answered", "cancelled", "skipped"])
def test_a_stream_id_cannot_be_used_again(start, ending):
    wire = Wire(start().address)
    if ending == "answered":
        wire.call("t.Calls.add", a=1, b=1)
    elif ending == "cancelled":
        wire.h2.reset_stream(wire.open("t.Calls.add").number)
    else:
        wire.h2.highest_outbound_stream_id = 1
    assert wire.call("t.Calls.add", a=2, b=3).result == 5
    send(wire, headers(wire, 1, PAGE, "END_STREAM"))
    assert is_sent_away(wire)


def test_the_connection_has_no_priority(start):
    wire, frame = Wire(start().address), PriorityFrame(1, depends_on=3)
    frame.stream_id = 0
    send(wire, frame)
    assert is_sent_away(wire)


def test_frames_that_cross_the_servers_reset_are_ignored(start):
    wire = Wire(start().address)
    refused = wire.open("t.Calls.no_such_method").wait()
    assert wire.call("t.Calls.add", a=1, b=1).result == 2
    send(wire, DataFrame(refused.number, b"late"),
         headers(wire, refused.number, [("late", "trailer")], "END_STREAM"))
    assert wire.call("t.Calls.add", a=2, b=3).result == 5 and not wire.goaways
