"""Whatever one client asks for, every call runs once and is answered, within the budget.

BYNAME_LOAD_SEEDS=20 tries that many mixes for each client, at full size and with default flags.
"""

import json
import os
import random

import pytest
from server_process import SANITIZED
from stock_clients import CLIENTS, Work, grpcio, grpcpp
from wire import Wire, framed, post

KIB, MIB = 1 << 10, 1 << 20
LARGEST = 4 * MIB - 32
TAKE_A_TURN = ["t.Load.plain", "t.Load.nonblocking", "t.Load.coroutine"]
METHODS = [*TAKE_A_TURN, "t.Load.concurrent", "t.Load.concurrent_coroutine",
           *(f"t.Load{n}.plain" for n in range(8))]
FULL_SEEDS = int(os.environ.get("BYNAME_LOAD_SEEDS", 0))
BUDGET, MOST_CALLS, MOST_BYTES = (
    (512 * MIB, 50_000, 3000 * MIB) if FULL_SEEDS else
    (16 * MIB, 300, 30 * MIB) if SANITIZED else (32 * MIB, 3000, 200 * MIB))


def starts(server):
    return list(server.stub("t.Load").take_starts().result)


def check_memory(server, budget):
    assert SANITIZED or server.memory("VmHWM") < 1.5 * budget + 64 * MIB


def mix(chance, one_reply_size):
    def size():
        return chance.choice([0, 100, 4 * KIB, LARGEST, int(LARGEST ** chance.random())])

    methods = {method: (size(), size()) for method in chance.sample(METHODS, chance.randint(1, 6))}
    works, total = [], 0
    for _ in range(chance.choice([MOST_CALLS, chance.randint(1, MOST_CALLS)])):
        method = chance.choice(list(methods))
        request, reply = methods[method]
        works.append(Work(method, request if chance.random() < 0.9 else size(),
                          reply if one_reply_size or chance.random() < 0.7 else size(),
                          chance.randint(0, 50) if "coroutine" in method else 0))
        if (total := total + works[-1].request + works[-1].reply) > MOST_BYTES:
            break
    return works


@pytest.mark.parametrize("seed", range(FULL_SEEDS or 3))
@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.__name__)
def test_any_mix_of_calls_is_served_once(start, client, seed):
    chance, one_reply_size = random.Random(f"{client.__name__} {seed}"), seed % 3 != 2
    server = start("--io-threads", chance.choice([1, 4]), "--max-held-bytes", BUDGET)
    works = mix(chance, one_reply_size)
    assert client(server.address, works)[:3] == []
    assert sorted(starts(server)) == list(range(len(works)))
    if one_reply_size:
        check_memory(server, BUDGET)


@pytest.mark.parametrize("seed", range(FULL_SEEDS or 2))
def test_any_mix_of_calls_is_served_once_by_a_host(start, seed):
    server = start("--max-held-bytes", BUDGET, transport="grpc_host")
    works = mix(random.Random(seed), one_reply_size=False)
    assert grpcpp(server.address, works)[:3] == []
    assert sorted(starts(server)) == list(range(len(works)))


@pytest.mark.parametrize("seed", range(3))
def test_calls_that_take_one_turn_start_as_their_requests_finished_arriving(start, seed):
    chance = random.Random(seed)
    server = start("--max-held-bytes", "2MiB")
    wire, begun, order = Wire(server.address, reads=False), [], []
    for number in range(150):
        message = framed({"number": number, "padding": "x" * chance.choice([0, 2000]),
                          "size": chance.choice([0, 200 * KIB]), "millis": 0})
        begun.append((number, wire.open(chance.choice(TAKE_A_TURN)).send(message[:9]), message[9:]))
    for number, stream, rest in chance.sample(begun, len(begun)):
        stream.send(rest, end=True)
        order.append(number)
    wire.read_on()
    assert {stream.wait().code for _, stream, _ in begun} == {"OK"}
    assert starts(server) == order


@pytest.mark.skipif(SANITIZED, reason="too slow and too large")
@pytest.mark.parametrize("budget", [512 * MIB, 128 * MIB], ids=["default", "a 512 MiB container"])
@pytest.mark.parametrize("count, work", [
    (1000, Work("t.Load.coroutine", reply=MIB, millis=100)),
    (400, Work("t.Load.concurrent", reply=4 * MIB, millis=20)),
    (1000, Work("t.Load.plain", reply=MIB)),
    (600, Work("t.Load.plain", request=MIB, millis=2)),
], ids=["coroutine", "concurrent", "plain", "uploads"])
def test_large_messages_wait_for_room(start, budget, count, work):
    server = start("--max-held-bytes", budget)
    assert grpcpp(server.address, [work] * count)[:3] == []
    assert sorted(starts(server)) == list(range(count))
    check_memory(server, budget)


@pytest.mark.skipif(SANITIZED, reason="too slow")
@pytest.mark.parametrize("transport", ["asio", "grpc_host"])
def test_calls_past_the_stream_limit_and_the_queues_wait(start, transport):
    server = start(transport=transport)
    works = [Work("t.Load.plain", millis=2000)] + [Work("t.Load.plain")] * 20_000
    assert grpcpp(server.address, works)[:3] == []
    assert sorted(starts(server)) == list(range(len(works)))


def test_5000_calls_are_in_flight_together(start):
    server, count = start(), 500 if SANITIZED else 5000
    assert grpcio(server.address, [Work("t.Load.coroutine", millis=1000)] * count)[:3] == []
    assert server.refusals("streams") == 0


@pytest.mark.parametrize("method", ["t.Load.plain", "t.Load.concurrent_coroutine"])
def test_a_json_rpc_batch_of_any_size_is_answered_whole(start, method):
    server = start("--max-held-bytes", "8MiB", "--max-message-bytes", "512KiB")
    batch = [{"jsonrpc": "2.0", "id": n, "method": method,
              "params": [n, "", 200 * KIB, 300 if n == 0 else 0]} for n in range(300)]
    status, text = post(server.address, "/rpc", batch)
    replies = json.loads(text)
    assert status == 200 and {len(reply["result"]) for reply in replies} == {200 * KIB}
    ids = [reply["id"] for reply in replies]
    assert (ids if method == "t.Load.plain" else sorted(ids)) == list(range(300))
    check_memory(server, 8 * MIB)
