"""Delivers a control to a cluster's update, where it takes more than a patch of the record."""

from sauropod.activities import records
from sauropod.activities.kube import API, Kube, KubeError
from sauropod.activities.revisions import Revisions
from sauropod.model import controls, marks
from sauropod.model.controls import Control
from sauropod.model.manifests import name_of
from sauropod.model.progress import ControlRequest
from sauropod.model.rendered import Manifest
from sauropod.model.update import Requester
from sauropod.model.wire import utcnow

_REVIEW = "SelfSubjectReview"


async def own_user(kube: Kube) -> str | None:
    """The name that the API server gives these credentials. Servers before 1.28 do not say."""
    try:
        review = await kube.create({"apiVersion": API[_REVIEW][0], "kind": _REVIEW, "metadata": {}})
    except KubeError:
        return None
    return str(review["status"]["userInfo"]["username"])


async def deliver(kube: Kube, request: ControlRequest, sender: str | None = None) -> str:
    """Gives the answer in words. A request that names another update or plan changes nothing."""
    cluster, control, plan_id = request.cluster, request.control, request.plan_id
    by = Requester(route=request.route, user=sender)
    update = records.lock_holder(await records.list_updates(kube, cluster.namespace, cluster.name))
    if control is Control.APPROVE and not plan_id:
        return "ignored: approve takes the plan's id"
    if update is None and control is Control.APPROVE:
        if resource := await kube.get("Ytsaurus", cluster.namespace, cluster.name):
            await approve_ahead(kube, resource, plan_id, by)
        return f"plan {plan_id} starts if it is the pending one"
    if update is None or request.update not in (None, update.name):
        return "ignored: that update has ended"
    if plan_id not in (None, update.plan.id) and control is not Control.APPROVE:
        return f"ignored: the running plan is {update.plan.id}, not {plan_id}"
    asked = await records.ask(kube.acting_as(request.route), update, control, plan_id, by)
    answers = [each for each in (await records.save(kube, asked)).status.requests if each.control == control]
    return (answers[-1].answer or "accepted") if answers else "nothing to do"


async def approve_ahead(kube: Kube, resource: Manifest, plan_id: str | None, by: Requester | None = None) -> None:
    """For a plan that has no record yet. None withdraws the approval."""
    await kube.patch(resource, {"metadata": {"annotations": controls.approval_annotations(plan_id, by)}}, strict=False)


async def retry(kube: Kube, resource: Manifest, by: Requester | None = None) -> list[str]:
    """Releases every held change, and names the updates that held them."""
    store = Revisions(kube, resource)
    index = await store.index()
    updates = {
        each.name: each
        for each in await records.list_updates(kube, resource["metadata"]["namespace"], name_of(resource))
    }
    holders = sorted(set(index.held.values()))
    for holder in holders:
        if holder in updates:
            await records.ask(kube, updates[holder], Control.RETRY, by=by)
        else:
            # With its record gone, the request goes on the resource, where the watcher sees it.
            await store.hold(index, (name for name, each in index.held.items() if each == holder), None)
            await kube.patch(
                resource, {"metadata": {"annotations": {marks.RETRIED: utcnow().isoformat()}}}, strict=False
            )
    return holders
