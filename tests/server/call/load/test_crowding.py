"""A caller that reads nothing does not keep threads from others."""

from server_process import wait_until
from wire import Wire

KIB, MIB = 1 << 10, 1 << 20


def test_a_call_behind_others_that_find_no_reply_room_gets_their_thread(start, key):
    server = start("--max-held-bytes", "32MiB", "--io-threads", 1, "--worker-threads", 8,
                   "--max-worker-threads", 8)
    server.release(key + " open")
    server.marks.fill(key=key + " open", size=8 * KIB)
    deaf = Wire(server.address, reads=False)
    for _ in range(50):
        deaf.start("t.Marks.fill", key=key, size=2 * MIB)

    def placed():
        return server.count(f"{key} started") + server.metric("byname_queued_calls")

    wait_until(lambda: server.count(f"{key} started") >= 7 and placed() == 50)
    polite = Wire(server.address).start("t.Marks.fill", key=key + " open", size=1)
    wait_until(lambda: polite.wire.pump(0) or polite.ended or placed() == 51)
    server.release(key)
    assert polite.result == "x"
