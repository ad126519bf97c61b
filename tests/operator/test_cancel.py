"""Cancel, by every route, and the point of no return."""

import json

import pytest

from tests.harness import specs


def assert_taken_back(cluster, route):
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    assert "UpdateCanceled" in cluster.states()
    assert "held, because update yt-1" in cluster.condition("Stalled")["message"]
    status = cluster.record()["status"]
    assert status["outcome"] == "Cancelled"
    assert [each["route"] for each in status["requests"] if each["control"] == "cancel"] == [route]


def test_cancel_during_cell_removal_holds_the_change_until_it_is_retried(cluster, running):
    running()
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("have yet to go")
    query = cluster.temporal("workflow", "query", "-w", cluster.update_workflow_id, "--name", "progress", "-o", "json")
    assert json.loads(query.stdout)["queryResult"][0]["step"] == "await_cells_removed"
    assert "go back to the previous revisions" in cluster.command("status").stdout

    cluster.signal("cancel")
    assert_taken_back(cluster, "temporal-signal")
    assert cluster.restarted_since(cluster.first_pods) == set()
    assert "held" in cluster.command("status").stdout

    cluster.configure(stuck_cell_removal=False)
    cluster.edit(updatePlan=[{"class": "Everything", "concurrency": 9}])
    cluster.wait_for_state("UpdateBlocked")
    assert len(cluster.updates()) == 1

    cluster.command("retry")
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    history = json.loads(cluster.command("history", "-o", "json").stdout)
    assert [each["outcome"] for each in history] == ["Cancelled", "Succeeded"]
    assert [each["control"] for each in history[0]["requests"]] == ["cancel", "retry"]


ROUTES = {
    "temporal-signal": lambda cluster: cluster.signal("cancel", workflow_id=cluster.workflow_id),
    "temporal-cancellation": lambda cluster: cluster.temporal("workflow", "cancel", "-w", cluster.update_workflow_id),
    "kubectl-patch": lambda cluster: cluster.kubectl(
        "patch", "ytu/yt-1", "--type=merge", '-p={"spec":{"cancel":true}}'
    ),
}


@pytest.mark.parametrize("route", ROUTES)
def test_cancel_with_the_pods_down(route, cluster, running):
    running()
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": ["example.com/hold"]}})
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("ms still has")
    ROUTES[route](cluster)
    cluster.wait_for(lambda: "remove_pods" in cluster.steps(undo=True))
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": None}})
    assert_taken_back(cluster, route)


@pytest.mark.long
def test_a_cancel_overrides_a_pause_and_a_later_pause_holds_and_a_lost_record_is_restored(cluster, running):
    running(annotations={"sauropod.dev/hold-after-snapshots": "true"})
    cluster.configure(failing_jobs=["WaitingForMasterExitReadOnly"])
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("THE CLUSTER IS DOWN")
    cluster.ask(cancel=True)
    cluster.wait_for_blocker("Going back: leave read-only")
    cluster.ask(paused=True)
    cluster.wait_for(lambda: cluster.record()["status"]["phase"] == "Paused")

    cluster.api.delete("ytsaurusupdates", "yt-1")
    cluster.api.patch("ytsaurusupdates", "yt-1", {"metadata": {"finalizers": None}})
    cluster.configure(failing_jobs=[])
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells)

    cluster.yt("build_master_snapshots", set_read_only=True, wait_for_snapshot_completion=True, retry=False)
    cluster.command("retry")
    cluster.wait_for_blocker("master cell 1 is read-only")


def test_cancel_is_refused_past_the_point_of_no_return(cluster, running):
    running()
    cluster.configure(failing_jobs=["WaitingForMasterExitReadOnly"])
    cluster.edit(coreImage=specs.NEW)
    assert "was told to fail" in cluster.wait_for_blocker("kubectl logs")
    refused = cluster.command("cancel", check=False)
    assert refused.returncode == 1 and "point of no return" in refused.stderr
    cluster.configure(failing_jobs=[])
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)

    cluster.edit(coreImage=specs.OLD)  # git revert
    cluster.wait_for_state("UpdateBlocked")
    assert "is a downgrade" in cluster.condition("Stalled")["message"]
    assert cluster.images() == {specs.NEW} and len(cluster.updates()) == 1


def test_the_hold_shows_the_snapshots_and_says_that_the_cluster_is_down(cluster, running):
    running(annotations={"sauropod.dev/hold-after-snapshots": "true"})
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("THE CLUSTER IS DOWN")
    snapshot = cluster.report()["masters"][0]["snapshot_id"]
    shown = cluster.command("status").stdout
    assert f"Snapshot {snapshot} of cell" in shown and "ms-0:/yt/data/snapshots" in shown
    cluster.signal("cancel", "another-plan")
    cluster.stays(lambda: cluster.record()["status"]["phase"] == "Paused", 1.5)

    cluster.yt("master_exit_read_only")  # by hand, during the hold: the snapshot is no longer the state
    cluster.command("resume")
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert cluster.record()["status"]["journal"]["snapshots"][0]["snapshotId"] == snapshot + 1


def test_deleting_the_record_cancels_and_deleting_the_cluster_abandons(cluster, running):
    running()
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("have yet to go")
    cluster.api.delete("ytsaurusupdates", "yt-1")
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    assert cluster.updates() == []

    cluster.command("retry")
    cluster.wait_for_blocker("have yet to go")
    claims = {claim["metadata"]["uid"] for claim in cluster.api.list("persistentvolumeclaims")}
    cluster.delete()
    cluster.wait_for(lambda: not cluster.record()["metadata"].get("finalizers") and not cluster.pods())
    status = cluster.record()["status"]
    assert status["outcome"] == "Abandoned" and status["journal"]["cells"]
    assert {claim["metadata"]["uid"] for claim in cluster.api.list("persistentvolumeclaims")} == claims
