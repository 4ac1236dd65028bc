import asyncio
import contextlib
import signal
import subprocess

import byname
from rolling_restart import ADD, Cluster, post
from server_process import PATIENCE, program, wait_until


def test_a_rolling_restart_behind_haproxy_loses_no_call():
    with Cluster() as cluster, byname.connect(cluster.address, timeout=PATIENCE) as client:
        def plain_and_batched():
            assert post(cluster.address, ADD, a=1, b=2) == client[ADD](1, 2) == 3
            with client.batch() as batch:
                sums = [batch[ADD](i, 1) for i in range(20)]
            assert [each.result() for each in sums] == list(range(1, 21))
            return 22, 0

        def from_the_command():
            for words in ["call"], ["bench", "--duration=300ms", "--in-flight=16"]:
                subprocess.run([program("byname"), *words, cluster.address, ADD, "1", "2"],
                               check=True, stdout=subprocess.DEVNULL, timeout=4 * PATIENCE)
            return 2, 0

        made, lost = cluster.restart_under(cluster.load_by_id(), plain_and_batched,
                                           from_the_command)
        assert made > 2000 and lost == 0


def alive_in(replica):
    return post(replica.address, "test.Probe.alive")


def test_replicas_behind_haproxy_serve_each_clients_objects():
    def use(client, counter):
        """Each call would go to the next replica, if it were not on the object's pipe."""
        start = counter.value()
        with client.batch() as batch:
            total = batch[counter].absorb(batch.test.Maker.make(1).child())
        assert total.result() == start + 1
        assert list(counter.count(2)) == [start + 2, start + 3]
        assert counter.add_all([1, 1]) == counter.apply(lambda _: counter.value()) == start + 5

    async def use_with_asyncio():
        async with byname.connect_async(cluster.address, timeout=PATIENCE) as client:
            async with client.test.Maker.make(1) as counter:
                assert [await counter.absorb(await counter.clone()) for _ in range(3)] == [2, 4, 8]

    with Cluster("objects_server") as cluster, contextlib.ExitStack() as stack:
        held = []
        while not all(map(alive_in, cluster.replicas)):
            client = stack.enter_context(byname.connect(cluster.address, timeout=PATIENCE))
            held.append((client, client.test.Maker.make(1000 * len(held))))
            assert len(held) < 100
        for client, counter in held:
            use(client, counter)
        asyncio.run(use_with_asyncio())
        from_cpp = subprocess.check_output([program("objects_user"), cluster.address], text=True,
                                           timeout=4 * PATIENCE)
        assert from_cpp.splitlines() == [f"{2 * n} {2 * n + 1} {2 * n + 1}" for n in range(6)]

        # A replica that is stopping serves its objects until they are released, and makes no more.
        stopping = cluster.replicas[0].process
        stopping.send_signal(signal.SIGTERM)
        wait_until(lambda: any(counter._reference_.pipe.draining for _, counter in held))
        for number, (client, counter) in enumerate(held):
            assert counter.add() == 1000 * number + 6
            use(client, client.test.Maker.make())
        assert stopping.poll() is None
        for _, counter in held:
            byname.release(counter)
        assert stopping.wait(PATIENCE) == 0
        wait_until(lambda: not any(map(alive_in, cluster.replicas[1:])))
