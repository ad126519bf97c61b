"""When a wait has lasted too long, and whether the update may then go back."""

from datetime import datetime

from sauropod.model import runbook
from sauropod.model.blocker import Blocker
from sauropod.model.plan import STATEFUL, STORAGE
from sauropod.model.policy import FAILURE, SCHEDULING, Policy
from sauropod.model.update import Update


def missed(
    policy: Policy, step: str, since: datetime, blocker: Blocker, failing_since: datetime | None, now: datetime
) -> str | None:
    """Names the deadline that has passed, if one has. `since` is when the step's own began to count."""
    if blocker.since and (now - max(since, blocker.since)).total_seconds() > policy.deadline(SCHEDULING):
        return f"a pod could not be scheduled for {policy.deadline(SCHEDULING):.0f} s in step {step}"
    if blocker.is_fault and failing_since and (now - failing_since).total_seconds() > policy.deadline(FAILURE):
        return f"it kept failing for {policy.deadline(FAILURE):.0f} s in step {step}"
    if (now - since).total_seconds() > policy.deadline(step):
        return f"step {step} missed its deadline of {policy.deadline(step):.0f} s"
    return None


def may_roll_back(update: Update, blocker: Blocker) -> bool:
    if update.undoing or update.journal.point_of_no_return:
        return False
    if not any(map(update.plan.stops, STATEFUL)) or not _is_restored(update):
        return True
    # Going back would take the cluster down a second time, which only storage itself is worth.
    return any(target.component == blocker.component and target.type in STORAGE for target in update.plan.targets)


def pause(update: Update, blocker: Blocker, now: datetime) -> None:
    status = update.status
    status.paused_since, status.blocker, status.failing_since = status.paused_since or now, blocker, None


def resume(update: Update, now: datetime) -> None:
    status = update.status
    if status.paused_since and (step := update.record_of(status.step or "")):
        step.deadline_from += now - status.paused_since
    status.paused_since = status.blocker = None


def progressed(update: Update, now: datetime) -> None:
    """A step that goes in batches has its whole deadline for each."""
    update.clear_blocker()
    if step := update.record_of(update.status.step or ""):
        step.deadline_from = now


def _is_restored(update: Update) -> bool:
    return all(step in update.done() for step in update.plan.steps if step in runbook.RESTORES_SERVICE)
