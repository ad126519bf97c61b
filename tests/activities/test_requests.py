"""Signals as they reach a record in a real API server, with no worker beside them."""

from sauropod.clients.kube import Kube
from sauropod.model import controls, marks
from sauropod.model.progress import ClusterRef, ControlRequest
from sauropod.model.update import Update
from sauropod.store import records
from sauropod.store.requests import deliver
from tests.harness import specs
from tests.model.situations import choice, edit


async def test_a_signal_lifts_only_its_own_pause_until_it_is_trusted(sandbox, cluster, monkeypatch):
    monkeypatch.setattr("kubernetes.aio.config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION", sandbox.env["KUBECONFIG"])
    monkeypatch.setenv("KUBECONFIG", sandbox.env["KUBECONFIG"])
    opening = Update.opening(cluster.apply(specs.small()), 1, choice(*edit("ms")).plan)
    ref = ClusterRef(namespace=cluster.namespace, name=cluster.name)
    async with Kube.connect() as kube:

        async def signal(control, plan_id=None):
            return await deliver(kube, ControlRequest(cluster=ref, control=control, route="forged", plan_id=plan_id))

        async def record():
            return await records.read_update(kube, cluster.namespace, opening.name)

        await kube.create(opening.manifest() | {"status": {}})
        for control in ("pause", "resume", "pause"):
            assert await signal(control) == "accepted"
            assert controls.is_paused(await record()) == (control == "pause")
        assert {each.route for each in (await record()).status.requests} == {controls.SIGNAL}

        cluster.ask(paused=True)
        await signal("pause")
        assert marks.TRUST_SIGNALS in await signal("resume") and controls.is_paused(await record())
        assert marks.TRUST_SIGNALS in await signal("approve", opening.plan.id)
        assert not controls.is_approved(await record())

        cluster.patch({"metadata": {"annotations": {marks.TRUST_SIGNALS: "true"}}})
        assert [await signal("resume"), await signal("approve", opening.plan.id)] == ["accepted"] * 2
        assert controls.is_approved(update := await record()) and not controls.is_paused(update)
