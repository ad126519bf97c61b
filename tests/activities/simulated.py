"""A simulated YTsaurus cluster inside the test's own process, started from rendered pods, with no Kubernetes."""

import asyncio
from contextlib import asynccontextmanager

from aiohttp.test_utils import TestServer

from sauropod.clients.yt import Yt
from sauropod.model.rendered import TaskName
from sauropod.render.cluster import render_cluster
from sauropod.sandbox.delays import Delays
from sauropod.sandbox.ytsaurus import NATIVE_TOKEN, NATIVE_URL, PROXY_URL, Simulator

OPERATOR_TOKEN = "token-of-yt-client-secret"


class Simulated:
    def __init__(self, inputs):
        self.inputs, self.components = inputs, render_cluster(inputs)
        self.simulator = Simulator(lambda _: Delays(), self._secret, self._config_map)
        self.server = TestServer(self.simulator.app())
        self._identity = {"namespace": inputs.namespace, "name": inputs.name}
        self.native_token = NATIVE_TOKEN.format(**self._identity)

    @property
    def base(self):
        return str(self.server.make_url("")).rstrip("/")

    @property
    def root(self):
        """As the native driver: no proxy pod and no token is needed."""
        return Yt(NATIVE_URL.format(base=self.base).format(**self._identity), "")

    def client(self, token=OPERATOR_TOKEN):
        return Yt(PROXY_URL.format(base=self.base).format(**self._identity), token)

    def report(self):
        return self.simulator.report(**self._identity)

    def configure(self, **settings):
        self.simulator.configure(**self._identity, settings=settings)

    def pods(self, *types):
        for component in self.components.values():
            if component.type in types:
                spec = component.objects[0]["spec"]
                for index in range(component.replicas):
                    pod = self._pod(spec["template"], f"{component.objects[0]['metadata']['name']}-{index}")
                    yield pod | {"spec": pod["spec"] | {"subdomain": spec["serviceName"]}}

    async def start(self, *types):
        for pod in self.pods(*types):
            assert await self.simulator.pod_started(pod) is None

    def stop(self, *types):
        for pod in self.pods(*types):
            self.simulator.pod_stopped(pod)

    async def model_job(self, key, name):
        assert await self.simulator.run_job(self.job_pod(key, name)) is None

    def job_pod(self, key, name):
        job = self.components[key].tasks[name].job
        return self._pod(job["spec"]["template"], job["metadata"]["name"])

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition(self.report()):
                await asyncio.sleep(0.01)

    def _pod(self, template, name):
        return template | {"metadata": template["metadata"] | {"name": name, "namespace": self.inputs.namespace}}

    async def _secret(self, namespace, name):
        return {"YT_TOKEN": f"token-of-{name}"}

    async def _config_map(self, namespace, name):
        found = (each for component in self.components.values() for each in component.objects)
        return next((each["data"] for each in found if "data" in each and each["metadata"]["name"] == name), None)


@asynccontextmanager
async def new_masters(inputs):
    """Only the masters run, and no Job has."""
    cluster = Simulated(inputs)
    async with cluster.server:
        await cluster.start("Master")
        await cluster.until(lambda report: all(cell["leader"] for cell in report["masters"]))
        yield cluster
        cluster.simulator.forget(inputs.namespace)


@asynccontextmanager
async def serving(inputs):
    """Set up by the simulator's model of the Jobs, with a proxy, nodes and the operator's user."""
    async with new_masters(inputs) as cluster:
        await cluster.model_job("ms", TaskName.INIT_CLUSTER)
        await cluster.model_job("client", TaskName.USER)
        await cluster.start("HttpProxy", "DataNode", "TabletNode")
        await cluster.until(lambda report: report["serving"])
        yield cluster
