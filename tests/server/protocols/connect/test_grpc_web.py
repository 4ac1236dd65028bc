"""gRPC-Web, byte by byte."""

import base64
import json
import random
import re
import urllib.parse

from wire import Wire, frames, prefixed

BINARY, TEXT = "application/grpc-web+json", "application/grpc-web-text+json"


def from_text(body):
    return b"".join(base64.b64decode(run, validate=True) for run in re.findall(b"[^=]+=*", body))


def read(response, content_type=BINARY):
    """The replies and the trailers."""
    assert (response.status, response.headers["content-type"]) == (200, content_type)
    *replies, (flag, block) = frames(
        from_text(response.body) if content_type == TEXT else response.body)
    assert flag == 0x80 and block.endswith(b"\r\n")
    trailers = dict(line.split(":", 1) for line in block.decode().splitlines())
    return [json.loads(reply) for _, reply in replies], trailers


def message(**arguments):
    return prefixed(json.dumps(arguments).encode())


def test_the_status_and_the_trailers_end_the_body(web):
    response = web.post("/test.Calls/label", message(), content_type=BINARY)
    assert read(response) == ([{}], {"grpc-status": "0", "x-late-bin": "/w"})
    assert response.headers["x-early"] == "first"
    replies, trailers = read(web.post("/test.Calls/fail", message(code=5), content_type=BINARY))
    assert not replies and trailers == {"grpc-status": "5", "grpc-message": "caf%C3%A9 100%25"}


def test_a_long_stream_arrives_whole_in_either_form(web):
    request = message(to=20_000, then_fail=True)
    for response, form in [
            (web.post("/test.Streams/count", request, content_type=BINARY), BINARY),
            (web.post("/test.Streams/count", base64.b64encode(request), content_type=TEXT), TEXT),
            (web.post("/test.Streams/count", request, content_type=BINARY,
                      accept="application/grpc-web-text"), TEXT)]:
        replies, trailers = read(response, form)
        assert [reply["result"] for reply in replies] == list(range(20_000))
        assert (trailers["grpc-status"], trailers["grpc-message"]) == ("10", "ran out")


def test_text_may_be_padded_and_cut_anywhere(server):
    def pieces(data):
        cuts = sorted(chance.choices(range(len(data) + 1), k=chance.randrange(6)))
        return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)])]

    chance, wire = random.Random(19), Wire(server.address)
    for size in [*range(60), 300_000]:
        text = b"".join(map(chance.choice([base64.b64encode, base64.encodebytes]),
                            pieces(message(value="x" * size))))
        stream = wire.post("/test.Echo/string", ("content-type", TEXT))
        for piece in pieces(text.rstrip(b"=") if size % 2 else text):
            stream.send(piece)
        [(_, reply), _] = frames(from_text(bytes(stream.send(b"", end=True).wait().received)))
        assert json.loads(reply) == {"result": "x" * size}
    wire.socket.close()


def test_a_refusal_names_its_cause(web):
    path = "/test.Echo/int8"
    for path, body, headers, code, words in [
            ("/test.Echo/none", message(), {}, 12, "unknown method"),
            (path, message(value=300), {}, 3, "value: expected int8"),
            (path, message(), {"grpc_timeout": "soon"}, 13, "grpc-timeout"),
            (path, message(), {"origin": "http://other.test"}, 7, "--allow-origin"),
            (path, message(), {"x_long": "x" * 20_000}, 8, "--max-header-bytes"),
            (path, prefixed(b"", 0x80), {}, 13, "flag"),
            (path, message(), {"content_type": TEXT}, 13, "not base64"),
            (path, b"AAAAA", {"content_type": TEXT}, 13, "not base64")]:
        headers = {"content_type": BINARY, **headers}
        replies, trailers = read(web.post(path, body, **headers), headers["content_type"])
        assert not replies and trailers["byname-not-started"] == "1"
        assert trailers["grpc-status"] == str(code)
        assert words in urllib.parse.unquote(trailers["grpc-message"])
