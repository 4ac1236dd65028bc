"""Bad input gets a status that names the cause, and the server goes on serving."""

import pytest
from reflected import fails
from wire import varint


@pytest.fixture(autouse=True)
def goes_on_serving(server):
    yield
    assert server.calls.add(a=2, b=3).result == 5


def tag(message_class, name, wire_type):
    return varint(message_class.DESCRIPTOR.fields_by_name[name].number << 3 | wire_type)


def test_an_unknown_method_suggests_the_nearest_and_never_started(server):
    with fails("UNIMPLEMENTED", "t.Calls.adD", "t.Calls.add") as caught:
        server.send_bytes("/t.Calls/adD", b"")
    assert "byname-not-started" in dict(caught.value.trailing_metadata())


@pytest.mark.parametrize("path", ["/", "/add", "//", "/t.Calls/", "/x/" + "y" * 3000],
                         ids=lambda path: path[:10])
def test_an_odd_path_is_unimplemented(server, path):
    with fails("UNIMPLEMENTED"):
        server.send_bytes(path, b"")


@pytest.mark.parametrize("request_bytes", [
    b"\x00\x00", b"\x0e", b"\x0f", b"\x08" + b"\x80" * 10 + b"\x01", b"\x0a\x05ab", b"\x08"])
def test_malformed_bytes_are_internal(server, request_bytes):
    with fails("INTERNAL"):
        server.send_bytes("/t.Calls/add", request_bytes)


def test_a_missing_argument_is_named(server):
    with fails("INVALID_ARGUMENT", "b"):
        server.calls.add(a=1)


def test_a_value_out_of_range_is_named(server):
    assert server.calls.narrow(level=255).result == 255
    with fails("INVALID_ARGUMENT", "level", "256"):
        server.calls.narrow(level=256)


def test_a_wrong_wire_type_is_named(server):
    with fails("INVALID_ARGUMENT", "text"):
        server.send_bytes("/t.Calls/echo", tag(server.calls.echo.Request, "text", 0) + b"\x01")


def test_bad_utf8_in_a_request_names_the_field(server):
    with fails("INVALID_ARGUMENT", "text", "UTF-8"):
        server.send_bytes("/t.Calls/echo", tag(server.calls.echo.Request, "text", 2) + b"\x01\xff")


def test_a_message_at_the_limit_is_served_and_one_byte_more_is_not(server):
    largest = "x" * ((4 << 20) - 7)
    assert len(server.calls.echo.encode(text=largest)) == 4 << 20
    assert server.calls.echo(text=largest).result == largest
    with fails("RESOURCE_EXHAUSTED", "4194304"):
        server.calls.echo(text=largest + "x")


def test_a_flag_raises_the_message_limit(start):
    text = "x" * (5 << 20)
    assert start("--max-message-bytes", "6MiB").calls.echo(text=text).result == text


def test_nesting_over_100_is_refused(server):
    method = server.calls.depth

    def nested(levels):
        body = b""
        for _ in range(levels - 1):
            body = tag(type(method.Request().node), "next", 2) + varint(len(body)) + body
        return tag(method.Request, "node", 2) + varint(len(body)) + body

    assert method.Reply.FromString(server.send_bytes(method.path, nested(99))).result == 99
    with fails("INVALID_ARGUMENT", "100 deep"):
        server.send_bytes(method.path, nested(5000))


def test_a_small_message_may_not_decode_into_a_huge_value(server):
    assert server.calls.count(rows=[{}] * 3).result == 3
    with fails("RESOURCE_EXHAUSTED"):
        server.send_bytes("/t.Calls/count",
                          (tag(server.calls.count.Request, "rows", 2) + b"\0") * 200_000)


def test_invalid_argument_keeps_its_text(server):
    with fails("INVALID_ARGUMENT", "no good"):
        server.calls.raise_kind(kind="invalid_argument")


def test_a_bad_item_fails_its_stream(server):
    with fails("INTERNAL"):
        list(server.channel.stream_stream("/t.Streams/twice")(iter([b"\x08\x01", b"\x0f"])))


@pytest.mark.parametrize("trailers", [0, 110, 400])
def test_a_long_error_with_many_trailers_fits_what_clients_accept(server, trailers):
    with fails("ABORTED", "☺☺☺") if trailers < 400 else fails("INTERNAL", "4 KiB"):
        server.calls.refuse(code=10, text="☺".encode() * 10_000, trailers=trailers)
