"""Health and server reflection, from protoc's stubs for gRPC's own definitions."""

import subprocess

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from grpc.health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc.health.v1.health_pb2_grpc import HealthStub
from grpc.reflection.v1 import reflection_pb2 as v1
from grpc.reflection.v1alpha import reflection_pb2 as v1alpha
from reflected import TIMEOUT, Outbox, fails, files_for

NOT_FOUND = 5


@pytest.mark.parametrize("name", ["", "t.Calls", "grpc.health.v1.Health"])
def test_health_says_what_is_serving(server, name):
    reply = HealthStub(server.channel).Check(HealthCheckRequest(service=name))
    assert reply.status == reply.SERVING


def test_a_health_check_of_an_unknown_name_is_not_found(server):
    with fails("NOT_FOUND", "no.Such"):
        HealthStub(server.channel).Check(HealthCheckRequest(service="no.Such"))


def test_a_health_watch_follows_a_service_that_comes_and_goes(server, key):
    name = f"t.{key}"
    watch = HealthStub(server.channel).Watch(HealthCheckRequest(service=name), timeout=TIMEOUT)
    assert next(watch).status == HealthCheckResponse.SERVICE_UNKNOWN
    server.live.expose(name=name)
    assert next(watch).status == HealthCheckResponse.SERVING
    server.live.replace(name=name)
    server.live.withdraw(name=name)
    assert next(watch).status == HealthCheckResponse.SERVICE_UNKNOWN
    watch.cancel()


@pytest.fixture(params=[v1, v1alpha], ids=["v1", "v1alpha"])
def ask(request, server):
    """Asks questions on one reflection stream."""
    messages, outbox = request.param, Outbox()
    replies = server.channel.stream_stream(
        f"/{messages.DESCRIPTOR.package}.ServerReflection/ServerReflectionInfo",
        messages.ServerReflectionRequest.SerializeToString,
        messages.ServerReflectionResponse.FromString)(outbox, timeout=TIMEOUT)

    def answer(**fields):
        outbox.send(question := messages.ServerReflectionRequest(**fields))
        reply = next(replies)
        assert reply.original_request == question
        return reply

    yield answer
    outbox.close()
    assert list(replies) == []


def first_file(reply):
    return FileDescriptorProto.FromString(reply.file_descriptor_response.file_descriptor_proto[0])


@pytest.mark.parametrize("text", ["", "*"])
def test_reflection_lists_services_that_it_can_all_describe(ask, text):
    names = {service.name for service in ask(list_services=text).list_services_response.service}
    assert names >= {"t.Calls", "byname.v1.Dispatcher", "grpc.health.v1.Health"}
    for name in names:
        file = first_file(ask(file_containing_symbol=name))
        assert name in (f"{file.package}.{service.name}" for service in file.service)


def test_reflection_finds_methods_messages_and_files(server, ask):
    file = first_file(ask(file_containing_symbol="t.Calls"))
    for symbol in "t.Calls.add", server.calls.add.Request.DESCRIPTOR.full_name:
        assert first_file(ask(file_containing_symbol=symbol)) == file
    assert first_file(ask(file_by_filename=file.name)) == file
    well_known = "google/protobuf/timestamp.proto"
    assert first_file(ask(file_by_filename=well_known)).name == well_known


def test_reflection_errors_are_in_band_and_leave_the_stream_open(ask):
    assert ask(file_containing_symbol="no.Such").error_response.error_code == NOT_FOUND
    assert ask(file_by_filename="no/such.proto").error_response.error_code == NOT_FOUND
    extension = {"containing_type": "t.Calls", "extension_number": 1}
    assert ask(file_containing_extension=extension).error_response.error_code == NOT_FOUND
    reply = ask(all_extension_numbers_of_type="google.protobuf.Timestamp")
    assert reply.WhichOneof("message_response") == "all_extension_numbers_response"
    assert not reply.all_extension_numbers_response.extension_number


def test_doc_strings_travel_as_source_comments(server):
    comments = {tuple(place.path): place.leading_comments.strip()
                for place in server.calls.file.source_code_info.location}
    assert comments[6, 0] == "Plain calls."
    assert comments[6, 0, 2, 0] == "Adds two integers."
    assert any(text.startswith("The first term.") for text in comments.values())


def test_services_that_share_a_struct_each_bring_every_file(server):
    stamp = {"at": {"seconds": -1, "nanos": 5}}
    replies = [server.stub(name).stamp(stamp=stamp) for name in ("t.Calls", "other.Clock")]
    assert [(reply.at.seconds, reply.at.nanos) for reply in replies] == [(-1, 5)] * 2
    assert replies[0].DESCRIPTOR.file.name == replies[1].DESCRIPTOR.file.name


def test_the_reflected_schema_passes_protoc(server, tmp_path):
    files = files_for(server.channel, "t.Calls")
    (tmp_path / "in").write_bytes(FileDescriptorSet(file=files).SerializeToString())
    subprocess.run(["protoc", "--descriptor_set_in=in", "--python_out=.", files[0].name],
                   cwd=tmp_path, check=True)
    assert list(tmp_path.rglob("*_pb2.py"))
