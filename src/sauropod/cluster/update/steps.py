"""Runs one step of an update, from its record alone. Temporal and `sauropod recover` both come in here."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import structlog

from sauropod.clients.context import Context
from sauropod.cluster.update import (
    cells,
    gates,
    master_start,
    masters,
    pods,
    preflight,
    rolling,
    scaling,
    schedulers,
    snapshots,
    tasks,
)
from sauropod.cluster.update.attempt import Attempt, Report, RestartError
from sauropod.cluster.update.corrections import Corrector
from sauropod.cluster.update.finish import finish
from sauropod.cluster.update.repairs import Repairer
from sauropod.model.blocker import Blocker
from sauropod.model.progress import FINISH, UpdateRef
from sauropod.model.rendered import TaskName
from sauropod.model.runbook import STEPS, Role
from sauropod.model.update import StepRecord, Update
from sauropod.model.wire import utcnow
from sauropod.store import records
from sauropod.store.fence import DirectionChangedError, FencedRecord
from sauropod.store.records import read_cluster

log = structlog.get_logger()

ACTIONS: dict[str, Callable[[Attempt], Awaitable[Blocker | None]]] = {
    "await_approval": gates.await_approval,
    "preflight": preflight.preflight,
    "await_window": gates.await_window,
    "check_health": gates.check_health,
    "save_snapshots": scaling.save_snapshots,
    "scale_in": scaling.scale_in,
    "expand_claims": pods.expand_claims,
    "real_chunk_locations": masters.real_chunk_locations,
    "roll_masters": rolling.roll,
    "stop_schedulers": schedulers.stop_schedulers,
    "enable_safe_mode": masters.enable_safe_mode,
    "save_cells": cells.save_cells,
    "remove_cells": cells.remove_cells,
    "await_cells_removed": cells.await_cells_removed,
    "build_snapshots": snapshots.build_snapshots,
    "hold": masters.hold,
    "remove_pods": pods.remove_pods,
    "create_masters": master_start.create_masters,
    "leave_read_only": tasks.leave_read_only,
    "create_pods": pods.create_pods,
    "recover_cells": cells.recover_cells,
    "restore_safe_mode": masters.restore_safe_mode,
    "roll_pods": rolling.roll,
    "remove_groups": scaling.remove_groups,
    "sidecar_users": partial(tasks.run_task, TaskName.SIDECAR_USERS),
    "patch_cypress": partial(tasks.reconcile_stages, "client", ("patch-config", "patch")),
    "await_schedulers": tasks.await_schedulers,
    "migrate_archive": partial(tasks.run_task, TaskName.OP_ARCHIVE),
    "await_query_trackers": tasks.await_own_pods,
    "migrate_query_tracker": partial(tasks.run_task, TaskName.QT_STATE),
    "update_yql": partial(tasks.run_task, TaskName.YQL_ENVIRONMENT),
    "await_queue_agents": tasks.await_own_pods,
    "migrate_queue_agent": partial(tasks.run_task, TaskName.QA_STATE),
    "prepare_log_delivery": partial(tasks.reconcile_stages, "timbertruck", ("setup", "delivery")),
    "await_pods": pods.await_pods,
    "await_migrations": tasks.await_migrations,
    "start_schedulers": schedulers.start_schedulers,
    "restore_groups": scaling.restore_groups,
}
"""Each is called until it gives no blocker, so each is safe to repeat."""


async def run_step(context: Context, ref: UpdateRef, name: str, report: Report, *, rescue: bool = False) -> Update:
    """Runs the step if it is the record's next, and gives the record, which says what comes after."""
    kube, cluster = context.kube, ref.cluster
    update, resource = await asyncio.gather(
        records.read_update(kube, cluster.namespace, ref.name), read_cluster(kube, cluster)
    )
    if not update.locked or (update.next_step or FINISH) != name:
        return update
    record = FencedRecord(context, update, resource)
    attempt = Attempt(context, record, name, report, rescue=rescue)
    try:
        await (finish(attempt) if name == FINISH else _run(attempt))
    except (DirectionChangedError, RestartError):
        await record.release()
    return record.update


async def _run(attempt: Attempt) -> None:
    record, step = attempt.record, STEPS[attempt.step]
    freezes = step.role is not Role.GATE and attempt.journal.frozen_at is None

    def begin_unless_stopped(update: Update) -> None:
        if record.resource and not freezes and not attempt.pause(update):
            _begin(update)

    await record.claim(begin_unless_stopped)
    async with record.attended():
        await attempt.checkpoint()
        if freezes:
            await preflight.recheck(attempt)
            await gates.freeze(attempt)
        await attempt.save(_begin)
        if step.role is not Role.GATE:
            corrector = Corrector(attempt)
            attempt.explain, attempt.when_stuck = Repairer(attempt, corrector.explain).explain, corrector.correct
            await corrector.resume()
        log.info("step started", step=step.name, undo=attempt.update.undoing)
        await attempt.until(partial(ACTIONS[step.name], attempt))
    await record.release(_end)


def _begin(update: Update) -> None:
    """The point of no return is journalled in the same write, before anything of the step is dispatched."""
    step, now = STEPS[update.next_step or ""], utcnow()
    if update.record_of(step.name):
        return
    update.clear_blocker()
    update.status.step, update.status.state = step.name, step.state or update.status.state
    update.status.steps.append(StepRecord(name=step.name, undo=update.undoing, started_at=now, deadline_from=now))
    if step.name == update.plan.point_of_no_return and not update.undoing:
        update.journal.point_of_no_return = now


def _end(update: Update) -> None:
    step = update.record_of(update.next_step or "")
    assert step is not None
    step.finished_at = utcnow()
    update.clear_blocker()
