"""Arguments and results as plain Python values, in JSON or in protobuf."""

import functools
import json

from wire import varint


def strict_json(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")
    return json.loads(bytes(text).decode(), parse_constant=refuse)


class Json:
    name = "json"

    def __init__(self, _server):
        pass

    def encode(self, _name, arguments):
        return json.dumps(arguments, separators=(",", ":")).encode()

    def decode(self, _name, message):
        return strict_json(message)


def plain(value):
    if hasattr(value, "ListFields"):
        return {field.name: plain(held) for field, held in value.ListFields()}
    if isinstance(value, (str, bytes, int, float)):
        return value
    return {key: plain(value[key]) for key in value} if hasattr(value, "keys") else [
        plain(each) for each in value]


def fill(target, value):
    """Sets a message, a map or a list from a value that `plain` might give."""
    if isinstance(value, list):
        for each in value:
            fill(target.add(), each) if isinstance(each, dict) else target.append(each)
        return
    is_message = hasattr(target, "ListFields")
    if is_message:
        target.SetInParent()
    for key, held in value.items():
        if isinstance(held, (dict, list)):
            fill(getattr(target, key) if is_message else target[key], held)
        elif held is not None:
            setattr(target, key, held)


class Protobuf:
    """As a generated stub does, it keeps the schema that a service had at the first call."""

    name = "protobuf"

    def __init__(self, server):
        self._stub = functools.cache(server.stub)

    def method(self, name):
        service, _, method = name.rpartition(".")
        return getattr(self._stub(service), method)

    def encode(self, name, arguments):
        request = self.method(name).Request()
        fill(request, arguments)
        return request.SerializeToString()

    def decode(self, name, message):
        reply = self.method(name).Reply.FromString(message)
        fields = list(reply.DESCRIPTOR.fields_by_name)
        return plain(reply.result if fields == ["result"] else reply) if fields else None


def record(name, payload):
    """The protobuf of one field that holds a number, or bytes."""
    digest = 0x811C9DC5
    for byte in name.encode():
        digest = (digest ^ byte) * 0x01000193 % 2 ** 32
    tag = (20000 + digest % 242144) << 3
    if isinstance(payload, int):
        return varint(tag) + varint(payload)
    return varint(tag | 2) + varint(len(payload)) + payload
