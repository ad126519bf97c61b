"""Finds out, before anything is disturbed, whether a change can work. A plan and a correction get the same checks."""

from sauropod.clients.concurrency import concurrently
from sauropod.cluster.update.context import StepContext
from sauropod.cluster.update.gates import following
from sauropod.cluster.update.preflight import admission
from sauropod.cluster.update.preflight.binaries import Binaries
from sauropod.cluster.update.preflight.change import Change, RefusedError
from sauropod.cluster.update.preflight.jobs import clean_up
from sauropod.model.blocker import Blocker
from sauropod.model.plan import TABLET_NODE, Strategy, Target
from sauropod.model.runbook import OnDeadline
from sauropod.model.update import Outcome
from sauropod.model.wire import utcnow

__all__ = ["Binaries", "Change", "RefusedError", "admit", "clean_up", "objection", "planned", "recheck"]

_FRESH_SECONDS = 60


async def recheck(step: StepContext) -> None:
    """Asks the API server again if the update has waited since preflight: quotas and policies change."""
    checked = step.update.record_of("preflight")
    if not (checked and (utcnow() - checked.started_at).total_seconds() < _FRESH_SECONDS):
        try:
            await admit(step, await planned(step))
        except RefusedError as refusal:
            await step.record.turn_back(Outcome.REFUSED, str(refusal))


async def objection(step: StepContext, change: Change, foreseen: list[Change]) -> Blocker | None:
    """Why a correction may not be made yet. Of the `foreseen` changes, which are not made now, only binaries count."""
    binaries = Binaries(step, [change, *foreseen])
    try:
        return await admission.check(step, [change]) or await binaries.ask() or await binaries.judge()
    except RefusedError as refusal:
        return Blocker(reason="Refused", message=str(refusal))


async def admit(step: StepContext, changes: list[Change]) -> None:
    await step.wait.until(following(step, lambda: admission.check(step, changes)), OnDeadline.STALL)


async def planned(step: StepContext) -> list[Change]:
    async def change(target: Target) -> Change:
        before, after = await step.revisions.load(target.previous), await step.wanted(target)
        keeps_cells = target.type == TABLET_NODE and target.strategy is not Strategy.BULK
        return Change(before, target.old_image, after, keeps_cells, tuple(target.tasks))

    return await concurrently(map(change, step.plan.restarts))
