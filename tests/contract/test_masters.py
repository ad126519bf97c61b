"""Safe mode, read-only snapshots and leaders."""

import contextlib
from dataclasses import replace

from sauropod.clients.yt import READ_ONLY
from sauropod.clients.yt import SAFE_MODE as IN_SAFE_MODE
from sauropod.cluster import flags
from sauropod.cluster.health import SAFE_MODE, scheduler_is_away
from sauropod.cluster.hydra import Peer
from sauropod.render.names import cell_id
from tests.contract.target import error_codes, eventually, insist, switched_on

MASTERS = "//sys/primary_masters"


async def peers(yt):
    return [
        Peer(address, "", False, await yt.get(f"{MASTERS}/{address}/orchid/monitoring/hydra", sync=False))
        for address in await yt.list(MASTERS, sync=False)
    ]


async def leader(yt):
    """Its address, once every peer is active."""

    def is_whole(found):
        return all(peer.is_active for peer in found) and [peer.hydra["state"] for peer in found].count("leading") == 1

    return next(peer.address for peer in await eventually(lambda: peers(yt), is_whole) if is_leading(peer))


def is_leading(peer):
    return peer.hydra["state"] == "leading"


async def build_snapshots(yt):
    """By cell id."""
    options = {"set_read_only": True, "wait_for_snapshot_completion": False, "retry": False, "timeout": 60}
    return {each["cell_id"]: each["snapshot_id"] for each in await yt.call("build_master_snapshots", **options)}


async def primary_cell(yt):
    return await yt.get("//sys/@cell_id", sync=False)


async def holds(yt, snapshot_id):
    return all(peer.is_active and peer.read_only_snapshot == snapshot_id for peer in await peers(yt))


@contextlib.asynccontextmanager
async def read_only(yt):
    """Yields the primary cell's snapshot id, once every peer has it."""
    primary = await primary_cell(yt)
    try:
        snapshot_id = (await build_snapshots(yt))[primary]
        await eventually(lambda: holds(yt, snapshot_id))
        yield snapshot_id
    finally:
        await insist(yt.call, "master_exit_read_only", retry=False)
        await insist(yt.set, "//tmp/@contract", True)


async def test_a_cell_id_follows_from_its_tag(yt):
    assert await primary_cell(yt) == cell_id(await yt.get("//sys/@cell_tag"))


async def test_safe_mode_stops_the_writes_of_ordinary_users_only(yt, scratch, new_user):
    user = await new_user()
    await insist(user.set, f"{scratch}/@value", 1)
    async with switched_on(yt):
        await eventually(lambda: error_codes(user.set(f"{scratch}/@value", 1)), lambda codes: IN_SAFE_MODE in codes)
        await yt.set(f"{scratch}/@value", 2)
        assert await user.get(f"{scratch}/@value") == 2
    await insist(user.set, f"{scratch}/@value", 3)


async def test_removing_the_switch_turns_safe_mode_off(yt, scratch, new_user):
    user = await new_user()
    async with switched_on(yt):
        await yt.remove(SAFE_MODE)
        assert not await yt.get(SAFE_MODE, default=None)
        await insist(user.set, f"{scratch}/@value", 1)


async def test_the_attribute_that_upstream_sets_is_not_safe_mode(yt, scratch, new_user):
    user = await new_user()
    async with switched_on(yt, replace(flags.SAFE_MODE, attribute="enable_safe_mode")):
        await insist(user.set, f"{scratch}/@value", 1)
        assert not await yt.get(SAFE_MODE, default=None)


async def test_read_only_refuses_a_write_by_its_code_and_serves_unsynced_reads(yt, scratch):
    """A proxy that kept retrying the write would leave the client with a timeout, and no code."""
    await yt.set(f"{scratch}/@value", 1)
    async with switched_on(yt), read_only(yt):
        assert READ_ONLY in await error_codes(yt.set(f"{scratch}/@value", 2))
        assert await yt.get(f"{scratch}/@value", sync=False) == 1
        assert await yt.list("//sys/tablet_cells", sync=False)


async def test_asking_again_names_the_same_snapshot_and_a_later_update_gets_another(yt):
    primary = await primary_cell(yt)
    async with read_only(yt) as first:
        assert (await build_snapshots(yt))[primary] == first
        assert not any(peer.hydra["building_snapshot"] for peer in await peers(yt))
    await eventually(lambda: peers(yt), lambda found: all(peer.read_only_snapshot != first for peer in found))
    async with read_only(yt) as second:
        assert second > first


async def test_a_token_first_used_under_read_only_can_read_and_leave_it(yt, scratch, new_user):
    operator = await new_user("superusers")
    async with read_only(yt) as snapshot_id:
        assert await holds(operator, snapshot_id)
        await operator.call("master_exit_read_only", retry=False)
        await insist(operator.set, f"{scratch}/@value", 1)


async def test_leaving_read_only_harms_no_writable_cluster(yt, scratch):
    await yt.call("master_exit_read_only", retry=False)
    await insist(yt.set, f"{scratch}/@value", 1)
    assert await yt.get(f"{scratch}/@value") == 1


async def test_read_only_and_safe_mode_survive_a_restart_and_the_scheduler_waits_for_both(target, yt):
    async with switched_on(yt):
        async with read_only(yt):
            await target.restart_masters()
            await leader(yt)
            assert all(peer.hydra["read_only"] for peer in await peers(yt))
            assert READ_ONLY in await error_codes(yt.set("//tmp/@contract", True))
        assert await yt.get(SAFE_MODE) is True
        await eventually(lambda: scheduler_is_away(yt))
    await eventually(lambda: scheduler_is_away(yt), lambda away: not away)


async def test_the_lead_goes_to_the_follower_that_is_named(yt):
    old = await leader(yt)
    heirs = [peer.address for peer in await peers(yt) if peer.address != old and peer.hydra["voting"]]
    assert heirs, "this test needs three masters"
    await yt.call("switch_leader", cell_id=await primary_cell(yt), new_leader_address=heirs[0])
    await eventually(lambda: leader(yt), lambda address: address == heirs[0])
