"""Saves, removes and recovers tablet cells."""

from collections import Counter, defaultdict

from sauropod.clients.concurrency import concurrently
from sauropod.clients.yt import Yt
from sauropod.cluster.flags import BUNDLE_CONTROLLER
from sauropod.cluster.tablet_cells import CELLS, Cell, list_cells
from sauropod.cluster.update.attempt import Attempt
from sauropod.model.blocker import Blocker
from sauropod.model.update import CellCount, Update


async def save_cells(attempt: Attempt) -> None:
    yt = await attempt.yt()
    if attempt.journal.bundle_controller is None:
        await attempt.note(bundle_controller=await BUNDLE_CONTROLLER.read(yt))
    await BUNDLE_CONTROLLER.turn_on(yt, attempt.journal.bundle_controller)  # or it would put back what is removed
    orphans = await _orphans(yt) if attempt.journal.cells is None else attempt.journal.orphans
    await _journal(attempt, await list_cells(yt), orphans)


async def remove_cells(attempt: Attempt) -> None:
    yt = await attempt.yt()
    await _remove(attempt, yt, await list_cells(yt))


async def await_cells_removed(attempt: Attempt) -> Blocker | None:
    yt = await attempt.yt()
    if not (cells := await list_cells(yt, sync=not attempt.journal.snapshots or attempt.update.undoing)):
        return None
    await _journal(attempt, cells, attempt.journal.orphans)  # someone may have made another meanwhile
    await _remove(attempt, yt, cells)
    return Blocker(reason="CellsRemain", message=f"{len(cells)} tablet cells have yet to go, such as {cells[0].id}")


async def recover_cells(attempt: Attempt) -> None:
    yt, update = await attempt.yt(), attempt.update
    bundles = await yt.list("//sys/tablet_cell_bundles")
    saved = [each for each in update.journal.cells or () if each.bundle in bundles]
    seen: set[str] = set()

    async def create(place: tuple[str, str], missing: int) -> None:
        """A mutation id that an earlier attempt used gives that attempt's cell, so a repeat creates none twice."""
        attributes, used = {"tablet_cell_bundle": place[0], "area": place[1]}, 0
        while missing:
            keys = (f"{update.identity}/{update.undoing}/{place}/{used + n}" for n in range(missing))
            ids = await concurrently(yt.create("tablet_cell", attributes=attributes, mutation_key=key) for key in keys)
            used, missing = used + len(ids), missing - len(set(ids) - seen)
            seen.update(ids)

    async def recovered() -> Blocker | None:
        cells = await list_cells(yt)
        seen.update(cell.id for cell in cells)
        running = Counter(cell.place for cell in cells if cell.is_running)
        if short := Counter({(each.bundle, each.area): each.count for each in saved}) - running:
            await concurrently(create(*entry) for entry in short.items())
            return Blocker(reason="CellsStarting", message=f"{short.total()} tablet cells are being created")
        # An empty bundle is good too, so it is the cells that are asked.
        awaited = {(each.bundle, each.area) for each in saved if each.healthy}
        if sick := [cell for cell in cells if cell.is_running and cell.place in awaited and not cell.is_good]:
            message = f"{len(sick)} tablet cells are not good yet, such as {sick[0].id} of bundle {sick[0].place[0]}"
            return Blocker(reason="CellsStarting", message=message)
        if all(each.healthy for each in saved) and (orphans := set(await _orphans(yt)) - set(update.journal.orphans)):
            return Blocker(reason="TabletsMounting", message=f"{len(orphans)} tablet actions are still orphaned")
        return None

    if saved:
        await attempt.until(recovered)
    await BUNDLE_CONTROLLER.restore(yt, update.journal.bundle_controller)


async def _journal(attempt: Attempt, cells: list[Cell], orphans: list[str]) -> None:
    """Adds the cells that the journal lacks. On the way back these are replacements, so the counts stay."""

    def add(update: Update) -> None:
        journal, places = update.journal, defaultdict(list)
        known = set(journal.cell_ids)
        new = [cell for cell in cells if cell.is_running and cell.id not in known]
        journal.cell_ids += [cell.id for cell in new]
        for cell in [] if update.undoing else new:
            places[cell.place].append(cell)
        counts = {(each.bundle, each.area): each for each in journal.cells or ()}
        for (bundle, area), added in places.items():
            first = CellCount(bundle=bundle, area=area, count=0, healthy=all(cell.is_good for cell in added))
            counts.setdefault((bundle, area), first).count += len(added)
        journal.cells, journal.orphans = list(counts.values()), orphans

    await attempt.save(add)


async def _remove(attempt: Attempt, yt: Yt, cells: list[Cell]) -> None:
    journalled = set(attempt.journal.cell_ids)
    await concurrently(yt.remove(f"{CELLS}/{cell.id}") for cell in cells if cell.is_running and cell.id in journalled)


async def _orphans(yt: Yt) -> list[str]:
    actions = await yt.list_with("//sys/tablet_actions", ["state"])
    return [id for id, attributes in actions.items() if attributes.get("state") == "orphaned"]
