"""Closes an update's record, which unlocks the cluster."""

from sauropod.clients.concurrency import concurrently
from sauropod.clients.kube import KubeError
from sauropod.cluster.update import preflight
from sauropod.cluster.update.attempt import Attempt
from sauropod.model import marks
from sauropod.model.manifests import annotation, owner_reference
from sauropod.model.plan import STATEFUL, Flow, Plan
from sauropod.model.planner import KEPT_CLAIMS
from sauropod.model.reigns import ImageFacts
from sauropod.model.update import Outcome, Update
from sauropod.model.wire import utcnow
from sauropod.model.wording import named
from sauropod.store import archive, copies, records
from sauropod.store.requests import approve_ahead


async def finish(attempt: Attempt) -> None:
    record, kube = attempt.record, attempt.context.kube
    await record.claim(_conclude)
    update, metadata = record.update, {}
    if record.resource:
        index, rollback = await attempt.revisions.index(), update.status.rollback
        if rollback and rollback.hold:
            await attempt.revisions.hold(index, (target.revision for target in update.plan.changes), update.name)
        await record.mirror()
        if annotation(record.resource, marks.APPROVED_PLAN) == update.plan.id:  # an approval is used once
            await approve_ahead(attempt.kube, record.resource, None)
        await preflight.clean_up(attempt)
        await _prune(attempt)
        # Owned only from now on, so that deleting the cluster never takes an unfinished journal with it.
        metadata["ownerReferences"] = [owner_reference(record.resource)]
    await record.release()
    finalizers = [each for each in record.update.metadata.get("finalizers", ()) if each != marks.JOURNAL_FINALIZER]
    closed = await kube.patch(record.update.manifest(), {"metadata": metadata | {"finalizers": finalizers}})
    record.update = Update.model_validate(closed | {"metadata": closed["metadata"] | {"finalizers": finalizers}})


def _conclude(update: Update) -> None:
    status, rollback = update.status, update.status.rollback
    if update.finished:
        return
    if (outage := update.outage()) and outage[1]:
        status.downtime_seconds = round((outage[1] - outage[0]).total_seconds(), 2)
    update.clear_blocker()
    status.outcome, status.finished_at = rollback.outcome if rollback else Outcome.SUCCEEDED, utcnow()
    status.message = rollback.reason if rollback else _achievement(update.plan)
    status.step = status.state = status.paused_since = None
    for target in [] if rollback else update.plan.touches(*STATEFUL):
        if target.changes_image:
            update.journal.images.setdefault(target.old_image, ImageFacts()).replaced = True
            update.journal.images.setdefault(target.new_image, ImageFacts()).replaced = False


def _achievement(plan: Plan) -> str:
    verb = {Flow.SCALE_IN: "scaled in", Flow.SHUTDOWN: "shut down"}.get(plan.flow, "updated")
    claims = (note for note in plan.notes if note.startswith(KEPT_CLAIMS))
    return "; ".join([f"{verb} {named(*(target.component for target in plan.changes))}", *claims])


async def _prune(attempt: Attempt) -> None:
    """Applies the history limit. What is known of images, a record that holds a change, and the archive outlast it."""
    update, limit = attempt.update, attempt.context.options.history_limit
    index = await attempt.revisions.index()
    await attempt.revisions.prune(index, limit)
    older = (await records.list_updates(attempt.kube, update.namespace, update.spec.cluster))[:-limit]
    going = [each for each in older if each.name not in index.held.values()]
    facts = records.known_images(each for each in going if each.spec.cluster_uid == update.spec.cluster_uid)
    await attempt.note(images=facts | update.journal.images)
    try:
        await archive.keep(attempt.kube, attempt.resource, [*going, attempt.update])
    except KubeError as error:
        if error.retryable:
            raise
        await copies.report_refusal(attempt.kube, attempt.resource, error)
    else:
        await concurrently(attempt.kube.delete(each.manifest()) for each in going)
