"""Runs an unfinished update to its end from the journal alone, with no Temporal."""

import asyncio
from collections.abc import Callable

from sauropod.activities import records
from sauropod.activities.context import FAILURES, Context
from sauropod.activities.reconcile.passes import reconcile
from sauropod.activities.update.attempt import Report
from sauropod.activities.update.record import FencedError
from sauropod.activities.update.steps import run_step
from sauropod.model.progress import FINISH, ClusterRef, UpdateRef
from sauropod.model.update import Outcome, Update

_YIELD_SECONDS = 10


def turns_back(update: Update) -> bool:
    return not (update.undoing or update.finished or update.journal.point_of_no_return)


def steps_left(update: Update) -> list[str]:
    if turns_back(update):
        return update.way_back()
    return [name for name in update.route if name not in update.done(undo=update.undoing)]


async def recover(
    context: Context, cluster: ClusterRef, update: Update, report: Report, warn: Callable[[str], None]
) -> Update:
    """Goes back if it still may, and otherwise on. A pause does not hold it up."""

    def turn(latest: Update) -> None:
        if turns_back(latest):
            latest.turn_back(Outcome.CANCELLED, "taken back by sauropod recover")

    ref, update = UpdateRef.of(cluster, update), await records.save(context.kube, update, turn)
    while update.locked:
        try:
            update = await run_step(context, ref, update.next_step or FINISH, report, rescue=True)
            report(update)
        except FencedError:
            warn("a worker has taken this step over; it gets a moment to finish it")
            await asyncio.sleep(_YIELD_SECONDS)
        except FAILURES as error:
            if not error.retryable:
                raise
            warn(f"{error}; trying again")
            await asyncio.sleep(1)
    await reconcile(context, cluster, may_update=False)
    return update
