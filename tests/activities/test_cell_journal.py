"""The tablet cells that the journal says are to be recovered."""

from sauropod.cluster.tablet_cells import Cell
from sauropod.cluster.update.cells import journal_cells
from tests.model.test_outlook import update_at


def cells(**bundles):
    return [Cell(id, (bundle, "default"), True, True, True) for id, bundle in bundles.items()]


def test_the_way_back_keeps_cells_that_were_created_after_recovery():
    update = update_at("save_cells")
    journal_cells(update, cells(a="sys", b="default", c="default"), [])
    for _ in range(2):
        journal_cells(update, cells(d="sys", e="sys", f="default", g="mine"), [], are_recovered=True)
    journal_cells(update, cells(g="mine", h="mine"), [])
    assert {each.bundle: each.count for each in update.journal.cells} == {"sys": 2, "default": 2, "mine": 2}
    assert update.journal.cell_ids == list("abcdefgh")
