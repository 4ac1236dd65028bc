"""A host leaves requests unread in place of refusing them."""

import pytest
from server_process import SANITIZED
from stock_clients import Work, grpcpp

MIB = 1 << 20


@pytest.mark.skipif(SANITIZED, reason="too slow and too large")
def test_uploads_to_a_busy_object_wait(start):
    server = start("--max-held-bytes", "16MiB", transport="grpc_host")
    works = [Work("t.Load.plain", request=2 * MIB, millis=25)] * 200
    assert grpcpp(server.address, works)[:3] == []
