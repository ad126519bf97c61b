"""Each violation provoked by hand, beside the careful procedure that records none."""

import pytest

from sauropod.sandbox.delays import Delays
from tests.sandbox.standalone import NEW, OLD, PATCH, PRIMARY_CELL, USUAL_PODS, Standalone, address

ARCHIVE = "yt-scheduler-init-job-op-archive"


@pytest.fixture
def cluster():
    with Standalone(masters=3) as standalone:
        yield standalone.create()


def violations(cluster):
    return cluster.report()["violations"]


def only_violation(cluster):
    (violation,) = violations(cluster)
    return violation


def replace_masters(cluster, image):
    cluster.stop(*cluster.masters)
    return cluster.start(*cluster.masters, image=image)


def test_reign_change_without_a_snapshot(cluster):
    assert "Cannot load" in replace_masters(cluster, NEW)
    assert "without a read-only snapshot" in only_violation(cluster)


@pytest.mark.parametrize("spoiler", ["writable snapshot", "failed snapshot", "left read-only again"])
def test_only_a_current_read_only_snapshot_counts(cluster, spoiler):
    if spoiler == "writable snapshot":
        cluster.execute("build_master_snapshots", set_read_only=False, wait_for_snapshot_completion=True)
    elif spoiler == "failed snapshot":
        cluster.configure(failing_snapshots=1)
        assert "612" in cluster.master_job("WaitingForSnapshots")
    else:
        cluster.master_job("WaitingForSnapshots")
        cluster.master_job("WaitingForMasterExitReadOnly")
    replace_masters(cluster, NEW)
    assert "without a read-only snapshot" in only_violation(cluster)


def test_mixed_reigns(cluster):
    cluster.master_job("WaitingForSnapshots")
    cluster.stop("ms-2")
    cluster.start("ms-2", image=NEW)
    assert "mixed reigns" in only_violation(cluster)


def test_downgrade_is_harmless_until_read_only_is_left(cluster):
    cluster.master_job("WaitingForSnapshots")
    for image in (NEW, OLD, NEW):
        assert replace_masters(cluster, image) is None
    assert violations(cluster) == []
    cluster.master_job("WaitingForMasterExitReadOnly")
    cluster.master_job("WaitingForSnapshots")
    assert replace_masters(cluster, OLD)
    assert "downgraded" in only_violation(cluster)


def test_a_whole_cell_restarts_within_a_reign_without_a_snapshot(cluster):
    assert replace_masters(cluster, PATCH) is None
    report = cluster.report()
    assert report["serving"] and report["violations"] == [] and report["downtime_seconds"] > 0


def test_quorum_lost_in_a_roll(cluster):
    cluster.stop("ms-1", "ms-2")
    assert cluster.report()["obstacle"] == "no master leader"
    cluster.start("ms-1", "ms-2", image=PATCH)
    assert "lost its quorum" in only_violation(cluster)


def test_a_careful_master_roll_costs_one_leader_change(cluster):
    for follower in ("ms-2", "ms-1"):
        cluster.stop(follower)
        cluster.start(follower, image=PATCH)
    assert cluster.report()["downtime_seconds"] == 0
    cluster.execute("switch_leader", cell_id=PRIMARY_CELL, new_leader_address=address("ms-2"))
    cluster.wait(lambda report: report["masters"][0]["leader"] == address("ms-2"))
    cluster.stop("ms-0")
    cluster.start("ms-0", image=PATCH)
    report = cluster.report()
    assert [outage["cause"] for outage in report["downtime_intervals"]] == ["no master leader"]
    assert report["downtime_seconds"] > 0.99 and report["violations"] == []


def test_tablet_node_stopped_under_a_live_cell(cluster):
    cluster.stop("tnd-0")
    assert "under live cell" in only_violation(cluster)
    assert cluster.report()["tablet_cells"] == {"default": 0}


def test_a_drained_tablet_node_may_stop(cluster):
    cluster.start("tnd-1")
    yt = cluster.client()
    yt.add_maintenance("cluster_node", address("tnd-0"), "disable_tablet_cells", "roll")
    assert not any("cell_id" in slot for slot in yt.get(f"//sys/tablet_nodes/{address('tnd-0')}/@tablet_slots"))
    cluster.stop("tnd-0")
    report = cluster.wait(lambda report: report["serving"])
    assert yt.get(f"#{report['cell_ids'][0]}/@peers") == [{"address": address("tnd-1"), "state": "leading"}]
    assert report["violations"] == [] and len(report["downtime_intervals"]) == 1


def test_forced_cell_removal(cluster):
    cluster.client().remove(f"//sys/tablet_cells/{cluster.report()['cell_ids'][0]}", force=True)
    assert "by force" in only_violation(cluster)


def test_overlapping_migrations(cluster):
    cluster.delays = Delays(migration=3600)
    jobs = [cluster.begin_job(ARCHIVE), cluster.begin_job("yt-query-tracker-init-job-qt-state")]
    assert violations(cluster) == []
    jobs.append(cluster.begin_job(ARCHIVE))
    assert "overlapping migrations" in only_violation(cluster)
    for job in jobs:
        job.cancel()


def test_data_nodes_down_across_racks(cluster):
    cluster.stop("dnd-0", "dnd-1")
    assert cluster.client().get("//sys/quorum_missing_chunks/@count") == 0  # the counters lag
    cluster.start("dnd-0", "dnd-1")
    assert "replicas" in only_violation(cluster)


def test_data_nodes_restart_a_rack_at_a_time():
    racks = {rack: [f"dnd-{rack}-0", f"dnd-{rack}-1"] for rack in "abc"}
    with Standalone() as cluster:
        cluster.create(["hp-0", "tnd-0"], cells=0)
        for rack, nodes in racks.items():
            cluster.start(*nodes, rack=rack)
        cluster.add_cells()
        for rack, nodes in racks.items():
            cluster.stop(*nodes)
            cluster.start(*nodes, rack=rack)
        assert (violations(cluster), cluster.report()["downtime_seconds"]) == ([], 0)
        assert cluster.client().get(f"//sys/data_nodes/{address('dnd-b-1')}/@rack") == "b"


def test_a_bulk_restart_of_data_nodes_is_downtime_only(cluster):
    cluster.stop("dnd-0", "dnd-1", "dnd-2")
    assert not cluster.report()["serving"]
    cluster.start("dnd-0", "dnd-1", "dnd-2")
    assert cluster.wait(lambda report: report["serving"])["violations"] == []


def test_exec_node_stopped_with_running_jobs(cluster):
    cluster.stop("end-0")
    cluster.start("end-0")
    assert violations(cluster) == []
    cluster.configure(exec_jobs={"end-0": 3600})
    assert cluster.client().get(f"//sys/exec_nodes/{address('end-0')}/@resource_usage/user_slots") == 1
    cluster.stop("end-0")
    assert "running jobs" in only_violation(cluster)


def test_safe_mode_fails_a_running_operation(cluster):
    cluster.configure(running_operations=True)
    assert (cluster.report()["operations"], violations(cluster)) == ("running", [])
    cluster.client().set("//sys/@config/enable_safe_mode", True)
    cluster.client().set("//sys/@config/enable_safe_mode", False)
    assert cluster.report()["operations"] == "failed" and "under safe mode" in only_violation(cluster)


def test_an_operation_outlasts_safe_mode_while_its_controller_agent_is_stopped(cluster):
    cluster.configure(running_operations=True)
    cluster.stop("ca-0")
    cluster.client().set("//sys/@config/enable_safe_mode", True)
    assert cluster.report()["operations"] == "waiting"
    cluster.client().set("//sys/@config/enable_safe_mode", False)
    cluster.start("ca-0")
    assert cluster.wait(lambda report: report["operations"] == "running")["violations"] == []


@pytest.mark.parametrize(("kind", "pod"), [("http_proxy", "hp-1"), ("rpc_proxy", "rp-0")])
def test_a_banned_proxy_stopped_while_still_in_discovery(cluster, kind, pod):
    cluster.start(pod)
    cluster.client().add_maintenance(kind, address(pod), "ban", "roll")
    cluster.stop(pod)
    assert violations(cluster) == []
    cluster.delays = Delays(ban=3600)
    cluster.start(pod)
    cluster.stop(pod)
    assert f"proxy {pod} stopped before its ban" in only_violation(cluster)


@pytest.mark.parametrize("route", ["attribute", "all", "type"])
def test_someone_elses_maintenance_request_erased(cluster, route):
    node, yt = address("end-0"), cluster.client()
    cluster.native().add_maintenance("cluster_node", node, "disable_scheduler_jobs", "bad disk")
    yt.add_maintenance("cluster_node", node, "disable_scheduler_jobs", "roll")
    assert yt.remove_maintenance("cluster_node", node, mine=True) == {node: {"disable_scheduler_jobs": 1}}
    assert yt.get(f"//sys/cluster_nodes/{node}/@disable_scheduler_jobs") and violations(cluster) == []
    if route == "attribute":
        yt.set(f"//sys/exec_nodes/{node}/@disable_scheduler_jobs", False)
    else:
        filters = {"all": True} if route == "all" else {"type": "disable_scheduler_jobs"}
        yt.remove_maintenance("cluster_node", node, **filters)
    assert "erased" in only_violation(cluster)


def test_a_full_update_records_one_outage_and_no_violation(cluster):
    cluster.job(ARCHIVE)
    cluster.client().set("//sys/@config/enable_safe_mode", True)
    cluster.remove_cells()
    cluster.master_job("WaitingForSnapshots")
    cluster.stop(*USUAL_PODS)
    replace_masters(cluster, NEW)
    cluster.master_job("WaitingForMasterExitReadOnly")
    cluster.start(*USUAL_PODS, image=NEW)
    cluster.add_cells()
    cluster.client().set("//sys/@config/enable_safe_mode", False)
    assert cluster.job(ARCHIVE, image=NEW) is None
    report = cluster.report()
    (outage,) = report["downtime_intervals"]
    assert report["violations"] == [] and outage["cause"] == "safe mode" and outage["end"]
    assert cluster.report()["downtime_seconds"] == report["downtime_seconds"] > 0


def test_deleting_a_cluster_is_harmless_but_bouncing_it_is_not(cluster):
    cluster.stop(*USUAL_PODS, *cluster.masters)
    assert violations(cluster) == []
    cluster.start(*cluster.masters)
    assert "under live cell" in only_violation(cluster)
