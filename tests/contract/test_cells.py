"""Removing and recreating tablet cells."""

import secrets
from collections import Counter

import pytest

from sauropod.clients.yt import NOT_FOUND
from sauropod.cluster.flags import BUNDLE_CONTROLLER
from sauropod.cluster.tablet_cells import list_cells
from tests.contract.target import error_codes, eventually, insist, switched_on

CELLS, DEFAULT = "//sys/tablet_cells", ("default", "default")


async def create_cell(yt, place, **params):
    return await yt.create("tablet_cell", attributes={"tablet_cell_bundle": place[0], "area": place[1]}, **params)


async def good_cells(yt):
    return Counter(cell.place for cell in await list_cells(yt) if cell.is_running and cell.is_good and cell.has_host)


async def orphans(yt):
    actions = await yt.list_with("//sys/tablet_actions", ["state"])
    return [id for id, attributes in actions.items() if attributes["state"] == "orphaned"]


async def remove_cells(yt, ids):
    for id in ids:
        await yt.remove(f"{CELLS}/{id}")
    await eventually(lambda: yt.list(CELLS), lambda left: not set(ids) & set(left))


@pytest.fixture
async def table(yt, scratch):
    """Mounted, in the bundle `default`."""
    path = f"{scratch}/table"
    schema = [{"name": "key", "type": "string", "sort_order": "ascending"}, {"name": "value", "type": "string"}]
    await yt.create("table", path, {"dynamic": True, "schema": schema, "tablet_cell_bundle": "default"})
    await yt.call("mount_table", path=path)
    await eventually(lambda: yt.get(f"{path}/@tablet_state"), lambda state: state == "mounted")
    return path


async def test_every_cell_can_be_removed_and_recreated_under_safe_mode_and_tables_come_back(yt, table):
    before = await good_cells(yt)
    async with switched_on(yt), switched_on(yt, BUNDLE_CONTROLLER):
        try:
            await remove_cells(yt, await yt.list(CELLS))
            assert await list_cells(yt) == []
            await eventually(lambda: orphans(yt))
            # Which is why recovery asks the cells, and not their bundle.
            await eventually(lambda: yt.get("//sys/tablet_cell_bundles/default/@health"), lambda it: it == "good")
        finally:
            running = Counter(cell.place for cell in await list_cells(yt) if cell.is_running)
            for place in (before - running).elements():
                await create_cell(yt, place)
        await eventually(lambda: good_cells(yt), lambda now: now == before)
        await eventually(lambda: orphans(yt), lambda left: not left)
        await eventually(lambda: yt.get(f"{table}/@tablet_state"), lambda state: state == "mounted")


async def test_removal_shows_at_once_and_is_safe_to_repeat(yt):
    before = await good_cells(yt)
    id = await create_cell(yt, DEFAULT)
    await eventually(lambda: good_cells(yt), lambda now: now - before == {DEFAULT: 1})
    await yt.remove(f"{CELLS}/{id}", missing_ok=False)
    assert id not in [cell.id for cell in await list_cells(yt) if cell.is_running]
    await remove_cells(yt, [id])
    assert NOT_FOUND in await error_codes(yt.remove(f"{CELLS}/{id}", missing_ok=False))


async def test_a_repeated_mutation_id_makes_no_second_cell(yt):
    before, key = set(await yt.list(CELLS)), secrets.token_hex(8)
    first, again, other = [await create_cell(yt, DEFAULT, mutation_key=each) for each in (key, key, f"{key}/2")]
    made = set(await yt.list(CELLS)) - before
    await remove_cells(yt, made)
    assert first == again != other and made == {first, other}


async def test_an_area_outlives_its_cells_and_takes_new_ones(yt):
    name, bundle_id = f"contract-{secrets.token_hex(4)}", await yt.get("//sys/tablet_cell_bundles/default/@id")
    area = await yt.create("area", attributes={"name": name, "cell_bundle_id": bundle_id})
    for _ in range(2):
        id = await create_cell(yt, ("default", name))
        await eventually(lambda: good_cells(yt), lambda now: now["default", name] == 1)
        await remove_cells(yt, [id])
    await insist(yt.remove, f"//sys/areas/{area}")
