"""Health checks and maintenance requests."""

import pytest

from sauropod.cluster import health
from sauropod.cluster.cypress.setup import prepare_real_chunk_locations
from sauropod.cluster.maintenance import COMMENT, Purpose, ServerGroup
from sauropod.cluster.tablet_cells import list_cells
from sauropod.model.components import KINDS
from tests.contract.target import eventually, insist

CHECKED = (
    "DataNode",
    "Scheduler",
    "Discovery",
    "MasterCache",
    "ControllerAgent",
    "QueryTracker",
    "QueueAgent",
    "YqlAgent",
)
DRAINS = [
    ("ExecNode", Purpose.RESTART, "disable_scheduler_jobs", "resource_usage/user_slots"),
    ("TabletNode", Purpose.RESTART, "disable_tablet_cells", "tablet_slots"),
    ("DataNode", Purpose.RESTART, "pending_restart", "state"),
    ("DataNode", Purpose.REMOVE, "decommissioned", "chunk_replica_count"),
    ("RpcProxy", Purpose.RESTART, "banned", "maintenance_requests"),
    ("HttpProxy", Purpose.RESTART, "banned", "maintenance_requests"),
]
"""Each with the flag that the request raises, and the attribute that tells how the drain stands."""


@pytest.mark.parametrize("type", CHECKED)
async def test_a_healthy_component_passes_its_check(yt, type):
    await eventually(lambda: health.pre_check(type, 1)(yt), lambda problem: problem is None)


async def test_every_bundle_reports_its_health(yt):
    def are_good(bundles):
        return "default" in bundles and all(each["health"] == "good" for each in bundles.values())

    await eventually(lambda: yt.list_with("//sys/tablet_cell_bundles", ["health"]), are_good)


async def test_data_nodes_have_real_chunk_locations(yt):
    assert await prepare_real_chunk_locations(yt) is None


@pytest.mark.parametrize(("type", "purpose", "flag", "load"), DRAINS, ids=[f"{each[0]}-{each[2]}" for each in DRAINS])
async def test_a_request_drains_a_server_until_it_is_lifted(yt, type, purpose, flag, load):
    fleet = ServerGroup(yt, type)
    servers = await fleet.servers()
    needed = {"HttpProxy": 2, "TabletNode": 2}.get(type, 1)
    assert len(servers) >= needed, f"this test needs {needed} of {type}"
    server = max(servers, key=lambda each: each.cells)
    path = f"{KINDS[type].instances_path}/{server.address}"
    assert await yt.exists(f"{path}/@{load}"), "without it, the server would look drained at once"
    try:
        await eventually(lambda: fleet.drain(type, [server], purpose), lambda blocker: blocker is None)
        assert await insist(yt.get, f"{path}/@{flag}") is True
        (drained,) = [each for each in await insist(fleet.servers) if each.address == server.address]
        assert ([*drained.requests.values()], drained.cells) == ([purpose.value[type]], 0)
        await eventually(lambda: list_cells(yt), lambda cells: all(cell.is_good for cell in cells))
    finally:
        await insist(fleet.lift, [server])
    assert await insist(yt.get, f"{path}/@{flag}") is False


async def test_each_call_adds_a_request_and_lifting_ours_leaves_those_of_others(yt):
    fleet = ServerGroup(yt, "ExecNode")
    server, *_ = await fleet.servers()
    where, path = {"component": "cluster_node", "address": server.address}, f"//sys/exec_nodes/{server.address}"

    async def comments():
        return sorted(each["comment"] for each in (await yt.get(f"{path}/@maintenance_requests")).values())

    try:
        for comment in (COMMENT, COMMENT, "Someone else's"):
            await yt.call("add_maintenance", **where, type="disable_scheduler_jobs", comment=comment)
        assert await comments() == [COMMENT, COMMENT, "Someone else's"]
        ours = [id for each in await fleet.servers([server.pod]) for id in each.requests]
        for _ in range(2):
            await yt.call("remove_maintenance", **where, ids=ours)
        assert await comments() == ["Someone else's"] and await yt.get(f"{path}/@disable_scheduler_jobs") is True
    finally:
        await yt.call("remove_maintenance", **where, type="disable_scheduler_jobs", mine=True)


@pytest.mark.parametrize("type", ["DataNode", "ExecNode", "TabletNode", "HttpProxy", "RpcProxy"])
async def test_a_server_names_its_pod(yt, type):
    servers = await yt.list_with(KINDS[type].instances_path, ["annotations"])
    assert servers and all(each["annotations"]["k8s_pod_name"] for each in servers.values())
