"""Whatever stops a pod is an operation, with a plan, the gates and a record."""

import json

import pytest

from tests.harness import specs

APPROVAL, WINDOW = "sauropod.dev/approval", "sauropod.dev/maintenance-window"
SHUT = "0 0 29 2 * 1s"
"""A window that is open for one second in four years."""


def outcome(cluster):
    return cluster.wait_for(lambda: cluster.record()["status"].get("outcome"), "the operation to end")


def test_a_shutdown_waits_for_approval_and_the_window_and_leaves_a_snapshot_and_a_record(cluster, running):
    running(specs.small(**specs.compute()), annotations={APPROVAL: "manual", WINDOW: SHUT})
    shutdown = specs.small(**specs.compute(), clusterMaintenance={"shutdown": "Everything"})
    shown = cluster.sauropod("plan", "-f", "-", input=json.dumps(cluster.manifest(shutdown)), check=False).stdout
    assert "Shutdown" in shown and "nothing restarts" not in shown
    snapshot = cluster.report()["masters"][0]["snapshot_id"]
    cluster.set_delays(monitoring=3)
    cluster.apply(shutdown)
    cluster.wait_for_blocker("waits for approval")
    cluster.ask(approve=cluster.record()["spec"]["plan"]["id"])
    cluster.wait_for_blocker("window opens at")
    assert cluster.pod_uids() == cluster.first_pods

    cluster.patch({"metadata": {"annotations": {WINDOW: None}}})
    cluster.wait_for(lambda: len(cluster.updates()) == 2)
    cluster.ask(approve=cluster.record()["spec"]["plan"]["id"])
    cluster.wait_for_state("Maintenance")
    assert cluster.pods() == [] and cluster.report()["masters"][0]["snapshot_id"] == snapshot + 1
    assert (cluster.record()["spec"]["plan"]["flow"], outcome(cluster)) == ("Shutdown", "Succeeded")

    cluster.edit(clusterMaintenance=None)
    cluster.wait_for_state("Running")
    cluster.cells()
    cluster.assert_serves(specs.OLD, cluster.first_cells)


def test_one_patch_that_drops_the_gates_and_edits_the_spec_is_still_held_to_them(cluster, running):
    running(annotations={APPROVAL: "manual", WINDOW: SHUT})
    dropped = {"annotations": {APPROVAL: None, WINDOW: None}}
    cluster.patch({"metadata": dropped, "spec": {"discovery": {"podLabels": {"round": "2"}}}})
    cluster.wait_for_blocker("waits for approval")
    cluster.ask(approve=cluster.record()["spec"]["plan"]["id"])
    cluster.wait_for_blocker("--waive EarlierWindow")
    assert cluster.pod_uids() == cluster.first_pods
    cluster.ask(waive=["EarlierWindow"])
    cluster.wait_for_state("Running")

    cluster.edit(discovery={"podLabels": {"round": "3"}})
    cluster.wait_for_state("Running")
    assert len(cluster.updates()) == 2 and not cluster.condition("Gated")


def test_scaling_in_can_be_cancelled_and_held_and_leaves_no_offline_node(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(4)], updatePlan=None, **specs.compute(2)))
    cluster.configure(exec_jobs={"end-1": 600})
    cluster.edit(dataNodes=[specs.data_nodes(3)], execNodes=[specs.exec_nodes(1)])
    cluster.wait_for_blocker("end-1 still runs 1 jobs")
    cluster.edit(discovery={"instanceCount": 2})
    cluster.wait_for(lambda: len(cluster.pods("discovery")) == 2, "growth during the drain")
    cluster.ask(cancel=True)
    cluster.wait_for_state("UpdateBlocked")
    assert cluster.restarted_since(cluster.first_pods) == set() and cluster.report()["maintenance_requests"] == []

    cluster.configure(exec_jobs={"end-1": 0})
    cluster.command("retry")
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome") == "Succeeded")
    states = [
        node["$attributes"]["state"] for node in cluster.yt("list", path="//sys/cluster_nodes", attributes=["state"])
    ]
    assert states == ["online"] * 5 and cluster.report()["violations"] == []
    assert "data-dnd-3" in cluster.record()["status"]["message"]
    assert cluster.api.get("persistentvolumeclaims", "data-dnd-3")


@pytest.mark.long
def test_taking_the_edit_back_ends_the_drain(cluster, running):
    running(specs.small(**specs.compute(2)))
    cluster.configure(exec_jobs={"end-1": 600})
    cluster.edit(execNodes=[specs.exec_nodes(1)])
    cluster.wait_for_blocker("end-1 still runs 1 jobs")
    cluster.edit(execNodes=[specs.exec_nodes(2)])
    cluster.wait_for_state("Running")
    assert cluster.pod_uids() == cluster.first_pods and cluster.report()["maintenance_requests"] == []


@pytest.mark.long
def test_data_nodes_that_are_dropped_during_a_shutdown_come_back_to_be_drained(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(5)]))
    cluster.edit(clusterMaintenance={"shutdown": "ExceptMasters"})
    cluster.wait_for_state("Maintenance")
    cluster.edit(clusterMaintenance=None, dataNodes=[specs.data_nodes(3)])
    cluster.wait_for_state("Running")
    events = [event for _, event in cluster.report()["timeline"]]
    assert {f"decommission requested for dnd-{n}" for n in (3, 4)} <= set(events)
    assert len(cluster.pods("data-node")) == 3 and cluster.report()["violations"] == []
