"""What real YTsaurus servers, and real Kubernetes nodes, do to an update that is careless of them."""

from tests.harness import specs

REFRESH_DELAY = "//sys/@config/chunk_manager/chunk_refresh_delay"
UI = {"instanceCount": 1, "image": "ghcr.io/ytsaurus/ui:stable", "serviceType": "ClusterIP"}


def three_masters(**fields):
    return specs.rolling()["primaryMasters"] | fields


def rolling(type):
    return [{"component": {"type": type}, "strategy": {"rollingUpdate": {}}}]


def events(cluster):
    return [event for _, event in cluster.report()["timeline"]]


def outcome(cluster):
    return cluster.wait_for(lambda: cluster.record()["status"].get("outcome"), "the update to end")


def test_masters_that_are_ready_but_never_load_their_state_are_taken_back(cluster, running):
    running(deadlines="create_masters=5s")
    cluster.configure(isolated_images=[specs.NEW])
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("have yet to load their state")
    assert "pointOfNoReturn" not in cluster.record()["status"]["journal"]
    assert outcome(cluster) == "RolledBack"
    cluster.assert_serves(specs.OLD, cluster.first_cells)


def test_no_running_operation_fails_under_safe_mode_whichever_way_the_update_goes(cluster, running):
    running(specs.small(**specs.compute(), updatePlan=[{"component": {"type": "Master"}}]))
    cluster.configure(running_operations=True, failing_snapshots=1000)
    cluster.edit(primaryMasters={"image": specs.NEW}, schedulers={"image": specs.PATCHED})
    cluster.wait_for_step("build_snapshots")
    assert cluster.report()["violations"] == []
    cluster.ask(cancel=True)
    assert outcome(cluster) == "Cancelled"
    cluster.wait_for(lambda: cluster.report()["operations"] == "running")

    cluster.configure(failing_snapshots=0)
    cluster.command("retry")
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome") == "Succeeded")
    cluster.wait_for(lambda: cluster.report()["operations"] == "running")
    assert cluster.report()["violations"] == []
    assert cluster.images("scheduler") == {specs.OLD}  # updatePlan still blocks their own change
    assert "migrate_archive" not in cluster.steps()


def test_an_offline_data_node_is_not_taken_for_drained(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(4, image=specs.RETAGGED)]))
    cluster.yt("set", 3000, path=REFRESH_DELAY)
    cluster.configure(isolated_images=[specs.RETAGGED])
    cluster.api.delete("pods", "dnd-3")
    cluster.wait_for(lambda: events(cluster).count("pod dnd-3 started") == 2)
    cluster.configure(underreplicated_chunks=5)
    cluster.edit(dataNodes=[specs.data_nodes(3, image=specs.RETAGGED)])
    cluster.wait_for_blocker("dnd-3 is offline")
    cluster.wait_for_blocker("underreplicated_chunks")
    assert len(cluster.pods("data-node")) == 4
    cluster.configure(underreplicated_chunks=0)
    cluster.wait_for_state("Running")
    assert len(cluster.pods("data-node")) == 3


def test_a_data_node_that_comes_back_empty_holds_the_roll_until_its_chunks_are_whole(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(3)], updatePlan=rolling("DataNode")))
    cluster.yt("set", 3000, path=REFRESH_DELAY)
    cluster.configure(isolated_images=[specs.PATCHED])
    cluster.edit(dataNodes=[specs.data_nodes(3, image=specs.PATCHED)])
    cluster.wait_for_blocker("has not registered")
    cluster.configure(isolated_images=[], emptied_data_nodes=["dnd-2"])
    assert "underreplicated_chunks" in cluster.wait_for_blocker("_chunks/@count")
    assert "pod dnd-1 stopped" not in events(cluster)
    cluster.configure(emptied_data_nodes=[])
    cluster.wait_for_state("Running")
    assert cluster.report()["violations"] == []


def test_a_follower_without_its_snapshot_ends_the_outage_and_holds_the_next(cluster, running):
    running(specs.small(primaryMasters=three_masters()), deadlines="failure=2s")
    leader = cluster.report()["masters"][0]["leader"].partition(".")[0]
    follower = min({"ms-0", "ms-1"} - {leader})
    cluster.configure(snapshotless_masters=[follower])
    cluster.edit(coreImage=specs.NEW)
    assert outcome(cluster) == "RolledBack"
    assert f"{follower} has not built snapshot" in cluster.record()["status"]["message"]
    cluster.assert_serves(specs.OLD, cluster.first_cells)

    downtime = cluster.report()["downtime_seconds"]
    cluster.command("retry")
    assert follower in cluster.wait_for_blocker("MasterSnapshotsCheck")
    assert cluster.report()["downtime_seconds"] == downtime


def test_a_master_that_the_health_check_spares_is_spared_by_the_snapshots(cluster, running):
    running(specs.small(primaryMasters=three_masters()))
    cluster.api.patch("persistentvolumeclaims", "data-ms-2", {"metadata": {"finalizers": ["example.com/hold"]}})
    cluster.api.delete("persistentvolumeclaims", "data-ms-2")
    cluster.api.delete("pods", "ms-2")
    cluster.wait_for_blocker("ms has 2 of 3")
    cluster.edit(coreImage=specs.NEW, primaryMasters={"minReadyInstanceCount": 2})
    assert outcome(cluster) == "Succeeded"
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_secondary_cells_are_updated_although_no_token_works_under_read_only(cluster, running):
    cells = {
        "primaryMasters": specs.masters(roles=["cypress_node_host", "transaction_coordinator", "chunk_host"]),
        "secondaryMasters": [specs.masters(cellTag=2)],
    }
    running(specs.small(**cells), annotations={"sauropod.dev/hold-after-snapshots": "true"})
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for(lambda: cluster.record()["status"].get("phase") == "Paused")
    snapshots = cluster.record()["status"]["journal"]["snapshots"]
    assert [each["locations"] for each in snapshots] == [["ms-0:/yt/data/snapshots"], ["ms-2-0:/yt/data/snapshots"]]
    assert [each["snapshotId"] for each in snapshots] == [cell["snapshot_id"] for cell in cluster.report()["masters"]]
    cluster.yt("master_exit_read_only")  # so the snapshots are no longer the masters' state
    cluster.ask(paused=False)
    assert outcome(cluster) == "Succeeded"
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_a_proxy_goes_only_once_its_ban_has_taken_it_out_of_discovery(cluster, running):
    def proxies(**fields):
        return {kind: [{"instanceCount": 2, "role": "default", **fields}] for kind in ("httpProxies", "rpcProxies")}

    running(specs.small(**proxies(), updatePlan=rolling("HttpProxy") + rolling("RpcProxy")))
    cluster.set_delays(ban=1.5)
    cluster.edit(**proxies(image=specs.PATCHED))
    assert outcome(cluster) == "Succeeded"
    assert cluster.report()["violations"] == []


def test_a_pod_that_was_evicted_long_ago_is_in_no_one_s_way(cluster, running):
    running(specs.small(ui=UI), deadlines="failure=1s,remove_pods=10s")
    (pod,) = cluster.pods("ui")
    killed = pod["status"]["containerStatuses"][0] | {"ready": False, "state": {"terminated": {"exitCode": 137}}}
    status = {"phase": "Failed", "reason": "Evicted", "conditions": [], "containerStatuses": [killed]}
    cluster.api.patch("pods", f"{pod['metadata']['name']}/status", {"status": status})
    cluster.wait_for(lambda: len(cluster.pods("ui")) == 2)
    cluster.set_delays(pod_start=3)
    cluster.edit(ui={"image": "ghcr.io/ytsaurus/ui:next"})
    assert outcome(cluster) == "Succeeded"


def test_an_unschedulable_pod_gets_time_for_an_autoscaler_and_is_then_rolled_back(cluster, running):
    running(deadlines="failure=1s")
    cluster.edit(discovery={"nodeSelector": {"disk": "quantum"}})
    assert "kubectl describe pod" in cluster.wait_for_blocker("Unschedulable")
    cluster.stays(lambda: "rollback" not in cluster.record()["status"], 3)
    cluster.patch({"metadata": {"annotations": {"sauropod.dev/deadlines": "scheduling=2s"}}})
    assert outcome(cluster) == "RolledBack"
    assert "could not be scheduled for 2 s" in cluster.record()["status"]["message"]
    assert cluster.pods("discovery")[0]["status"]["phase"] == "Running"
