"""Safe mode and read-only snapshots."""

from sauropod.activities import records
from sauropod.activities.assessment import PRIMARY_MASTERS
from sauropod.activities.cypress.setup import prepare_real_chunk_locations
from sauropod.activities.rendering import inputs_of
from sauropod.activities.update import hydra
from sauropod.activities.update.attempt import Attempt
from sauropod.activities.update.health import SAFE_MODE
from sauropod.activities.yt import SNAPSHOT_FAILED, Yt, YtFailure
from sauropod.model import controls
from sauropod.model.blocker import Blocker
from sauropod.model.components import locations_of
from sauropod.model.controls import Control
from sauropod.model.plan import DATA_NODE, MASTER
from sauropod.model.update import SavedFlag, Snapshot


async def real_chunk_locations(attempt: Attempt) -> Blocker | None:
    awaited = await prepare_real_chunk_locations(await attempt.yt())
    # Only newer masters need it, and data nodes that this plan stops come back with real locations.
    matters = any(target.changes_image for target in attempt.plan.touches(MASTER)) and not attempt.plan.stops(DATA_NODE)
    return Blocker(reason="ImaginaryChunkLocations", message=f"waits for {awaited}") if awaited and matters else None


async def enable_safe_mode(attempt: Attempt) -> None:
    yt = await attempt.yt()
    if attempt.journal.safe_mode is None:
        await attempt.note(safe_mode=SavedFlag(value=await yt.get(SAFE_MODE, default=None)))
    await yt.set(SAFE_MODE, True)


async def restore_safe_mode(attempt: Attempt) -> None:
    await restore_flag(await attempt.yt(), SAFE_MODE, attempt.journal.safe_mode)


async def restore_flag(yt: Yt, path: str, saved: SavedFlag | None) -> None:
    """A flag that was never journalled was never changed."""
    if saved and saved.value is None:
        await yt.remove(path)
    elif saved:
        await yt.set(path, saved.value)


async def build_snapshots(attempt: Attempt) -> None:
    """Ends once the journal names a read-only snapshot that every cell's peers hold, and that is still their state."""
    yt, spec = await attempt.yt(), inputs_of(await attempt.applied(PRIMARY_MASTERS)).spec
    ids = {snapshot.cell_id: snapshot.snapshot_id for snapshot in attempt.journal.snapshots}
    quorum_suffices = controls.CLUSTER_CHECKS[0] in controls.waived(attempt.update)

    async def built() -> Blocker | None:
        cells = await hydra.read_cells(yt, spec) if ids else []
        if cells and all(_is_sealed(cell, ids.get(cell.id), quorum_suffices) for cell in cells):
            await attempt.note(snapshots=[_describe(cell, ids[cell.id]) for cell in cells])
            return None
        if not any(cell.is_building for cell in cells):
            try:
                # Asking again joins a running build, or names the finished one.
                reply = await yt.call(
                    "build_master_snapshots",
                    set_read_only=True,
                    wait_for_snapshot_completion=False,
                    retry=False,
                    timeout=60,
                )
            except YtFailure as failure:
                if SNAPSHOT_FAILED not in failure.codes:
                    raise
                ids.clear()
                await yt.call("master_exit_read_only", retry=False)
                return Blocker(reason="SnapshotFailed", message=f"{failure}; it is being rebuilt", failing=True)
            ids.update((each["cell_id"], int(each["snapshot_id"])) for each in reply)
        lagging = next(filter(None, (cell.problem() for cell in cells)), "the masters are building snapshots")
        return Blocker(reason="BuildingSnapshots", message=lagging)

    await attempt.until(built)


async def hold(attempt: Attempt) -> Blocker | None:
    """Pauses the update once; the pause itself is what waits."""
    if any(
        each.control == Control.PAUSE and each.route == controls.OPERATOR for each in attempt.update.status.requests
    ):
        return None
    await records.ask(attempt.kube, attempt.update, Control.PAUSE)
    await attempt.record.refresh()
    await attempt.checkpoint()
    return None


def _is_sealed(cell: hydra.Cell, snapshot_id: int | None, quorum_suffices: bool) -> bool:
    if snapshot_id is None or cell.problem(len(cell.peers) // 2 + 1 if quorum_suffices else None):
        return False
    return all(peer.has_snapshot(snapshot_id) for peer in cell.peers if peer.hydra)


def _describe(cell: hydra.Cell, snapshot_id: int) -> Snapshot:
    folders = [location.path for location in locations_of(cell.spec, "MasterSnapshots")]
    copies = [f"{peer.pod}:{folder}" for peer in cell.peers if peer.hydra for folder in folders]
    return Snapshot(cell_id=cell.id, snapshot_id=snapshot_id, locations=copies)
