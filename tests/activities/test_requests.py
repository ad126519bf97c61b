"""Signals as they reach a record in a real API server, with no worker beside them."""

from sauropod.clients.context import Context
from sauropod.clients.kube import Kube
from sauropod.cluster.signals import RefusedError, deliver
from sauropod.model import controls, marks
from sauropod.model.progress import ClusterRef, ControlRequest
from sauropod.model.update import Update
from sauropod.store import records
from tests.harness import specs
from tests.model.situations import choice, edit


async def test_a_signal_lifts_only_its_own_pause_until_it_is_trusted(sandbox, cluster, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", sandbox.env["KUBECONFIG"])
    opening = Update.opening(cluster.apply(specs.small()), 1, choice(*edit("ms")).plan)
    ref = ClusterRef(namespace=cluster.namespace, name=cluster.name)
    async with Kube.connect() as kube:

        async def signal(control, plan_id=None):
            request = ControlRequest(cluster=ref, control=control, route="forged", plan_id=plan_id)
            try:
                return await deliver(Context(kube), request)
            except RefusedError as refusal:
                return f"refused: {refusal}"

        async def record():
            return await records.read_update(kube, cluster.namespace, opening.name)

        assert await signal("cancel") == "refused: no update is under way"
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

        for plan_id in ("stale", opening.plan.id, "stale"):
            expected = f"refused: the plan's id is {opening.plan.id}" if plan_id == "stale" else "accepted"
            assert await signal("approve", plan_id) == expected
        assert (await signal("resume")).startswith("refused: no request has paused")
