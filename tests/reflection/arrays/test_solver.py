"""examples/solver.cpp, as a Python user calls it."""

import asyncio

import byname
import numpy
import pytest
from server_process import PATIENCE, ServerProcess, wait_until


@pytest.fixture(scope="module")
def server():
    with ServerProcess("byname-solver", "--io-threads", 2) as running:
        yield running


def test_it_solves_and_reports_each_step(server):
    random = numpy.random.default_rng(18)
    root, b = random.normal(size=(30, 30)), random.normal(size=30)
    a, steps = root @ root.T + numpy.eye(30), []
    with byname.connect(server.address, timeout=PATIENCE) as client:
        solve = client.linear.Solver.solve
        solution = solve(a, b, progress=lambda step, residual: steps.append(step))
        with pytest.raises(byname.Error, match="a must be square"):
            solve(a, b[1:])
        with pytest.raises(byname.Error, match="norm of b must be finite"):
            solve(a, b * 1e200)
        with pytest.raises(byname.Error, match="tolerance must be"):
            solve(a, b, tolerance=numpy.nan)
    assert solution.x == pytest.approx(numpy.linalg.solve(a, b))
    assert steps == list(range(1, solution.steps + 1))


def test_it_stops_when_its_caller_does(server):
    async def cancel_once_it_runs():
        running = asyncio.Event()
        loop = asyncio.get_running_loop()
        async with byname.connect_async(server.address) as client:
            # So badly conditioned that it never converges.
            task = asyncio.ensure_future(client.linear.Solver.solve(
                numpy.diag(numpy.logspace(0, -60, 200)), numpy.ones(200), max_steps=2**31 - 1,
                progress=lambda step, _: step == 1 and loop.call_soon_threadsafe(running.set)))
            await asyncio.wait_for(running.wait(), PATIENCE)
            task.cancel()

    asyncio.run(cancel_once_it_runs())
    wait_until(lambda: server.metric(
        'byname_calls_total{method="linear.Solver.solve",code="CANCELLED"}') == 1)
    wait_until(lambda: server.metric("byname_calls_in_flight") == 0)
