"""Cypress patches and the components' set-up, against the simulator."""

import pytest

from sauropod.clients.yt import YtFailure
from sauropod.cluster.cypress.access import allow
from sauropod.cluster.cypress.patches import apply_patch_set, apply_patches
from sauropod.cluster.cypress.setup import SETUPS, prepare_log_delivery, prepare_real_chunk_locations, setup_for
from sauropod.render import yson
from sauropod.render.config import cluster_connection
from sauropod.render.patches import CONNECTION, PATCH_FILE, patch_config_map
from tests.activities.simulated import serving
from tests.render.job_specs import AWKWARD, data_nodes, delivered, inputs, masters, server

BUNDLES = "//sys/tablet_cell_bundles"
BOOTSTRAP = {
    "tabletCellBundles": {
        "default": {"tabletCellCount": 3, "snapshotMedium": AWKWARD},
        "sys": {"changelogMedium": "ssd", "nodeTagFilter": "!cold"},
    }
}


@pytest.fixture
async def cluster():
    async with serving(inputs()) as cluster:
        yield cluster


async def writes_of(cluster, action):
    before = cluster.report()["writes"]
    await action
    return cluster.report()["writes"] - before


async def test_built_in_patches_mend_the_connection_and_publish_it(cluster):
    yt, config_map = cluster.client(), patch_config_map(cluster.inputs)
    await yt.set(f"{CONNECTION}/primary_master/addresses", ["gone:9010"])
    await yt.set(f"{CONNECTION}/bus_client", {"encryption_mode": "required"})

    await apply_patches(yt, config_map)

    connection = await yt.get(CONNECTION)
    assert connection["primary_master"] == cluster_connection(cluster.inputs)["primary_master"]
    assert "bus_client" not in connection
    assert connection["yql_agent"]["stages"]["production"]["channel"]["addresses"][0].startswith("yqla-0")
    assert await yt.get("//sys/clusters/rex") == connection
    assert await writes_of(cluster, apply_patches(yt, config_map)) == 0


async def test_another_cells_addresses_are_never_overwritten(cluster):
    other = patch_config_map(inputs(primaryMasters=masters(9)))
    before = cluster.report()["writes"]
    with pytest.raises(YtFailure, match="primary_master/cell_id does not have the value") as caught:
        await apply_patches(cluster.client(), other)
    assert not caught.value.retryable and cluster.report()["writes"] == before


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ('{op=add; path="/a/b/c"; value=2u}', {"a": {"b": {"c": yson.Unsigned(2)}}}),
        ('{op=replace; path="/n"; value=%true}', {"n": True}),
        ('{op=add; path="/a"; value={x=1}}; {op=copy; from="/a/x"; path="/a/y"}', {"a": {"x": 1, "y": 1}}),
        ('{op=add; path="/a"; value={x=1; y=2}}; {op=remove; path="/a/y"}', {"a": {"x": 1}}),
        ('{op=remove; path="/n"}; {op=add; path="/n"; value=5}', {"n": 5}),
        ('{op=remove; path="/n"}; {op=remove; path="/never/there"}', {"n": None}),
        ('{op=move; from="/n"; path="/m"}', {"n": None, "m": 1}),
        ('{op=copy; from="//sys/@cluster_name"; path="/a"}; {op=test; path="/a"; value=rex}', {"a": "rex"}),
        ('{op=add; path="/l/end"; value=b}; {op=add; path="/l/end"; value=c}', {"l": ["a", "b", "c"]}),
        ('{op=add; path="/k/end"; value=b}', {"k": ["b"]}),
    ],
)
async def test_a_users_patch_applies_once_and_then_writes_nothing(cluster, operations, expected):
    yt, start = cluster.client(), {"n": 1, "l": ["a"]}
    await yt.set("//tmp/@v", start)
    config_map = patch_config_map(inputs({PATCH_FILE: f'{{"//tmp/@v"=[{operations}]}}'}))
    wanted = {key: value for key, value in (start | expected).items() if value is not None}

    await apply_patches(yt, config_map)

    assert yson.dumps(await yt.get("//tmp/@v"), sort_keys=True) == yson.dumps(wanted, sort_keys=True)
    assert await writes_of(cluster, apply_patches(yt, config_map)) == 0


async def test_a_patch_creates_the_node_that_bears_its_attribute(cluster):
    yt = cluster.client()
    await apply_patch_set(yt, {"//tmp/a/b": [{"op": "add", "path": "/@c/d", "value": AWKWARD}]})
    assert await yt.get("//tmp/a/b/@c") == {"d": AWKWARD}


@pytest.mark.parametrize(
    "operation", [{"op": "add", "path": "/l/5/x", "value": 1}, {"op": "copy", "path": "/l", "from": "/absent"}]
)
async def test_a_patch_that_does_not_fit_fails_and_destroys_nothing(cluster, operation):
    yt = cluster.client()
    await yt.set("//tmp/@v", {"l": ["a"]})
    with pytest.raises(YtFailure):
        await apply_patch_set(yt, {"//tmp/@v": [operation]})
    assert await yt.get("//tmp/@v") == {"l": ["a"]}


@pytest.mark.parametrize(("nodes", "replicas"), [(2, 1), (3, None)])
async def test_bundles_follow_bootstrap_and_the_number_of_data_nodes(nodes, replicas):
    given = inputs(bootstrap=BOOTSTRAP, dataNodes=data_nodes(instanceCount=nodes))
    async with serving(given) as cluster:
        yt = cluster.client()
        before = await yt.get(f"{BUNDLES}/default/@options")
        await SETUPS["TabletNode"].run(yt, given, None)

        bundles = await yt.list_with(BUNDLES, ["options", "tablet_cell_count", "node_tag_filter"])
        default, system = bundles["default"], bundles["sys"]
        assert (default["tablet_cell_count"], system["tablet_cell_count"]) == (3, 1)
        assert default["options"].keys() >= before.keys()
        assert default["options"]["snapshot_primary_medium"] == AWKWARD
        assert default["options"].get("changelog_write_quorum") == (replicas or before.get("changelog_write_quorum"))
        assert system["options"].items() >= {"changelog_account": "sys", "changelog_primary_medium": "ssd"}.items()
        assert system["node_tag_filter"] == "!cold"
        assert await writes_of(cluster, SETUPS["TabletNode"].run(yt, given, None)) == 0


async def test_lost_replies_make_no_extra_cell():
    given = inputs(bootstrap=BOOTSTRAP)
    async with serving(given) as cluster:
        cluster.configure(faults=[{"command": "create", "effect": "lose_reply"}] * 5)
        for _ in range(5):
            with pytest.raises(YtFailure):
                await SETUPS["TabletNode"].run(cluster.client(), given, None)
        await SETUPS["TabletNode"].run(cluster.client(), given, None)
        assert len(await cluster.client().list("//sys/tablet_cells")) == 4


@pytest.mark.parametrize(
    ("kind", "field", "user", "root", "addresses"),
    [
        ("QueryTracker", "queryTrackers", "query_tracker", "//sys/query_tracker", "channel/addresses"),
        ("QueueAgent", "queueAgents", "queue_agent", "//sys/queue_agents", "addresses"),
    ],
)
async def test_a_service_gets_its_user_and_addresses_and_keeps_an_administrators_edits(
    cluster, kind, field, user, root, addresses
):
    await SETUPS[kind].run(cluster.client(), cluster.inputs, "its-token")
    yt = cluster.client("its-token")
    assert "superusers" in await yt.get(f"//sys/users/{user}/@member_of")
    assert "rex" in str(await yt.get(f"{root}/config"))
    await yt.set(f"{root}/config/edited", True)
    await yt.set(f"{CONNECTION}/{user}/stages/testing", {"addresses": ["elsewhere:9030"]})

    await SETUPS[kind].run(cluster.client(), inputs(**{field: server(instanceCount=2)}), "its-token")

    assert await yt.get(f"{root}/config/edited") is True
    assert len(await yt.get(f"//sys/clusters/rex/{user}/stages/production/{addresses}")) == 2
    assert await yt.exists(f"//sys/clusters/rex/{user}/stages/testing")


async def test_the_query_tracker_gets_its_access_control_objects(cluster):
    yt, home = cluster.client(), "//sys/access_control_object_namespaces/queries"
    await SETUPS["QueryTracker"].run(yt, cluster.inputs, "its-token")
    assert sorted(await yt.list(home)) == ["everyone", "everyone-share", "everyone-use", "nobody"]
    assert await yt.get(f"{home}/everyone-use/principal/@acl") == [allow("everyone", "use")]


async def test_log_delivery_is_prepared_once_and_follows_a_new_directory():
    def delivering(directory):
        schedulers = server("Logs", structuredLoggers=delivered("access"))
        return inputs(timbertruck={"image": "sidecars:1", "directoryPath": directory}, schedulers=schedulers)

    first, second = delivering("//home/logs"), delivering("//home/журналы и $(logs)")
    async with serving(first) as cluster:
        yt = cluster.client()
        await SETUPS["TabletNode"].run(yt, first, None)
        await cluster.until(lambda report: report["tablet_cells"]["sys"])
        await yt.create("map_node", "//home/logs", {"acl": [allow("admins", "read")]})
        for given in (first, first, second):
            await SETUPS["Timbertruck"].run(yt, first, "its-token")
            await prepare_log_delivery(yt, given)

        assert [each["subjects"] for each in await yt.get("//home/logs/@acl")] == [["admins"], ["robot-timbertruck"]]
        assert str(await yt.get("//sys/accounts/sys/@acl")).count("robot-timbertruck") == 1
        for given in (first, second):
            directory = given.spec.timbertruck.directory_path
            tables = await yt.list_with(f"{directory}/scheduler-access", ["tablet_state", "id"])
            assert [tables[name]["tablet_state"] for name in ("queue", "producer")] == ["mounted"] * 2
            origin = await yt.get(f"{directory}/export/scheduler-access/@queue_static_export_destination")
            assert origin == {"originating_queue_id": tables["queue"]["id"]}
            await cluster.client("its-token").set(f"{directory}/@writable", True)
        assert await writes_of(cluster, prepare_log_delivery(yt, inputs())) == 0


def test_only_components_that_need_a_set_up_have_one():
    two_groups = inputs(tabletNodes=[server(name="fast"), server()])
    assert setup_for(two_groups, "TabletNode", "fast") is SETUPS["TabletNode"]
    assert setup_for(two_groups, "TabletNode", "") is None
    assert setup_for(inputs(), "TabletNode") is SETUPS["TabletNode"]
    assert setup_for(inputs(), "DataNode") is None
    assert setup_for(inputs(tabletNodes=None), "Timbertruck") is None
    assert setup_for(inputs(queryTrackers=server(instanceCount=0)), "QueryTracker") is None


async def test_real_chunk_locations_are_switched_on_where_the_switch_exists(cluster):
    yt, switch = cluster.client(), "//sys/@config/node_tracker/enable_real_chunk_locations"
    assert await prepare_real_chunk_locations(yt) is None
    assert not await yt.exists(switch)

    (node,) = await yt.list("//sys/data_nodes")
    await yt.set(switch, False)
    await yt.set(f"//sys/data_nodes/{node}/@use_imaginary_chunk_locations", True)
    assert node in await prepare_real_chunk_locations(yt)
    assert await yt.get(switch) is True

    await yt.set(f"//sys/data_nodes/{node}/@use_imaginary_chunk_locations", False)
    assert await prepare_real_chunk_locations(yt) is None
