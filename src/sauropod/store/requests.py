"""Delivers a control to a cluster's update, where it takes more than a patch of the record."""

import re

from sauropod.clients.kube import API, Kube, KubeError
from sauropod.model import controls, marks, signals
from sauropod.model.controls import Control
from sauropod.model.manifests import name_of
from sauropod.model.progress import ControlRequest
from sauropod.model.rendered import Manifest
from sauropod.model.update import Requester, Update
from sauropod.model.wire import utcnow
from sauropod.store import records
from sauropod.store.records import read_cluster
from sauropod.store.revisions import Revisions

_REVIEW = "SelfSubjectReview"
_APPROVAL = re.compile(r"[-a-z0-9./]{1,200}")


async def own_user(kube: Kube) -> str | None:
    """The name that the API server gives these credentials. Servers before 1.28 do not say."""
    try:
        review = await kube.create({"apiVersion": API[_REVIEW][0], "kind": _REVIEW, "metadata": {}})
    except KubeError:
        return None
    return str(review["status"]["userInfo"]["username"])


async def deliver(kube: Kube, request: ControlRequest, sender: str | None = None) -> str:
    """Delivers a request that came through Temporal, as far as its authority goes, and gives the answer in words."""
    cluster, control, plan_id = request.cluster, request.control, request.plan_id
    # The activity's input may be forged, so it can claim no other route, and no control that a signal does not have.
    route = controls.CANCELLATION if request.route == controls.CANCELLATION else controls.SIGNAL
    by = Requester(route=route, user=sender)
    if control not in signals.CONTROLS:
        return f"refused: only Kubernetes can ask to {control}"
    if control is Control.APPROVE and not (plan_id and _APPROVAL.fullmatch(plan_id)):
        return "ignored: approve takes the plan's id"
    resource = await read_cluster(kube, cluster)
    update = records.lock_holder(await records.list_updates(kube, cluster.namespace, cluster.name))
    update = update and await records.save(kube, update)  # a pause that Kubernetes has just made counts
    why = signals.refusal(control, update, resource, f"sauropod {control} {cluster.name} -n {cluster.namespace}")
    if update is None and control is Control.APPROVE:
        if resource and not why:
            await approve_ahead(kube, resource, plan_id, by)
        return f"refused: {why}" if why else f"plan {plan_id} starts if it is the pending one"
    if update is None or request.update not in (None, update.name):
        return "ignored: that update has ended"
    if plan_id not in (None, update.plan.id) and control is not Control.APPROVE:
        return f"ignored: the running plan is {update.plan.id}, not {plan_id}"
    value = plan_id if control is Control.APPROVE else None

    def log(latest: Update) -> None:
        if why:
            signals.log_refusal(latest, control, value, by, why, utcnow())
        elif control is Control.PAUSE:
            signals.log_pause(latest, by, utcnow())
        signals.forget_old_signals(latest)

    if not why and (patch := signals.spec_patch(update, control, value, by)):
        # Strict, so that it cannot undo a pause that was made since the record was judged.
        update = Update.model_validate(await kube.acting_as(route).patch(update.manifest(), {"spec": patch}))
    answer = controls.last_request(await records.save(kube, update, log), control)
    if why:
        return f"refused: {why}"
    return (answer.answer or "accepted") if answer else "nothing to do"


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
