"""What a caller may say about a connection and about its calls, checked before it is used."""

import dataclasses
import ipaddress
import math
import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import grpc

Seconds = float | timedelta
File = str | os.PathLike[str]
Entry = tuple[str, str | bytes]
Metadata = Mapping[str, str | bytes] | Iterable[Entry]

_KEY = re.compile(r"[a-z0-9._-]+")
_RESERVED_KEY = re.compile(r"(grpc|byname)-.*|content-type|te|host")
_PRINTABLE = re.compile(r"[ -~]*")
#: gRPC takes a longer timeout, such as infinity, for one that has already passed.
_LONGEST_TIMEOUT = 1e8
#: gRPC counts it in milliseconds, in 32 bits.
_LONGEST_KEEPALIVE = 2e6
#: A target's host, after any scheme that names hosts.
_HOST = re.compile(r"(?:dns:(?://[^/]*/)?|ipv[46]:/*)?(?:\[([^]]*)]|([^:]*))")


def _in_seconds(time: Seconds) -> float:
    return time.total_seconds() if isinstance(time, timedelta) else time


@dataclasses.dataclass(frozen=True)
class CallOptions:
    timeout: float | None = None
    metadata: tuple[Entry, ...] = ()
    wait_for_ready: bool = False
    #: Where to add the headers and trailers of each call as it ends.
    reply_metadata: list[Entry] | None = None

    def changed(self, timeout: Seconds | None, metadata: Metadata,
                wait_for_ready: bool | None) -> "CallOptions":
        timeout = self.timeout if timeout is None else min(_in_seconds(timeout), _LONGEST_TIMEOUT)
        entries = metadata.items() if isinstance(metadata, Mapping) else metadata
        added = tuple(_checked(key.lower(), value) for key, value in entries)
        kept = tuple(entry for entry in self.metadata if entry[0] not in dict(added))
        return CallOptions(timeout, kept + added,
                           self.wait_for_ready if wait_for_ready is None else wait_for_ready,
                           self.reply_metadata)

    def noting(self, reply_metadata: list[Entry] | None) -> "CallOptions":
        if reply_metadata is None:
            return self
        if not isinstance(reply_metadata, list):
            raise TypeError(f"reply_metadata is a list to add to, not {reply_metadata!r}")
        return dataclasses.replace(self, reply_metadata=reply_metadata)

    def with_token(self, token: str | None) -> "CallOptions":
        if token is None:
            return self
        token = token.removeprefix("\N{BYTE ORDER MARK}").strip()
        if not token or not _PRINTABLE.fullmatch(token):
            raise ValueError("a token is one line of printable ASCII")
        return self.changed(None, {"authorization": f"Bearer {token}"}, None)


def _checked(key: str, value: str | bytes) -> Entry:
    """gRPC's own complaint would quote all the metadata, the token included."""
    if not _KEY.fullmatch(key):
        raise ValueError(f"the metadata key {key!r} is not letters, digits, '-', '_' and '.'")
    if _RESERVED_KEY.fullmatch(key):
        raise ValueError(f"the metadata key {key!r} is reserved")
    if key.endswith("-bin"):
        return key, value.encode() if isinstance(value, str) else bytes(memoryview(value))
    if not isinstance(value, str) or not _PRINTABLE.fullmatch(value):
        raise ValueError(f"the value of {key!r} is not printable ASCII; end its key in -bin")
    return key, value


class Endpoint:
    """Where a server is, and how to be sure of it."""

    def __init__(self, address: str, tls: bool, ca: File | None, cert: File | None,
                 key: File | None, server_name: str | None, max_reply_bytes: int,
                 keepalive: Seconds) -> None:
        address = address.strip()
        self.target = re.sub(r"^https?://|/$", "", address)
        # gRPC would take a bare port for an IPv4 address, and a URL's path for part of its port.
        if re.fullmatch(r"[0-9]*", self.target) or re.match(r"https?://.*/.", address):
            raise ValueError(f"expected an address such as localhost:50051, got {address!r}")
        if self.target.startswith(":"):
            self.target = "localhost" + self.target
        if address.startswith("unix:"):
            # gRPC reads it as a URL.
            self.target = "unix:" + quote(os.fsencode(address.removeprefix("unix:")))
        if (cert is None) != (key is None):
            raise ValueError("tls_cert and tls_key go together")
        if not _in_seconds(keepalive) >= 0:
            raise ValueError(f"keepalive is a time, or 0 for none, not {keepalive!r}")
        self.keepalive = min(_in_seconds(keepalive), _LONGEST_KEEPALIVE)
        self.max_reply_bytes = max_reply_bytes
        self._credentials = None
        if tls or address.startswith("https://") or (ca, cert, server_name) != (None, None, None):
            self._credentials = grpc.ssl_channel_credentials(
                _read_pem(ca, "CERTIFICATE"), _read_pem(key, "PRIVATE KEY"),
                _read_pem(cert, "CERTIFICATE"))
        self._settings: list[tuple[str, int | str]] = [
            ("grpc.max_receive_message_length", max_reply_bytes),
            # By default gRPC finds a restarted server only after up to two minutes.
            ("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 2000),
            ("grpc.dns_min_time_between_resolutions_ms", 1000),
            ("grpc.enable_http_proxy", int(not _is_this_machine(self.target))),
            ("grpc.use_local_subchannel_pool", 1),
            # A retry policy published in DNS could repeat a call that ran.
            ("grpc.service_config_disable_resolution", 1)]
        if milliseconds := math.ceil(self.keepalive * 1000):
            self._settings += [
                ("grpc.keepalive_time_ms", milliseconds),
                ("grpc.keepalive_timeout_ms", milliseconds),
                ("grpc.http2.ping_timeout_ms", milliseconds),
                # By default gRPC stops after two pings on a call that sends nothing.
                ("grpc.http2.max_pings_without_data", 0)]
        if server_name is not None:
            self._settings.append(("grpc.ssl_target_name_override", server_name))

    def channel(self, library: Any) -> Any:
        """A new channel from `grpc` or from `grpc.aio`."""
        if self._credentials is None:
            return library.insecure_channel(self.target, self._settings)
        return library.secure_channel(self.target, self._credentials, self._settings)


def _is_this_machine(target: str) -> bool:
    """A proxy would take such an address for its own."""
    found = _HOST.match(target)
    host = (found[1] or found[2] or "").lower().removesuffix(".") if found else ""
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host in ("localhost", "unix", "unix-abstract") or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _read_pem(path: File | None, label: str) -> bytes | None:
    if path is None:
        return None
    if "-----BEGIN" in os.fspath(path):
        raise ValueError(f"give the path of a file that holds the {label}, not its contents")
    text = Path(path).read_bytes()
    if f"{label}-----".encode() not in text:
        raise ValueError(f"{os.fspath(path)!r} holds no {label} in PEM format")
    return text
