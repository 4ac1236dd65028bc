import subprocess

from byname import _protocol
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from server_process import ROOT


def test_the_clients_messages_agree_with_the_proto_file(tmp_path):
    subprocess.run(["protoc", "-I", ROOT / "proto", "byname/v1/dispatcher.proto", "-o",
                    tmp_path / "set"], check=True)
    file = FileDescriptorSet.FromString((tmp_path / "set").read_bytes()).file[0]
    declared = {
        message.name: {(field.name, field.number,
                        field.type_name.rpartition(".")[2]
                        or FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower(),
                        field.label == field.LABEL_REPEATED) for field in message.field}
        for message in file.message_type}
    for name, fields in _protocol.FIELDS.items():
        assert set(fields) <= declared[name]


def test_the_installed_package_runs_a_one_line_program(client, server, tmp_path):
    """`./dev test` and `./dev python` make the virtual environment."""
    client.shop.Inventory.restock("A1", 6)
    program = f'import byname; print(byname.connect("{server.address}").shop.Inventory.find("A1"))'
    done = subprocess.run([ROOT / "build/venv/bin/python3", "-I", "-c", program], cwd=tmp_path,
                          capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == ("Item(sku='A1', count=6, note=None)\n", "")
    assert list(ROOT.glob("build/venv/lib/*/site-packages/byname/py.typed"))
