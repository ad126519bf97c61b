"""What the contract tests may do to a cluster, and how they wait for it."""

import asyncio
import contextlib
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp.test_utils import TestServer

from sauropod.clients.yt import Yt, YtFailure
from sauropod.cluster import flags
from sauropod.model.rendered import TaskName
from sauropod.sandbox.delays import Delays
from sauropod.sandbox.ytsaurus import Simulator
from tests.activities.simulated import OPERATOR_TOKEN, Simulated
from tests.harness.waiting import TIMEOUT, describe
from tests.render import job_specs

PATIENCE = max(TIMEOUT, 300) if os.environ.get("SAUROPOD_CONTRACT_PROXY") else TIMEOUT
"""Real masters look at dying cells and orphaned tablets only every 30 s."""


@dataclass(frozen=True)
class Target:
    connect: Callable[[str | None], Yt]
    """Takes a token; None stands for the superuser's."""
    restart_masters: Callable[[], Awaitable[None]]


async def eventually(read, until=bool):
    """The first result of `await read()` that passes. Failed commands are tried again, as the operator would."""
    __tracebackhide__ = True
    deadline, pause = time.monotonic() + PATIENCE, 0.02
    while True:
        try:
            if until(last := await read()):
                return last
        except YtFailure as failure:
            last = failure
        assert time.monotonic() < deadline, f"waited {PATIENCE} s for {describe(read)}; the last result: {last!r}"
        await asyncio.sleep(pause := min(pause * 1.5, 1))


async def insist(command, *args, **params):
    """Repeats a command until it succeeds."""
    return await eventually(lambda: command(*args, **params), until=lambda _: True)


async def error_codes(request):
    """Empty if the request succeeds."""
    try:
        await request
    except YtFailure as failure:
        assert failure.codes, f"the server did not answer: {failure}"
        return failure.codes
    return frozenset()


@contextlib.asynccontextmanager
async def switched_on(yt, flag=flags.SAFE_MODE):
    saved = await flag.read(yt)
    await flag.turn_on(yt, saved)
    try:
        yield
    finally:
        await insist(flag.restore, yt, saved)


class _Cluster(Simulated):
    """Slow enough for what is under way to be seen."""

    def __init__(self, inputs):
        super().__init__(inputs)
        delays = Delays(snapshot=0.1, cell_remove=0.2, cell_start=0.05)
        self.simulator = Simulator(lambda _: delays, self._secret, self._config_map)
        self.server = TestServer(self.simulator.app())

    async def restart_masters(self):
        for component in (each for each in self.components.values() if each.type == "Master"):
            workload = component.objects[0]
            for index in range(component.replicas):
                name = f"{workload['metadata']['name']}-{index}"
                self.simulator.pod_stopped(self._pod(workload["spec"]["template"], name))
        await self.start("Master")


@contextlib.asynccontextmanager
async def simulated():
    one, two = job_specs.server(), job_specs.server(instanceCount=2)
    inputs = job_specs.inputs(
        primaryMasters=job_specs.masters(instanceCount=3),
        httpProxies=[two],
        rpcProxies=[one],
        dataNodes=job_specs.data_nodes(instanceCount=4),
        execNodes=[job_specs.server("ChunkCache", "Slots")],
        tabletNodes=[two],
        controllerAgents=one,
        masterCaches=one,
        ui=None,
        strawberry=None,
    )
    cluster = _Cluster(inputs)
    async with cluster.server:
        await cluster.start("Master")
        await cluster.until(lambda report: all(cell["leader"] for cell in report["masters"]))
        await cluster.model_job("ms", TaskName.INIT_CLUSTER)
        await cluster.model_job("client", TaskName.USER)
        await cluster.start(*{each.type for each in cluster.components.values() if each.replicas} - {"Master"})
        await cluster.until(lambda report: report["serving"])
        await cluster.root.create("tablet_cell", attributes={"tablet_cell_bundle": "default"})
        yield Target(lambda token: cluster.client(token or OPERATOR_TOKEN), cluster.restart_masters)
        assert cluster.report()["violations"] == []
        cluster.simulator.forget(inputs.namespace)
