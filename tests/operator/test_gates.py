"""What holds an update before it has disturbed anything: approval, window, preflight and health."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import specs

MANUAL = {"sauropod.dev/approval": "manual"}


def assert_untouched(cluster):
    assert cluster.restarted_since(cluster.first_pods) == set()
    assert cluster.report()["downtime_seconds"] == 0


def test_ill_health_holds_the_update_until_the_spec_is_reverted_or_health_returns(cluster, running):
    running()
    cluster.configure(lost_vital_chunks=3)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_update_state("ImpossibleToStart")
    assert "lost_vital_chunks/@count is 3" in cluster.wait_for_blocker("LostVitalChunksCheck")

    cluster.api.delete("services", "masters")
    cluster.wait_for(lambda: cluster.api.get("services", "masters"), "repair while the update waits")

    cluster.edit(coreImage=specs.OLD)
    cluster.wait_for_state("Running")
    assert "UpdateCanceled" in cluster.states()

    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("update yt-2: Check health")
    cluster.edit(updatePlan=[])
    cluster.wait_for_state("UpdateBlocked")
    assert "spec.updatePlan" in cluster.condition("Stalled")["message"]
    assert_untouched(cluster)

    cluster.edit(updatePlan=[{"class": "Everything"}])
    cluster.wait_for_blocker("LostVitalChunksCheck")
    cluster.configure(lost_vital_chunks=0)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_a_waiver_covers_one_check_of_one_plan(cluster, running):
    running()
    cluster.configure(lost_vital_chunks=1, unhealthy_bundles=["default"])
    cluster.edit(coreImage=specs.PATCHED)
    cluster.wait_for_blocker("LostVitalChunksCheck")
    assert "it has MastersQuorumCheck" in cluster.command("approve", "--waive", "All", "--yes", check=False).stderr
    cluster.command("approve", "--waive", "LostVitalChunksCheck", "--yes")
    cluster.wait_for_blocker("--waive TabletCellBundlesHealthCheck")
    cluster.ask(waive=["LostVitalChunksCheck", "TabletCellBundlesHealthCheck"])
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.PATCHED, cluster.first_cells)

    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("LostVitalChunksCheck")


def test_approval_is_bound_to_the_plan_and_health_is_checked_after_it(cluster, running):
    running(annotations=MANUAL | {"sauropod.dev/trust-signals": "true"})
    cluster.edit(coreImage=specs.PATCHED)
    cluster.wait_for_blocker("waits for approval")
    first = cluster.record()["spec"]["plan"]["id"]

    cluster.edit(coreImage=specs.NEW, discovery={"podLabels": {f"label-{n:02}": "yes" for n in range(20)}})
    cluster.wait_for_blocker("update yt-2: Wait for approval")
    assert cluster.record(0)["status"]["outcome"] == "Superseded"
    cluster.signal("approve", first)
    (request,) = cluster.wait_for(lambda: cluster.record()["status"].get("requests"))
    assert not request["accepted"]
    declined = cluster.command("approve", input="n\n", check=False)
    assert declined.returncode == 1 and specs.NEW in declined.stdout
    assert all(f"label-{n:02}" in declined.stdout for n in range(20))

    cluster.configure(quorum_missing_chunks=1)
    elsewhere = cluster.command("approve", "--yes", env={"SAUROPOD_CLUSTER_DOMAIN": "corp.local"})
    assert "Only the first changes" in elsewhere.stdout
    cluster.wait_for_blocker("QuorumMissingChunksCheck")
    assert_untouched(cluster)
    cluster.configure(quorum_missing_chunks=0)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)

    cluster.edit(discovery={"image": specs.image("stable-25.3.1")})
    cluster.wait_for_blocker("waits for approval")
    cluster.signal("approve", cluster.record()["spec"]["plan"]["id"])
    cluster.wait_for_state("Running")


def test_a_window_delays_the_start(cluster, running):
    later = datetime.now(UTC) + timedelta(hours=3)
    running(annotations={"sauropod.dev/maintenance-window": f"0 {later.hour} * * * 30m UTC"})
    cluster.edit(coreImage=specs.NEW)
    assert f"{later:%H}:00:00" in cluster.wait_for_blocker("window opens at")
    assert_untouched(cluster)
    cluster.patch({"metadata": {"annotations": {"sauropod.dev/maintenance-window": "* * * * * 1h Asia/Tokyo"}}})
    cluster.wait_for_state("Running")
    assert cluster.steps()[:3] == ["preflight", "await_window", "check_health"]
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_health_that_breaks_after_its_check_stops_the_update_at_the_last_look(cluster, running):
    running()
    cluster.configure(lost_vital_chunks=1)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("LostVitalChunksCheck")
    cluster.ask(paused=True)
    cluster.wait_for_blocker("paused on request")
    status = cluster.record()["status"]  # the gap after the check is too short to hit, so the record is put there
    status["steps"][-1]["finishedAt"] = status["steps"][-1]["startedAt"]
    cluster.api.patch("ytsaurusupdates", "yt-1/status", {"status": {"steps": status["steps"]}})
    cluster.ask(paused=False)
    cluster.wait_for_blocker("LostVitalChunksCheck")
    status = cluster.record()["status"]
    assert "frozenAt" not in status["journal"] and status["steps"][-1]["finishedAt"]
    assert_untouched(cluster)


def test_preflight_stops_a_missing_image_a_downgrade_and_a_skipped_version(cluster, running):
    running(deadlines="failure=2s")
    for image, reason in (
        (specs.MISSING, "held"),
        (specs.image("stable-25.1.0"), "is a downgrade"),
        (specs.image("stable-25.4.0"), "skips a major version"),
    ):
        cluster.edit(coreImage=image)
        cluster.wait_for_state("UpdateBlocked")
        assert reason in cluster.condition("Stalled")["message"]
        assert cluster.record()["status"]["outcome"] == "Refused"
    assert "ImagePull" in cluster.record(0)["status"]["message"]
    assert not [job for job in cluster.api.list("jobs") if "preflight" in job["metadata"]["name"]]
    assert_untouched(cluster)


@pytest.mark.long
def test_a_plan_that_needs_a_scheduler_waits_for_an_administrators_safe_mode(cluster, running):
    running(specs.small(**specs.compute()))
    cluster.yt("set", True, path="//sys/@config/enable_safe_mode")
    cluster.edit(schedulers={"image": specs.PATCHED})
    assert "enable_safe_mode" in cluster.wait_for_blocker("SafeModeCheck")
    assert json.loads(cluster.command("status", "-o", "json").stdout)["updateState"] == "ImpossibleToStart"
    assert cluster.restarted_since(cluster.first_pods) == set()
    cluster.yt("set", False, path="//sys/@config/enable_safe_mode")
    cluster.wait_for_state("Running")
    assert cluster.images("scheduler") == {specs.PATCHED}
