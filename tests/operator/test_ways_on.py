"""No state is a dead end: a correction frees what Kubernetes refuses, and the command that a message names helps."""

import re
import shlex

import pytest

from tests.harness import specs
from tests.harness.policies import refuse

APPROVAL, WINDOW = "sauropod.dev/approval", "sauropod.dev/maintenance-window"
HOLD = {"sauropod.dev/hold-after-snapshots": "true"}
ROLLING_DATA = [{"component": {"type": "DataNode"}, "strategy": {"rollingUpdate": {}}}]


def sized(cpu):
    return [specs.data_nodes(resources={"requests": {"cpu": cpu, "memory": "1Gi"}, "limits": {"cpu": cpu}})]


@pytest.mark.parametrize(
    ("resource", "pod"), [("statefulsets", "spec.template.spec"), pytest.param("pods", "spec", marks=pytest.mark.long)]
)
def test_a_correction_frees_what_a_new_policy_refuses_past_the_point_of_no_return(resource, pod, cluster, running):
    running(specs.small(dataNodes=sized("1")), annotations=HOLD)
    cluster.edit(coreImage=specs.NEW, dataNodes=sized("8"))
    cluster.wait_for(lambda: cluster.record()["status"].get("phase") == "Paused")
    refuse(cluster, resource, f"object.{pod}.containers[0].resources.requests.cpu != '8'")
    cluster.set_delays(pod_start=2)  # a policy takes a second to come into force
    cluster.ask(paused=False)
    cluster.wait_for_blocker("too large")
    assert cluster.record()["status"]["journal"]["pointOfNoReturn"]
    cluster.set_delays()
    cluster.edit(dataNodes=sized("2"))
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert len(cluster.updates()) == 1


def held_with_a_new_policy(cluster, *policy):
    cluster.wait_for(lambda: cluster.record()["status"].get("phase") == "Paused")
    refuse(cluster, *policy)
    cluster.stays(lambda: cluster.record()["status"]["phase"] == "Paused", 2, "the policy to come into force")
    cluster.ask(paused=False)


@pytest.mark.long
def test_a_new_policy_that_only_the_old_workload_breaks_stops_nothing(cluster, running):
    running(specs.small(dataNodes=sized("8")), annotations=HOLD)
    cluster.edit(coreImage=specs.NEW, dataNodes=sized("2"))
    rule = "object.spec.template.spec.containers[0].resources.requests.cpu != '8'"
    held_with_a_new_policy(cluster, "statefulsets", rule)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


@pytest.mark.long
def test_a_correction_frees_the_job_that_leaves_read_only(cluster, running):
    running(annotations=HOLD)
    cluster.edit(coreImage=specs.NEW)
    rule = "!object.spec.template.spec.containers[0].command[1].contains('exit-read-only')"
    held_with_a_new_policy(cluster, "jobs", f"{rule} || has(object.spec.template.spec.tolerations)", "yt-")
    cluster.wait_for_blocker("too large")
    assert cluster.record()["status"]["journal"]["pointOfNoReturn"]
    cluster.edit(primaryMasters={"tolerations": [{"operator": "Exists"}]}, updatePlan=[])
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_a_crashing_sidecar_on_a_master_is_reported_and_stops_neither_the_install_nor_its_own_cure(cluster, running):
    def masters(tag):
        return specs.masters(sidecars=[f"{{name: extra, image: 'registry.invalid/extra:{tag}'}}"])

    running(specs.small(primaryMasters=masters("crash")))
    assert re.search("ms-0.*extra", cluster.wait_for_condition("SidecarsReady", "False")["message"])
    cluster.edit(coreImage=specs.NEW, primaryMasters=masters("fixed"))
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert "SidecarsReady" not in cluster.conditions


def awaiting_approval(cluster, running):
    running(annotations={APPROVAL: "manual"})
    cluster.edit(coreImage=specs.NEW)
    return "waits for approval"


def earlier_window(cluster, running):
    running(annotations={WINDOW: "0 0 29 2 * 1s"})
    cluster.patch({"metadata": {"annotations": {WINDOW: None}}, "spec": {"coreImage": specs.NEW}})
    return "the one from before it opens"


def unhealthy(cluster, running):
    running()
    cluster.configure(lost_vital_chunks=1)
    cluster.edit(coreImage=specs.NEW)
    return "LostVitalChunksCheck fails"


def on_hold(cluster, running):
    running(annotations=HOLD)
    cluster.edit(coreImage=specs.NEW)
    return "on hold"


def held_after_a_cancel(cluster, running):
    running()
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_step("await_cells_removed")
    cluster.ask(cancel=True)
    cluster.wait_for_state("UpdateBlocked")
    cluster.configure(stuck_cell_removal=False)
    return "held, because"


def failed_pre_check(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(3)], updatePlan=ROLLING_DATA))
    cluster.configure(unsafely_placed_chunks=1)
    cluster.edit(dataNodes=[specs.data_nodes(3, image=specs.PATCHED)])
    return "DataNodePreCheck fails"


def correction_awaiting_approval(cluster, running):
    running(annotations={APPROVAL: "manual"})
    cluster.edit(coreImage=specs.NEW, discovery={"image": specs.CRASHING})
    cluster.wait_for_blocker("waits for approval")
    cluster.ask(approve=cluster.record()["spec"]["plan"]["id"])
    cluster.wait_for_blocker("pod ds-0")
    cluster.edit(discovery={"image": None})
    return "corrected spec of ds waits for approval"


def left_to_the_user(cluster, running):
    running(specs.small(updatePlan=[{"component": {"type": "Discovery"}, "strategy": {"onDelete": {}}}]))
    cluster.edit(discovery={"image": specs.PATCHED})
    return "onDelete"


def shutdown_without_masters(cluster, running):
    running()
    cluster.configure(isolated_images=[specs.OLD])
    cluster.api.delete("pods", "ms-0")
    cluster.wait_for(lambda: cluster.report()["obstacle"] == "no master leader")
    cluster.edit(clusterMaintenance={"shutdown": "Everything"})
    return "MastersQuorumCheck fails"


def not_adopted(cluster, running):
    started = running()
    cluster.command("release", "--yes")
    started.stop()
    cluster.patch({"metadata": {"labels": {"ytsaurus.tech/operator-instance": "sauropod"}}})
    return running.worker() and "sauropod adopt"


STALLS = [
    *(awaiting_approval, earlier_window, unhealthy, on_hold, held_after_a_cancel, failed_pre_check),
    *(correction_awaiting_approval, left_to_the_user, shutdown_without_masters, not_adopted),
]


@pytest.mark.long
@pytest.mark.parametrize("stall", STALLS)
def test_the_command_that_a_stalled_cluster_names_moves_it_on(stall, cluster, running, worker):
    running.worker = worker
    message = cluster.wait_for_blocker(stall(cluster, running))
    words = shlex.split(re.findall(r"(?:Run: |run `)((?:sauropod|kubectl) [^`]+)", message)[-1])
    if words[0] == "sauropod":
        named = [] if cluster.name in words else [cluster.name, "-n", cluster.namespace]
        cluster.sauropod(*words[1:], *named, input="y\n")
    else:
        cluster.sandbox.run(*words)
    cluster.wait_for(lambda: cluster.condition("Ready") and cluster.state in ("Running", "Maintenance"))
    assert cluster.report()["violations"] == []
