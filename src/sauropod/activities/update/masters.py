"""Safe mode, and the hold after the snapshots."""

from sauropod.activities import records
from sauropod.activities.cypress.setup import prepare_real_chunk_locations
from sauropod.activities.update.attempt import Attempt
from sauropod.activities.update.health import SAFE_MODE
from sauropod.activities.yt import Yt
from sauropod.model import controls
from sauropod.model.blocker import Blocker
from sauropod.model.controls import Control
from sauropod.model.plan import DATA_NODE, MASTER
from sauropod.model.update import SavedFlag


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
