"""Storage that breaks after it was ready, and the gates that a corrected spec must pass."""

import shlex

import pytest

from tests.harness import specs

pytestmark = pytest.mark.long


def relabelled(*fields):
    return {field: [specs.small()[field][0] | {"podLabels": {"round": "2"}}] for field in fields}


def crash(cluster, workload):
    change = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": specs.CRASHING}
    cluster.api.patch("statefulsets", workload, [change])


@pytest.mark.parametrize(("workload", "field"), [("hp", "httpProxies"), ("tnd", "tabletNodes")])
def test_storage_that_crashes_while_cells_recover_is_named_and_corrected(workload, field, cluster, running):
    running()
    cluster.set_delays(cell_start=4)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_step("recover_cells")
    crash(cluster, workload)
    assert "crashed at start" in cluster.wait_for_blocker(f"pod {workload}-0 of {workload}")
    cluster.set_delays()
    before = cluster.report()["violations"]
    cluster.edit(**relabelled(field))
    cluster.wait_for_state("Running")
    report = cluster.report()
    assert (report["obstacle"], report["violations"], len(cluster.updates())) == (None, before, 1)


def test_the_way_back_restores_a_crashing_proxy_before_it_needs_one(cluster, running):
    running(deadlines="failure=2s")
    cluster.set_delays(cell_start=4)
    cluster.edit(**relabelled("httpProxies", "tabletNodes"))
    cluster.wait_for_step("recover_cells")
    crash(cluster, "hp")
    cluster.wait_for_state("UpdateBlocked")
    assert "hp-0" in cluster.record()["status"]["message"]
    cluster.assert_serves(specs.OLD, cluster.first_cells)


def test_a_refused_write_of_that_proxy_is_reported(cluster, running):
    running(deadlines="failure=5s")
    cluster.set_delays(cell_start=4)
    cluster.edit(**relabelled("httpProxies", "tabletNodes"))
    cluster.wait_for_step("recover_cells")
    crash(cluster, "hp")
    none = {"services": "0"}
    cluster.api.create("resourcequotas", {"metadata": {"name": "none"}, "spec": {"hard": none}})
    # Admission reads the status, and the sandbox runs no quota controller to write it.
    cluster.api.patch("resourcequotas", "none/status", {"status": {"hard": none, "used": none}})
    cluster.api.delete("services", "http-proxies")
    cluster.wait_for_blocker("quota")
    cluster.api.delete("resourcequotas", "none")
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells)


def test_a_correction_needs_the_update_plan_the_masters_reign_and_approval(cluster, running):
    running(annotations={"sauropod.dev/approval": "manual"})
    cluster.edit(coreImage=specs.NEW, discovery={"image": specs.CRASHING})
    cluster.wait_for_blocker("waits for approval")
    cluster.command("approve", "--yes")
    cluster.wait_for_blocker("pod ds-0")

    cluster.edit(coreImage=specs.image("stable-25.4.0"), discovery={"image": None})
    cluster.wait_for_blocker("a reign that the masters have yet to reach")
    cluster.edit(coreImage=specs.NEW, updatePlan=[])
    cluster.wait_for_blocker("spec.updatePlan")
    cluster.edit(updatePlan=[{"class": "Everything"}])
    command = cluster.wait_for_blocker("corrected spec of ds waits for approval").rpartition("Run: ")[2]
    assert cluster.images("discovery") == {specs.CRASHING}
    assert f"{specs.CRASHING} -> {specs.NEW}" in cluster.sauropod(*shlex.split(command)[1:], "--yes").stdout
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_a_typo_in_the_deadlines_leaves_the_last_valid_ones(cluster, running):
    running(deadlines="await_cells_removed=5s")
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_step("await_cells_removed")
    cluster.patch({"metadata": {"annotations": {"sauropod.dev/deadlines": "await_cell_removed=1h"}}})
    cluster.wait_for_blocker("no deadline is named 'await_cell_removed'")
    assert "deadline of 5 s" in cluster.wait_for(lambda: cluster.record()["status"].get("message"))


def test_storage_that_is_down_already_holds_a_full_update(cluster, running):
    proxies = [*specs.small()["httpProxies"], {"instanceCount": 1, "role": "heavy", "nodeSelector": {"no": "such"}}]
    running()
    cluster.edit(httpProxies=proxies)
    cluster.wait_for_blocker("Unschedulable")
    cluster.edit(httpProxies=[proxies[0], proxies[1] | {"podLabels": {"round": "2"}}], **relabelled("tabletNodes"))
    assert "hp-heavy has 0 pods ready" in cluster.wait_for_blocker("--waive StoragePodsCheck")
    assert cluster.report()["downtime_seconds"] == 0
