"""Masters validate the whole cluster connection at every write, so each entry must be written complete."""

import pytest

from sauropod.clients.yt import YtFailure
from sauropod.cluster.cypress.patches import apply_patch_set
from sauropod.cluster.cypress.setup import SETUPS
from sauropod.render.patches import CONNECTION, replace
from tests.activities.simulated import serving
from tests.activities.test_job_scripts import Pods
from tests.render.job_specs import inputs

CHANNEL = {"addresses": ["host:9019"]}


@pytest.fixture
async def cluster():
    async with serving(inputs()) as cluster:
        yield cluster


async def test_an_incomplete_entry_is_refused_and_changes_nothing(cluster):
    yt = cluster.client()
    before = await yt.get(CONNECTION)
    for path, value in {
        "queue_agent": {"stages": {"production": {}}},
        "query_tracker": {"stages": {"production": {"channel": {}}}},
        "yql_agent": {"stages": {"production": {}}},
        "primary_master": CHANNEL,
        "primary_master/endpoints": {"endpoint_set_id": "masters"},
    }.items():
        with pytest.raises(YtFailure, match="Error reading parameter"):
            await yt.set(f"{CONNECTION}/{path}", value)
    with pytest.raises(YtFailure, match="Exactly one"):
        await yt.remove(f"{CONNECTION}/primary_master/addresses")
    assert await yt.get(CONNECTION) == before


@pytest.mark.parametrize(
    ("kind", "entry", "address"),
    [("QueryTracker", "query_tracker", "channel/addresses/0"), ("QueueAgent", "queue_agent", "addresses/0")],
)
async def test_a_service_enters_a_new_cluster(cluster, kind, entry, address):
    await SETUPS[kind].run(cluster.client(), cluster.inputs, "its-token")
    assert await cluster.root.exists(f"//sys/clusters/rex/{entry}/stages/production/{address}")


async def test_a_patch_writes_the_missing_parents_along_with_its_value(cluster):
    patch = {CONNECTION: [replace("/yql_agent/stages/production/channel/addresses", CHANNEL["addresses"])]}
    await apply_patch_set(cluster.client(), patch)
    assert await cluster.root.get(f"{CONNECTION}/yql_agent") == {"stages": {"production": {"channel": CHANNEL}}}


async def test_the_yql_script_adds_its_stage_beside_an_administrators(cluster, tmp_path):
    await cluster.root.set(f"{CONNECTION}/yql_agent", {"stages": {"testing": {"channel": CHANNEL}}})
    await Pods(cluster, tmp_path).run("yqla", "yql-environment")
    own = {"disable_balancing_on_single_address": False, "addresses": ["yqla-0.yql-agents.yt.svc.cluster.local:9019"]}
    stages = await cluster.root.get("//sys/clusters/rex/yql_agent/stages")
    assert stages == {"testing": {"channel": CHANNEL}, "production": {"channel": own}}
    assert await cluster.root.get("//sys/yql_agent/config") == {}
