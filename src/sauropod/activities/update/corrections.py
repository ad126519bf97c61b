"""Lets a corrected spec free an update that is stuck."""

import time
from collections.abc import Awaitable, Callable

from sauropod.activities.update import preflight
from sauropod.activities.update.attempt import Attempt, RestartError
from sauropod.model import deadlines, reigns
from sauropod.model.blocker import Blocker
from sauropod.model.plan import MASTER, TABLET_NODE, Strategy, Target
from sauropod.model.rendered import Component
from sauropod.model.revision import Revision
from sauropod.model.update import Outcome, Update
from sauropod.model.wire import utcnow

_LOOK_EVERY = 2


def corrector(attempt: Attempt) -> Callable[[Blocker], Awaitable[None]]:
    looked_at = 0.0

    async def correct(blocker: Blocker) -> None:
        nonlocal looked_at
        if time.monotonic() - looked_at > _LOOK_EVERY:
            looked_at = time.monotonic()
            await _correct(attempt, blocker)

    return correct


async def _correct(attempt: Attempt, blocker: Blocker) -> None:
    update = attempt.update
    stuck = (t for t in update.plan.targets if t.component == blocker.component and t.strategy is not Strategy.REMOVE)
    if (target := next(stuck, None)) is None or (assessment := await attempt.assess()) is None:
        return
    await _ask_for_fewer(attempt, target, assessment.desired.components.get(target.component))
    wanted = assessment.desired.revisions.get(target.component)
    if wanted is None or wanted.name in (update.revision_for(target), update.undoing and target.revision):
        return
    if deadlines.may_roll_back(update, blocker):
        await attempt.turn_back(Outcome.ROLLED_BACK, f"the spec was corrected while it was stuck: {blocker}")
    if await _may_replace(attempt, target, wanted):
        await attempt.revisions.store(wanted)

        def replace(update: Update) -> None:
            update.journal.replacements[target.component] = wanted.name
            deadlines.progressed(update, utcnow())

        await attempt.save(replace)
        raise RestartError


async def _ask_for_fewer(attempt: Attempt, target: Target, component: Component | None) -> None:
    """A pod that cannot start is given up by lowering a count in the spec, or by removing its component."""
    if (needed := component.min_ready if component else 0) < attempt.journal.needed[target.component]:

        def lower(update: Update) -> None:
            update.journal.needed[target.component], update.journal.batch = needed, None
            deadlines.progressed(update, utcnow())

        await attempt.save(lower)
        raise RestartError


async def _may_replace(attempt: Attempt, target: Target, wanted: Revision) -> bool:
    """Masters restart only from a snapshot, and tablet nodes only while they have no cells, within their reign."""
    if target.type != TABLET_NODE:
        return target.type != MASTER
    if attempt.step != "create_pods":
        return False
    image = (await attempt.heading(target)).image
    if image != wanted.image and await preflight.read_reign(attempt, wanted):
        return False
    return not reigns.mismatch(image, wanted.image, attempt.journal.images)
