"""What `dir` and `help` show: the server's own names and docs, asked for each time."""

import textwrap
from collections.abc import Iterator
from typing import Any

from . import _protocol
from ._attempts import Attempts, ask
from ._blocking_transport import BlockingTransport
from ._names import python_name, python_names
from ._options import CallOptions, Endpoint
from ._tasks import finish

#: An editor that completes names must not hang on a server that is away.
_TIMEOUT = 5


def _services(endpoint: Endpoint, options: CallOptions, name: str, with_types: bool) -> list[Any]:
    """Those with methods at or under `name`. It blocks, for asyncio too: `dir` cannot await."""
    transport = BlockingTransport(endpoint)
    request = _protocol.messages["ListRequest"](prefix=name, with_types=with_types)
    try:
        reply = finish(ask(
            transport, _protocol.LIST, request, Attempts(options.changed(_TIMEOUT, (), False))))
    finally:
        transport.close()
    return [service for service in _protocol.messages["ListReply"].FromString(reply).services
            if any(_is_within(method.name, name) for method in service.methods)
            and (name or not service.built_in)]


def _is_within(name: str, scope: str) -> bool:
    return not scope or f"{name}.".startswith(f"{scope}.")


def children(endpoint: Endpoint, options: CallOptions, name: str) -> set[str]:
    start = f"{name}." if name else ""
    return {python_name(method.name.removeprefix(start).partition(".")[0])
            for service in _services(endpoint, options, name, with_types=False)
            for method in service.methods if method.name.startswith(start)}


def manual(endpoint: Endpoint, options: CallOptions, name: str) -> str:
    paragraphs = []
    for service in _services(endpoint, options, name, with_types=True):
        if not _is_within(service.name, name):
            method = next(method for method in service.methods if method.name == name)
            return "\n\n".join([_summary(method), *_types(method)])
        paragraphs.append(f"{service.name}\n{_indent(service.doc)}".rstrip())
        paragraphs += [_indent(_summary(method)) for method in service.methods]
    return "\n\n".join(paragraphs) or f"The server has nothing named {name!r}."


def _indent(text: str) -> str:
    return textwrap.indent(text, "    ")


def _named(parts: Any) -> Iterator[tuple[str, Any]]:
    return zip(python_names([part.name for part in parts]), parts)


def _summary(method: Any) -> str:
    lines = [method.doc]
    if not method.client_streaming:
        lines += [f"{name}: {field.doc}"
                  for name, field in _named(method.types[method.request_type].fields) if field.doc]
    return "\n".join([method.signature, *map(_indent, filter(None, lines))])


def _types(method: Any) -> Iterator[str]:
    for index, info in enumerate(method.types):
        in_signature = (index == method.request_type and not method.client_streaming
                        or index == method.reply_type and method.has_outputs)
        if in_signature or info.kind not in ("struct", "variant", "enum", "flags"):
            continue
        lines = [info.doc, ", ".join(name for name, _ in _named(info.enumerators))]
        lines += [f"{name}: {method.types[field.type].name}  {field.doc}".strip()
                  for name, field in _named(info.fields)]
        yield "\n".join([info.name, *map(_indent, filter(None, lines))])
