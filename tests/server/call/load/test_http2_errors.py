"""Frames that RFC 9113 makes errors, and late ones that it does not."""

import socket
import time

import pytest
from hyperframe.frame import DataFrame, HeadersFrame, PriorityFrame, RstStreamFrame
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


@pytest.mark.parametrize("piece", [1, 4, 9, 11, 1000])
def test_a_reset_of_a_stream_that_was_never_opened_harms_no_other_call(start, piece):
    """gRPC's C core sends one for a call that is cancelled before its headers are written."""
    wire = Wire(start().address)
    wire.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for first in (1, 7):
        wire.flush()
        resets = b"".join(RstStreamFrame(first + n, error_code=8).serialize() for n in (0, 2))
        data = resets + PriorityFrame(first).serialize()
        for place in range(0, len(data), piece):
            wire.socket.sendall(data[place:place + piece])
            time.sleep(0.001)
        wire.h2.highest_outbound_stream_id = first + 2
        assert wire.call("t.Calls.add", a=first, b=1).result == first + 1
    assert not wire.goaways
