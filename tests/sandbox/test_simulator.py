"""The simulator refuses what a real cluster refuses, as seen through the official client."""

import pytest
from yt.wrapper import YtError, YtResponseError

from sauropod.sandbox.delays import Delays
from tests.sandbox.standalone import NEW, PRIMARY_CELL, Standalone, address

SAFE_MODE = "//sys/@config/enable_safe_mode"
READ_ONLY = {"set_read_only": True, "wait_for_snapshot_completion": True}
ARCHIVE = "yt-scheduler-init-job-op-archive"


@pytest.fixture
def cluster():
    with Standalone() as standalone:
        yield standalone.create()


def refused(code):
    return pytest.raises(YtError, check=lambda error: error.contains_code(code))


def ordinary_user(cluster):
    cluster.client().create("user", attributes={"name": "alice"})
    return cluster.client(cluster.client().issue_token("alice"))


def hydra(cluster):
    return cluster.client().get(f"//sys/primary_masters/{address('ms-0')}/orchid/monitoring/hydra")


def test_tokens_and_permissions(cluster):
    with pytest.raises(YtError, match=r"(?i)token"):
        cluster.client("wrong").get("//sys/@cluster_name")
    alice = ordinary_user(cluster)
    alice.set("//tmp/note", {"text": "привет"})
    assert alice.get("//tmp/note/text") == "привет"
    with refused(901):
        alice.set(SAFE_MODE, True)
    with refused(901):
        cluster.execute("build_master_snapshots", alice, **READ_ONLY)
    cluster.client().add_member("alice", "superusers")
    alice.set(SAFE_MODE, True)
    with refused(908):
        cluster.client().add_member("alice", "superusers")


def test_cypress_errors(cluster):
    yt = cluster.client()
    with refused(500):
        yt.create("map_node", "//home/a/b")
    yt.create("map_node", "//home/a/b", recursive=True)
    with refused(501):
        yt.create("map_node", "//home/a")
    with refused(1):
        yt.remove("//home/a")
    with refused(500):
        yt.set("//home/a/@x/y", 1)
    with refused(1):
        yt.set("//sys/tablet_cell_bundles/default/@health", "good")
    yt.link("//home/a", "//tmp/link")
    assert yt.list("//tmp/link") == ["b"]
    yt.remove("//tmp/link")
    yt.remove("//home/a", recursive=True)
    with refused(500):
        yt.remove("//home/a")


def test_no_proxy_no_answer(cluster):
    cluster.stop("hp-0")
    cluster.start("hp-control-0", role="control")
    with pytest.raises(OSError):
        cluster.client().get("//sys/@cluster_name")
    assert cluster.native().get("//sys/@cluster_name") == "minisaurus"


def test_no_masters_no_service(cluster):
    cluster.stop("ms-0")
    with refused(105):
        cluster.client().get("//sys/@cluster_name")


def test_only_the_real_safe_mode_switch_works(cluster):
    yt, alice = cluster.client(), ordinary_user(cluster)
    yt.set("//sys/@enable_safe_mode", True)
    alice.set("//tmp/a", 1)
    assert (cluster.report()["safe_mode"], cluster.report()["downtime_seconds"]) == (False, 0)
    yt.set(SAFE_MODE, True)
    with refused(906):
        alice.set("//tmp/a", 2)
    with refused(906):
        yt.check_permission("root", "read", "/")
    assert alice.get("//tmp/a") == 1 and cluster.report()["safe_mode"]


def test_safe_mode_holds_back_a_new_scheduler_and_so_a_migration(cluster):
    yt, connected = cluster.client(), "//sys/scheduler/orchid/scheduler/service/connected"
    cluster.job(ARCHIVE)
    yt.set(SAFE_MODE, True)
    assert yt.get(connected)
    cluster.stop("sch-0")
    cluster.start("sch-0", image=NEW)
    migration = cluster.begin_job(ARCHIVE, image=NEW)
    assert not yt.get(connected) and not migration.done()
    yt.set(SAFE_MODE, False)
    assert migration.result(20) is None
    assert yt.get(f"//sys/controller_agents/instances/{address('ca-0')}/orchid/controller_agent/service/connected")


def test_read_only_survives_a_restart_and_keeps_new_servers_unready(cluster):
    built = cluster.execute("build_master_snapshots", **READ_ONLY)
    assert cluster.execute("build_master_snapshots", **READ_ONLY) == built
    assert built == [{"cell_id": PRIMARY_CELL, "snapshot_id": hydra(cluster)["last_snapshot_id"]}]
    with refused(611):
        cluster.execute("build_snapshot", cell_id=PRIMARY_CELL, **READ_ONLY)
    cluster.stop("ms-0", "end-0")
    cluster.start("ms-0", "end-0")
    with refused(616):
        cluster.client().set("//tmp/a", 1)
    assert cluster.ready("ms-0") and cluster.ready("hp-0") and not cluster.ready("end-0")
    announced = []
    cluster.simulator.on_change(announced.append)
    cluster.execute("master_exit_read_only")
    assert cluster.ready("end-0") and announced == ["default"]


def test_a_failed_snapshot_needs_an_exit_before_a_rebuild(cluster):
    cluster.configure(failing_snapshots=1)
    for _ in range(2):
        with refused(612):
            cluster.execute("build_master_snapshots", **READ_ONLY)
    assert hydra(cluster)["read_only"] and not hydra(cluster)["last_snapshot_read_only"]
    cluster.execute("master_exit_read_only")
    cluster.execute("build_master_snapshots", **READ_ONLY)
    assert hydra(cluster)["last_snapshot_read_only"]


def test_reads_of_a_read_only_multicell_cluster_must_suppress_syncs():
    with Standalone(secondary=True) as cluster:
        assert len(cluster.create().execute("build_master_snapshots", **READ_ONLY)) == 2
        with refused(616):
            cluster.native().list("//sys/secondary_masters/2")
        read = {"path": "//sys/secondary_masters/2", "suppress_upstream_sync": True}
        read["suppress_transaction_coordinator_sync"] = True
        assert cluster.execute("list", cluster.native(), **read) == {"value": [address("ms-2-0")]}
        with pytest.raises(Exception, match="token authentication failed"):  # a proxy's lookup of the token does not
            cluster.execute("list", **read)


def test_a_lost_reply_is_replayed_for_the_same_mutation_id(cluster):
    create = {"type": "tablet_cell", "mutation_id": "1-2-3-4", "retry": True}
    cluster.configure(faults=[{"effect": "lose_reply", "command": "create"}])
    with pytest.raises(OSError):
        cluster.execute("create", **create)
    cells = cluster.report()["cell_ids"]
    assert cluster.execute("create", **create) == {"object_id": cells[1]}
    assert cluster.report()["cell_ids"] == cells


def test_an_error_is_replayed_too(cluster):
    create = {"type": "map_node", "path": "//home/a/b", "mutation_id": "1-2-3-4", "retry": True}
    for _ in range(2):
        with refused(500):
            cluster.execute("create", **create)
        cluster.client().create("map_node", "//home/a", ignore_existing=True)


def test_the_nth_write_fails_once_and_is_not_applied(cluster):
    yt = cluster.client()
    cluster.configure(faults=[{"effect": "fail", "nth": 2}])
    yt.set("//tmp/a", 1)
    with pytest.raises((YtError, OSError)):
        yt.set("//tmp/a", 2)
    assert yt.get("//tmp/a") == 1
    yt.set("//tmp/a", 3)
    assert (cluster.report()["writes"], cluster.report()["pending_faults"]) == (3, 0)


@pytest.mark.parametrize("obstacle", ["stuck", "data nodes"])
def test_cell_removal_can_be_held_up(cluster, obstacle):
    yt, nodes = cluster.client(), ("dnd-0", "dnd-1", "dnd-2")
    (cell,) = yt.list("//sys/tablet_cells")
    cluster.configure(stuck_cell_removal=obstacle == "stuck")
    if obstacle == "data nodes":
        cluster.stop(*nodes)
    for _ in range(2):
        yt.remove(f"//sys/tablet_cells/{cell}")
    assert yt.get(f"#{cell}/@tablet_cell_life_stage") == "decommissioning_on_master"
    assert yt.get("//sys/tablet_cell_bundles/default/@tablet_cell_count") == 1
    cluster.configure(stuck_cell_removal=False)
    if obstacle == "data nodes":
        cluster.start(*nodes)
    cluster.wait(lambda report: not report["cell_ids"])
    with refused(500):
        yt.remove(f"//sys/tablet_cells/{cell}")


def test_an_empty_bundle_is_good_but_does_not_serve(cluster):
    yt = cluster.client()
    cluster.remove_cells()
    assert yt.get("//sys/tablet_cell_bundles/default/@health") == "good" and not cluster.report()["serving"]
    (action,) = yt.list("//sys/tablet_actions", attributes=["state"])
    assert action.attributes["state"] == "orphaned"
    cluster.add_cells()
    assert yt.list("//sys/tablet_actions") == [] and cluster.report()["serving"]


@pytest.mark.parametrize(
    ("tag_filter", "fits"), [("ssd", True), ("!ssd", False), ("hdd | ssd & !gpu", True), ("(hdd | ssd) & gpu", False)]
)
def test_cells_live_in_areas_on_nodes_that_match(cluster, tag_filter, fits):
    yt = cluster.client()
    cluster.remove_cells()
    cluster.stop("tnd-0")
    cluster.start("tnd-0", tags=["ssd"])
    yt.create("area", attributes={"name": "fast", "cell_bundle": "default", "node_tag_filter": tag_filter})
    cell = yt.create("tablet_cell", attributes={"area": "fast"})
    assert yt.get("//sys/tablet_cell_bundles/default/@areas/fast/cell_count") == 1
    assert (yt.get(f"#{cell}/@health") != "failed") == fits


@pytest.mark.parametrize("source", ["setting", "pod"])
def test_the_bundle_controller_restores_cells_until_it_is_suspended(cluster, source):
    yt = cluster.client()
    if source == "setting":
        cluster.configure(bundle_controller=True)
    else:
        cluster.start("bc-0")
        yt.set("//sys/tablet_cell_bundles/default/@enable_bundle_controller", True)
    (cell,) = yt.list("//sys/tablet_cells")
    yt.remove(f"//sys/tablet_cells/{cell}")
    assert len(cluster.wait(lambda report: cell not in report["cell_ids"])["cell_ids"]) == 1
    yt.set("//sys/@disable_bundle_controller", True)
    cluster.remove_cells()
    assert cluster.report()["disable_bundle_controller"] is True


def test_a_new_cell_is_no_downtime_while_it_starts(cluster):
    cluster.delays = Delays(cell_start=3600)
    cluster.client().create("tablet_cell")
    assert cluster.client().get("//sys/tablet_cell_bundles/default/@health") == "initializing"
    assert cluster.report()["downtime_seconds"] == 0


def test_a_banned_proxy_fails_its_probe(cluster):
    cluster.start("hp-1")
    cluster.client().add_maintenance("http_proxy", address("hp-1"), "ban", "roll")
    assert cluster.execute("discover_proxies", type="http") == {"proxies": [address("hp-0")]}
    assert cluster.ready("hp-0") and not cluster.ready("hp-1") and cluster.report()["serving"]


def test_instance_lists_follow_pods_and_a_pending_restart_stays_online(cluster):
    yt, state = cluster.client(), f"//sys/data_nodes/{address('dnd-0')}/@state"
    yt.add_maintenance("cluster_node", address("dnd-0"), "pending_restart", "roll")
    cluster.stop("dnd-0", "ca-0")
    assert yt.get(state) == "online" and yt.list("//sys/controller_agents/instances") == []
    yt.remove_maintenance("cluster_node", address("dnd-0"), mine=True)
    assert yt.get(state) == "offline"


def test_registration_ends_a_pending_restart(cluster):
    yt, node = cluster.client(), f"//sys/data_nodes/{address('dnd-0')}"
    before = yt.get(f"{node}/@register_time")
    yt.add_maintenance("cluster_node", address("dnd-0"), "pending_restart", "roll")
    cluster.stop("dnd-0")
    cluster.start("dnd-0")
    assert not yt.get(f"{node}/@pending_restart") and yt.get(f"{node}/@register_time") > before


def test_conditions_from_outside(cluster):
    yt = cluster.client()
    cluster.configure(lost_vital_chunks=7, failing_jobs=["op-archive"])
    cluster.configure(unhealthy_bundles=["default"])
    assert yt.get("//sys/lost_vital_chunks/@count") == 7
    assert yt.get("//sys/tablet_cell_bundles/default/@health") == "degraded"
    assert "told to fail" in cluster.job(ARCHIVE)
    with pytest.raises(ValueError, match="lost_vitals"):
        cluster.configure(lost_vitals=1)


def test_a_migration_needs_its_user(cluster):
    cluster.secrets["yt-scheduler-secret"] = {"YT_TOKEN": "archive-token"}
    source = [{"secretRef": {"name": "yt-scheduler-secret"}}]
    assert "no user" in cluster.job(ARCHIVE, envFrom=source)
    cluster.job("yt-scheduler-init-job-user")
    assert cluster.job(ARCHIVE, envFrom=source) is None


def test_a_batch_reports_each_result(cluster):
    batch = cluster.client().create_batch_client()
    name, missing = batch.get("//sys/@cluster_name"), batch.get("//nowhere")
    batch.commit_batch()
    assert name.get_result() == "minisaurus" and YtResponseError(missing.get_error()).is_resolve_error()
