"""gRPC, the pipe and JSON at once, with deadlines, disconnects, slow readers, throws and
replacement."""

import contextlib
import http.client
import itertools
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import byname
from server_process import wait_until
from soaking import SECONDS, check_that_nothing_builds_up, soak_server

OBJECTS = ["soak.Object", "soak.Pinned", "soak.Looped"]
METHODS = ["plain", "concurrent", "nonblocking", "coroutine", "inline_coroutine"]


class Caller:
    """One thread's calls. Each answer, a result or an error's text, must be that call's tag."""

    def __init__(self, address, seed):
        self.address, self.random, self.count = address, random.Random(seed), itertools.count()
        self.seed, self.client = seed, byname.connect(address)

    def name_among(self, methods):
        return f"{self.random.choice(OBJECTS)}.{self.random.choice(methods)}"

    def new_call(self):
        padding = "x" * self.random.choice([0, 0, 0, 300, 40_000])
        tag, fails = f"{self.seed}/{next(self.count)}/", self.random.random() < 0.2
        delay = self.random.choice([0] * 30 + [300, 4000])
        return (self.name_among(METHODS),
                [tag if fails else tag + padding, delay, fails])

    def check(self, arguments, get_result):
        tag, _, fails = arguments
        try:
            assert (get_result(), fails) == (tag, False)
        except byname.InvalidArgument as error:
            assert (error.message, fails) == (tag, True)

    def post(self, path, body):
        connection = http.client.HTTPConnection(self.address, timeout=30)
        connection.request("POST", path, json.dumps(body), {"content-type": "application/json"})
        return contextlib.closing(connection)

    def typed(self):
        name, arguments = self.new_call()
        self.check(arguments, lambda: self.client[name](*arguments))

    def hurried(self):
        name, arguments = self.new_call()
        with contextlib.suppress(byname.DeadlineExceeded):
            client = self.client.with_options(timeout=self.random.uniform(0.0005, 0.005))
            self.check(arguments, lambda: client[name](*arguments))

    def piped(self):
        calls = [self.new_call() for _ in range(40)]
        with self.client.batch(raise_errors=False) as batch:
            replies = [batch[name](*arguments) for name, arguments in calls]
        for (_, arguments), reply in zip(calls, replies):
            self.check(arguments, reply.result)

    def json_batch(self, wait=True):
        calls = [self.new_call() for _ in range(40)]
        with self.post("/rpc", [{"jsonrpc": "2.0", "id": n, "method": name, "params": arguments}
                                for n, (name, arguments) in enumerate(calls)]) as connection:
            if wait:
                replies = sorted(json.load(connection.getresponse()), key=lambda reply: reply["id"])
                assert [(reply.get("result") or reply["error"]["message"], "error" in reply)
                        for reply in replies] == [(tag, fails) for _, (tag, _, fails) in calls]

    def leaves_in_mid_call(self):
        self.json_batch(wait=False)

    def slow_reader(self):
        name = self.name_among(["sink", "writer"])
        tag = self.new_call()[1][0].ljust(5000)
        if self.random.random() < 0.5:
            with self.post("/rpc/" + name, [tag]) as connection:
                line = connection.getresponse().readline()
                time.sleep(0.01)
            assert tag in line.decode()
        else:
            with byname.connect(self.address) as client:
                items = client[name](tag)
                assert next(items) == tag
                time.sleep(0.01)
                assert next(items) == tag

    def run(self, seconds):
        actions = ([self.typed, self.hurried] * 8 + [self.piped, self.json_batch] * 2
                   + [self.leaves_in_mid_call, self.slow_reader])
        with self.client:
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                self.random.choice(actions)()


def load(address, seeds):
    with ThreadPoolExecutor(len(seeds)) as threads:
        list(threads.map(lambda seed: Caller(address, seed).run(SECONDS), seeds))


def test_every_call_gets_its_own_answer_and_nothing_builds_up():
    with soak_server() as server:
        check_that_nothing_builds_up(server, lambda seeds: load(server.address, seeds))
        with byname.connect(server.address) as client:
            wait_until(lambda: client.soak.Census.objects() == len(OBJECTS))
        for method in METHODS:
            assert server.metric(f'byname_calls_total{{method="soak.Object.{method}",code="OK"}}')
