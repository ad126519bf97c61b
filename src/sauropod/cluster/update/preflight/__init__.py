"""Finds out, before anything is disturbed, whether a change can work. A plan and a correction get the same checks."""

from sauropod.clients.concurrency import concurrently
from sauropod.cluster.update.attempt import Attempt, OnDeadline
from sauropod.cluster.update.gates import IMPOSSIBLE, follow_spec, following
from sauropod.cluster.update.preflight import admission
from sauropod.cluster.update.preflight.binaries import Binaries
from sauropod.cluster.update.preflight.change import Change, RefusedError
from sauropod.cluster.update.preflight.jobs import clean_up
from sauropod.model.blocker import Blocker
from sauropod.model.plan import TABLET_NODE, Strategy, Target
from sauropod.model.update import Outcome
from sauropod.model.wire import utcnow

__all__ = ["Change", "clean_up", "objection", "preflight", "recheck"]

_FRESH_SECONDS = 60


async def preflight(attempt: Attempt) -> None:
    changes = await _planned(attempt)
    binaries = Binaries(attempt, changes)
    try:
        await _admit(attempt, changes)
        await attempt.until(following(attempt, binaries.ask))
        if await binaries.judge():
            await follow_spec(attempt)  # what the binaries have said may call for another plan, which needs no waiver
            await attempt.until(following(attempt, binaries.judge), OnDeadline.STALL, state=IMPOSSIBLE)
    except RefusedError as refusal:
        await attempt.turn_back(Outcome.REFUSED, str(refusal), hold=refusal.holds)
    await clean_up(attempt)


async def recheck(attempt: Attempt) -> None:
    """Asks the API server again if the update has waited since preflight: quotas and policies change."""
    step = attempt.update.record_of("preflight")
    if not (step and (utcnow() - step.started_at).total_seconds() < _FRESH_SECONDS):
        try:
            await _admit(attempt, await _planned(attempt))
        except RefusedError as refusal:
            await attempt.turn_back(Outcome.REFUSED, str(refusal))


async def objection(attempt: Attempt, change: Change, foreseen: list[Change]) -> Blocker | None:
    """Why a correction may not be made yet. Of the `foreseen` changes, which are not made now, only binaries count."""
    binaries = Binaries(attempt, [change, *foreseen])
    try:
        return await admission.check(attempt, [change]) or await binaries.ask() or await binaries.judge()
    except RefusedError as refusal:
        return Blocker(reason="Refused", message=str(refusal))


async def _admit(attempt: Attempt, changes: list[Change]) -> None:
    await attempt.until(following(attempt, lambda: admission.check(attempt, changes)), OnDeadline.STALL)


async def _planned(attempt: Attempt) -> list[Change]:
    async def change(target: Target) -> Change:
        before, after = await attempt.revisions.load(target.previous), await attempt.heading(target)
        keeps_cells = target.type == TABLET_NODE and target.strategy is not Strategy.BULK
        return Change(before, target.old_image, after, keeps_cells, tuple(target.tasks))

    return await concurrently(map(change, attempt.plan.restarts))
