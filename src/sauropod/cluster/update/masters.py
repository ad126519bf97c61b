"""Safe mode, and the hold after the snapshots."""

from sauropod.cluster.cypress.setup import prepare_real_chunk_locations
from sauropod.cluster.flags import SAFE_MODE
from sauropod.cluster.update.attempt import Attempt
from sauropod.model import controls
from sauropod.model.blocker import Blocker
from sauropod.model.controls import Control
from sauropod.model.plan import DATA_NODE, MASTER
from sauropod.store import records


async def real_chunk_locations(attempt: Attempt) -> Blocker | None:
    awaited = await prepare_real_chunk_locations(await attempt.yt())
    # Only newer masters need it, and data nodes that this plan stops come back with real locations.
    matters = any(target.changes_image for target in attempt.plan.touches(MASTER)) and not attempt.plan.stops(DATA_NODE)
    return Blocker(reason="ImaginaryChunkLocations", message=f"waits for {awaited}") if awaited and matters else None


async def enable_safe_mode(attempt: Attempt) -> None:
    yt = await attempt.yt()
    if attempt.journal.safe_mode is None:
        await attempt.note(safe_mode=await SAFE_MODE.read(yt))
    await SAFE_MODE.turn_on(yt, attempt.journal.safe_mode)


async def restore_safe_mode(attempt: Attempt) -> None:
    await SAFE_MODE.restore(await attempt.yt(), attempt.journal.safe_mode)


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
