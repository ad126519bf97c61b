"""Builds snapshots of the masters."""

import math
import time

from sauropod.activities.definition import runbook_step
from sauropod.cluster import hydra
from sauropod.cluster.assessment import PRIMARY_MASTERS
from sauropod.cluster.update import snapshots
from sauropod.cluster.update.context import StepContext
from sauropod.model import controls
from sauropod.model.blocker import Blocker
from sauropod.model.controls import Control
from sauropod.model.plan import Target
from sauropod.model.runbook import HOUR
from sauropod.model.update import Snapshot
from sauropod.render.rendering import inputs_of


@runbook_step("Build read-only snapshots", state="WaitingForSnapshots", deadline=2 * HOUR)
async def build_snapshots(step: StepContext, _: list[Target]) -> None:
    await snapshots.build_read_only(step)


@runbook_step("Hold for the snapshots to be copied")
async def hold(step: StepContext, _: list[Target]) -> None:
    """Pauses the update, once."""
    if not any(map(controls.is_hold, step.update.status.requests)):
        await step.record.ask(Control.PAUSE)
        await step.wait.obey_controls()


@runbook_step("Build snapshots", state="WaitingForSnapshots", deadline=2 * HOUR)
async def save_snapshots(step: StepContext, _: list[Target]) -> None:
    """Before the proxies go, so that the masters start again from a fresh snapshot. Writes go on meanwhile."""
    if controls.waives_quorum(step.update):
        return
    yt, spec = await step.yt(), inputs_of(await step.applied(PRIMARY_MASTERS)).spec
    ids: dict[str, int] = {}
    asked_at = -math.inf
    building = Blocker(reason="BuildingSnapshots", message="the masters are building snapshots")

    async def built() -> Blocker | None:
        nonlocal asked_at
        cells = await hydra.read_cells(yt, spec)
        if any(cell.is_building for cell in cells):
            return building
        if ids and all(cell.leader and cell.leader.last_snapshot >= ids[cell.id] for cell in cells):
            await step.record.note(snapshots=[Snapshot(cell_id=id, snapshot_id=number) for id, number in ids.items()])
            return None
        if time.monotonic() - asked_at < hydra.STALE_SECONDS:
            return building  # each request builds another, and the masters keep only their last ten
        has_failed, asked_at = bool(ids), time.monotonic()
        reply = await yt.call(
            "build_master_snapshots", set_read_only=False, wait_for_snapshot_completion=False, retry=False, timeout=60
        )
        ids.update((each["cell_id"], int(each["snapshot_id"])) for each in reply)
        failed = Blocker(reason="SnapshotFailed", message="a snapshot has failed, and is being rebuilt", failing=True)
        return failed if has_failed else building

    await step.wait.until(built)
