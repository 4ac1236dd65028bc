"""Making, passing, releasing, disconnecting and expiring at random, until no object is left."""

import contextlib
import http.client
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import byname
from server_process import wait_until
from soaking import SECONDS, at_rest, soak_server

MAKERS = ["test.Maker.make", "test.Maker.make_independent", "test.Pinned.make", "test.Looped.make"]
CAUSES = ["released", "expired", "disconnected", "undelivered", "with_maker"]


class Holder:
    """One thread's objects. Each may be gone with its maker, or meet one of another thread."""

    def __init__(self, address, seed):
        self.address, self.random = address, random.Random(seed)
        self.client, self.held, self.leased = byname.connect(address), [], []

    def any(self):
        if not self.held:
            self.make()
        return self.random.choice(self.held)

    def post(self, name, *arguments):
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            connection.request("POST", "/rpc/" + name, json.dumps(arguments))
            response = connection.getresponse()
            assert response.status in (200, 400, 404), response.read()
            return json.load(response) if response.status == 200 else None

    def make(self):
        self.held.append(self.client[self.random.choice(MAKERS)]())

    def descend(self):
        maker = self.any()
        self.held.append(self.random.choice([maker.child, maker.clone, maker.itself])())

    def pass_on(self):
        makers = self.client.test.Maker
        self.held.append(self.random.choice([makers.same, makers.make_from])(self.any()))

    def work(self):
        one = self.any()
        self.random.choice([one.work_on_both, one.work_on_both_later])(self.any())

    def call_back(self):
        one = self.any()
        before = one.value()
        assert one.apply(lambda value: one.add(2) + value) == 2 * before + 2

    def keep_callback(self):
        one = self.any()
        one.keep(lambda value: value + 1)
        for _ in range(3):
            assert one.apply_kept() == one.value() + 1

    def chain(self):
        with self.client.batch() as batch:
            total = batch.test.Maker.make(4).child().add(3)
        assert total.result() == 7

    def abandon_stream(self):
        self.held.append(next(self.client.test.Maker.make_stream(500)))

    def give_up(self):
        with contextlib.suppress(byname.DeadlineExceeded):
            hurried = self.client.with_options(timeout=self.random.uniform(0.0002, 0.002))
            hurried.test.Maker.make_many(50)
        with contextlib.suppress(byname.Internal):
            self.client.test.Maker.make_unsendable()

    def release(self):
        byname.release(self.any())

    def forget(self):
        self.held.remove(self.any())

    def lease(self):
        made = [self.post(self.random.choice(MAKERS))]
        if self.leased:
            made.append(self.post("test.Counter.child", self.random.choice(self.leased)))
            self.post("test.Counter.work_on_both", made[0], self.random.choice(self.leased))
        self.leased = self.leased[-4:] + [each for each in made if each]

    def disconnect(self):
        self.client.close()
        self.client, self.held = byname.connect(self.address), []

    def run(self, seconds):
        rare = [self.disconnect, self.abandon_stream, self.give_up]
        usual = [self.make, self.descend, self.pass_on, self.work, self.call_back,
                 self.keep_callback, self.chain, self.release, self.forget, self.lease]
        with self.client.test.Maker.make() as maker:
            self.held.append(maker.child())
        # Each at least once, however slow the machine is.
        actions, end = usual + rare, time.monotonic() + seconds
        while actions or time.monotonic() < end:
            with contextlib.suppress(byname.NotFound, byname.FailedPrecondition):
                (actions.pop() if actions else self.random.choice(usual * 6 + rare))()
        self.make()
        self.client.close()


def test_no_object_is_left_or_was_used_by_two_threads():
    with soak_server("--object-lease", "100ms") as server:
        with ThreadPoolExecutor(6) as threads:
            list(threads.map(lambda seed: Holder(server.address, seed).run(SECONDS), range(6)))
        with byname.connect(server.address) as client:
            wait_until(lambda: client.test.Probe.alive() == 0)
            assert client.test.Probe.overlaps() == 0
        at_rest(server)
        for cause in CAUSES:
            assert server.metric(f'byname_object_releases_total{{cause="{cause}"}}'), cause
