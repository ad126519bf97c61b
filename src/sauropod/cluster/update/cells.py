"""Journals tablet cells, and removes those that are journalled."""

from collections import defaultdict

from sauropod.clients.concurrency import concurrently
from sauropod.clients.yt import Yt
from sauropod.cluster.tablet_cells import CELLS, Cell, list_cells
from sauropod.cluster.update.context import StepContext
from sauropod.model.blocker import Blocker
from sauropod.model.update import CellCount, Update


def journal_cells(update: Update, cells: list[Cell], orphans: list[str], *, are_recovered: bool = False) -> None:
    """Adds the cells that the journal lacks, and counts them among those to recover.

    With `are_recovered`, they stand in for cells that are counted already, so only a surplus in an area is added.
    """
    journal, known, places = update.journal, set(update.journal.cell_ids), defaultdict(list)
    for cell in cells:
        if cell.is_running and (are_recovered or cell.id not in known):
            places[cell.place].append(cell)
    journal.cell_ids += [cell.id for cell in cells if cell.is_running and cell.id not in known]
    counts = {(each.bundle, each.area): each for each in journal.cells or ()}
    for (bundle, area), found in places.items():
        first = CellCount(bundle=bundle, area=area, count=0, healthy=all(cell.is_good for cell in found))
        saved = counts.setdefault((bundle, area), first)
        saved.count = max(saved.count, len(found)) if are_recovered else saved.count + len(found)
    journal.cells, journal.orphans = list(counts.values()), orphans


async def remove_remaining(step: StepContext) -> Blocker | None:
    yt = await step.yt()
    if not (cells := await list_cells(yt, sync=not step.journal.snapshots or step.update.undoing)):
        return None
    # Someone may have made another meanwhile.
    await step.record.save(lambda update: journal_cells(update, cells, update.journal.orphans))
    await remove_journalled(step, yt, cells)
    return Blocker(reason="CellsRemain", message=f"{len(cells)} tablet cells have yet to go, such as {cells[0].id}")


async def remove_journalled(step: StepContext, yt: Yt, cells: list[Cell]) -> None:
    journalled = set(step.journal.cell_ids)
    await concurrently(yt.remove(f"{CELLS}/{cell.id}") for cell in cells if cell.is_running and cell.id in journalled)


async def orphaned_actions(yt: Yt) -> list[str]:
    actions = await yt.list_with("//sys/tablet_actions", ["state"])
    return [id for id, attributes in actions.items() if attributes.get("state") == "orphaned"]
