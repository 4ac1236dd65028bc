"""gRPC's interoperability cases, from protoc's Python stubs."""

import grpc
import pytest
from grpc.testing import messages_pb2 as messages
from grpc.testing import test_pb2_grpc as stubs
from grpc.testing.empty_pb2 import Empty
from reflected import Outbox, fails

REQUEST_SIZES = [27182, 8, 1828, 45904]
RESPONSE_SIZES = [31415, 9, 2653, 58979]
HEADER = ("x-grpc-test-echo-initial", "test_initial_metadata_value")
TRAILER = ("x-grpc-test-echo-trailing-bin", b"\xab\xab\xab")
GZIP = grpc.Compression.Gzip


@pytest.fixture
def stub(server):
    return stubs.TestServiceStub(server.channel)


def large_request(**fields):
    return messages.SimpleRequest(response_size=314159, payload={"body": bytes(271828)}, **fields)


def exchange_request(index):
    return messages.StreamingOutputCallRequest(
        response_parameters=[{"size": RESPONSE_SIZES[index]}],
        payload={"body": bytes(REQUEST_SIZES[index])})


def test_empty_unary(stub):
    assert stub.EmptyCall(Empty()) == Empty()


def test_large_unary_with_custom_metadata(stub):
    reply, call = stub.UnaryCall.with_call(large_request(), metadata=[HEADER, TRAILER])
    assert reply.payload.body == bytes(314159)
    assert HEADER in call.initial_metadata() and TRAILER in call.trailing_metadata()


def test_client_compressed_unary(server, stub):
    with fails("INVALID_ARGUMENT"):
        stub.UnaryCall(large_request(expect_compressed={"value": True}))
    # grpc++ inflates a request without telling the service that it did.
    request = large_request(expect_compressed={"value": not server.hosted})
    assert stub.UnaryCall(request, compression=GZIP).payload.body == bytes(314159)


def test_server_compressed_unary(stub):
    reply = stub.UnaryCall(large_request(response_compressed={"value": True}))
    assert reply.payload.body == bytes(314159)


@pytest.mark.parametrize("compression", [None, GZIP])
def test_client_streaming(stub, compression):
    requests = (messages.StreamingInputCallRequest(payload={"body": bytes(size)})
                for size in REQUEST_SIZES)
    reply = stub.StreamingInputCall(requests, compression=compression)
    assert reply.aggregated_payload_size == 74922


def test_server_streaming_with_some_items_compressed(stub):
    replies = stub.StreamingOutputCall(messages.StreamingOutputCallRequest(response_parameters=[
        {"size": size, "compressed": {"value": size > 10_000}} for size in RESPONSE_SIZES]))
    assert [len(reply.payload.body) for reply in replies] == RESPONSE_SIZES


def test_ping_pong_with_custom_metadata(stub):
    outbox = Outbox()
    replies = stub.FullDuplexCall(outbox, metadata=[HEADER, TRAILER])
    for index, size in enumerate(RESPONSE_SIZES):
        outbox.send(exchange_request(index))
        assert len(next(replies).payload.body) == size
    outbox.close()
    assert list(replies) == []
    assert HEADER in replies.initial_metadata() and TRAILER in replies.trailing_metadata()


def test_empty_stream(stub):
    assert list(stub.FullDuplexCall(iter([]))) == []


@pytest.mark.parametrize("text", ["test status message", "\t\nwhitespace\r\nand ☺ and 😈\t\n"])
def test_status_code_and_message(stub, text):
    status = {"code": 2, "message": text}
    with fails("UNKNOWN") as unary:
        stub.UnaryCall(messages.SimpleRequest(response_status=status))
    with fails("UNKNOWN") as stream:
        next(stub.FullDuplexCall(
            iter([messages.StreamingOutputCallRequest(response_status=status)])))
    assert unary.value.details() == stream.value.details() == text


def test_unimplemented_method_and_service(server, stub):
    for service in stub, stubs.UnimplementedServiceStub(server.channel):
        with fails("UNIMPLEMENTED"):
            service.UnimplementedCall(Empty())


def test_cancel_after_begin(server, stub):
    call = stub.StreamingInputCall.future(Outbox())
    call.cancel()
    assert call.code() == grpc.StatusCode.CANCELLED
    server.wait_until_idle()


def test_cancel_after_first_response(server, stub):
    replies = stub.FullDuplexCall(Outbox(exchange_request(0)))
    assert len(next(replies).payload.body) == RESPONSE_SIZES[0]
    replies.cancel()
    assert replies.code() == grpc.StatusCode.CANCELLED
    server.wait_until_idle()


def test_timeout_on_sleeping_server(server, stub):
    with fails("DEADLINE_EXCEEDED"):
        next(stub.FullDuplexCall(Outbox(messages.StreamingOutputCallRequest()), timeout=0.02))
    server.wait_until_idle()
