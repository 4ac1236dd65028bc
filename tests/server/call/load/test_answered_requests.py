"""A request is not held while its reply waits to be read."""

import json

from server_process import wait_until
from wire import Wire

KIB, MIB = 1 << 10, 1 << 20


def test_a_json_rpc_body_goes_once_it_is_answered(start):
    server = start()
    wire = Wire(server.address, reads=False)
    call = {"jsonrpc": "2.0", "id": 1, "method": "t.Load.plain",
            "params": [0, "x" * MIB, 100 * KIB, 0]}
    streams = [wire.post("/rpc").send(json.dumps(call).encode(), end=True) for _ in range(20)]
    wire.wait_for(lambda: all(stream.headers for stream in streams))
    wait_until(lambda: server.metric("byname_held_bytes") < 4 * MIB)
    wire.read_on()
    assert {len(json.loads(stream.wait().received)["result"]) for stream in streams} == {100 * KIB}
