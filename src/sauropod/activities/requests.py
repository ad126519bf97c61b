"""Delivers a control to a cluster's update, whoever asks: a Temporal signal or the command line."""

from sauropod.activities import records
from sauropod.activities.kube import Kube
from sauropod.model import marks
from sauropod.model.controls import Control
from sauropod.model.progress import ControlRequest


async def deliver(kube: Kube, request: ControlRequest) -> str:
    """Gives the answer in words. A request that names another update or plan changes nothing."""
    cluster, control, plan_id = request.cluster, request.control, request.plan_id
    update = records.lock_holder(await records.list_updates(kube, cluster.namespace, cluster.name))
    if control is Control.APPROVE and not plan_id:
        return "ignored: approve takes the plan's id"
    if update is None and control is Control.APPROVE:
        if resource := await kube.get("Ytsaurus", cluster.namespace, cluster.name):
            await kube.patch(resource, {"metadata": {"annotations": {marks.APPROVED_PLAN: plan_id}}}, strict=False)
        return f"plan {plan_id} starts if it is the pending one"
    if update is None or request.update not in (None, update.name):
        return "ignored: that update has ended"
    if plan_id not in (None, update.plan.id) and control is not Control.APPROVE:
        return f"ignored: the running plan is {update.plan.id}, not {plan_id}"
    asked = await records.ask(kube.acting_as(request.route), update, control, plan_id)
    answers = [each for each in (await records.save(kube, asked)).status.requests if each.control == control]
    return (answers[-1].answer or "accepted") if answers else "nothing to do"
