"""Strategies other than bulk."""

from tests.harness import specs


def plan(type, **entry):
    return [{"component": {"type": type}, "strategy": {"rollingUpdate": {}}, **entry}]


def events(cluster, since=0):
    return [event for _, event in cluster.report()["timeline"][since:]]


def stopped(cluster, since=0):
    return [event.split()[1] for event in events(cluster, since) if event.startswith("pod ") and "stop" in event]


def test_everything_rolls_within_a_reign_and_a_new_reign_takes_the_full_flow(cluster, running):
    running(specs.rolling(**specs.compute(2)))
    node = next(name for name in cluster.yt("list", path="//sys/exec_nodes") if name.startswith("end-0"))
    cluster.yt("add_maintenance", component="cluster_node", address=node, type="disable_scheduler_jobs", comment="mine")
    before = cluster.report()
    leader, since = before["masters"][0]["leader"].partition(".")[0], len(before["timeline"])
    cluster.configure(exec_jobs={"end-0": 8, "end-1": 8})
    cluster.edit(coreImage=specs.PATCHED)
    cluster.wait_for_state("Running")

    report = cluster.report()
    assert cluster.images() == {specs.PATCHED} and report["violations"] == []
    assert [each["comment"] for each in report["maintenance_requests"]] == ["mine"]
    assert (report["cell_ids"], report["masters"][0]["snapshot_id"]) == (
        before["cell_ids"],
        before["masters"][0]["snapshot_id"],
    )
    causes = [outage["cause"] for outage in report["downtime_intervals"]]
    assert [cause for cause in causes if "lacks healthy cells" not in cause] == ["no master leader"]
    assert [pod for pod in stopped(cluster, since) if pod.startswith("ms-")][-1] == leader
    drained = [f"ban requested for hp-{n}" for n in (0, 1)] + [
        f"pending_restart requested for dnd-{n}" for n in (0, 1, 2)
    ]
    assert {*drained, "disable_scheduler_jobs requested for end-1"} <= set(events(cluster, since))
    assert {each["spec"]["updateStrategy"]["type"] for each in cluster.objects("statefulsets")} == {"RollingUpdate"}

    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_state("Running")
    assert (
        "ms restarts in bulk instead of rollingUpdate: the reign changes"
        in cluster.record()["spec"]["plan"]["notes"][0]
    )
    assert "build_snapshots" in cluster.steps() and cluster.report()["violations"] == []


def test_a_bad_batch_stops_the_roll_and_is_rolled_back(cluster, running):
    proxies = {"instanceCount": 3, "role": "default"}
    running(specs.small(httpProxies=[proxies], updatePlan=plan("HttpProxy")), deadlines="failure=3s")
    cluster.edit(httpProxies=[proxies | {"image": specs.CRASHING}])
    cluster.wait_for_blocker("kubectl logs")
    batch = cluster.record()["status"]["journal"]["batch"]
    assert (list(batch["pods"]), batch["reason"], batch["retries"]) == (["hp-2"], "Starting", 0)
    cluster.wait_for_state("UpdateBlocked")
    assert cluster.images() == {specs.OLD} and cluster.report()["downtime_seconds"] == 0
    assert len(cluster.pod_uids()["http-proxy"] & cluster.first_pods["http-proxy"]) == 2
    cluster.assert_serves(specs.OLD, cluster.first_cells)


def test_a_roll_honours_budgets_and_pre_checks_and_pauses_and_cancels_between_batches(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(3)], updatePlan=plan("DataNode")))
    budget = {"selector": {"matchLabels": {"yt_component": "yt-yt-data-node"}}, "minAvailable": 3}
    cluster.api.create("poddisruptionbudgets", {"metadata": {"name": "data"}, "spec": budget})
    cluster.edit(dataNodes=[specs.data_nodes(3, image=specs.PATCHED)])
    cluster.wait_for_blocker("a disruption budget does not let dnd-2 go")
    assert cluster.images("data-node") == {specs.OLD}

    cluster.configure(unsafely_placed_chunks=5)
    cluster.api.patch("poddisruptionbudgets", "data", {"spec": {"minAvailable": 2}})
    cluster.wait_for_blocker("DataNodePreCheck")
    cluster.command("pause")
    cluster.wait_for_blocker("paused")
    cluster.configure(unsafely_placed_chunks=0)
    cluster.stays(lambda: len(cluster.pod_uids()["data-node"] & cluster.first_pods["data-node"]) == 2, 2)

    cluster.command("cancel")
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    assert cluster.report()["downtime_seconds"] == 0


def test_data_nodes_go_a_rack_at_a_time_and_groups_by_concurrency(cluster, running):
    def racks(**fields):
        return [specs.data_nodes(3, name=rack, rack=rack, minReadyInstanceCount=1, **fields) for rack in "abc"]

    running(specs.small(dataNodes=racks(), updatePlan=plan("DataNode", concurrency=2)))
    records = cluster.api.record("ytsaurusupdates")
    cluster.edit(dataNodes=racks(image=specs.PATCHED))
    cluster.wait_for_state("Running")
    planned = [[target["component"] for target in each["spec"]["plan"]["targets"]] for each in cluster.updates()]
    assert planned == [["dnd-a", "dnd-b"], ["dnd-c"]]
    batches = {
        tuple(sorted(each.get("status", {}).get("journal", {}).get("batch", {}).get("pods", ())))
        for each in records.objects
    }
    assert batches - {()} == {pods for r in "abc" for pods in ((f"dnd-{r}-1", f"dnd-{r}-2"), (f"dnd-{r}-0",))}
    assert (cluster.report()["violations"], cluster.report()["downtime_seconds"]) == ([], 0)


def test_on_delete_waits_for_the_user(cluster, running):
    running(specs.small(updatePlan=[{"component": {"type": "Discovery"}, "strategy": {"onDelete": {}}}]))
    cluster.edit(discovery={"image": specs.PATCHED})
    assert "kubectl delete pod" in cluster.wait_for_blocker("onDelete")
    assert cluster.images() == {specs.OLD}
    cluster.api.delete("pods", "ds-0")
    cluster.wait_for_state("Running")
    assert cluster.images("discovery") == {specs.PATCHED}
