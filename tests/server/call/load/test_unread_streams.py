"""Streams that nobody reads stay within the budget."""

from server_process import settled
from wire import Wire

MIB = 1 << 20


def test_small_items_of_many_connections_share_one_half_of_the_budget(start, key):
    server = start("--max-held-bytes", "16MiB", "--io-threads", 1)
    deaf = [Wire(server.address, reads=False) for _ in range(12)]
    assert len(Wire(server.address).call("t.Streams.flood", key=key, n=1, size=4000).replies) == 1
    streams = [wire.start("t.Streams.flood", key=key, n=100, size=4000)
               for wire in deaf for _ in range(20)]
    settled(lambda: server.count(key))
    assert server.metric("byname_held_bytes") < 16 * MIB
    for wire in deaf:
        wire.read_on()
        wire.flush()
    assert {stream.wait().code for stream in streams} == {"OK"}
