"""The four flows, driven with kubectl alone."""

import json

import pytest

from tests.harness import specs

CHECK = ["WaitingForImageHeater", "PossibilityCheck"]
CELLS_OUT = ["WaitingForTabletCellsSaving", "WaitingForTabletCellsRemovingStart", "WaitingForTabletCellsRemoved"]
MASTERS = ["WaitingForSnapshots", "WaitingForPodsRemoval", "WaitingForMasterReady", "WaitingForMasterExitReadOnly"]
ARCHIVE = ["WaitingForOpArchiveUpdatingPrepare", "WaitingForOpArchiveUpdate"]
TRACKER = ["WaitingForQTStateUpdatingPrepare", "WaitingForQTStateUpdate"]
SAFE_MODE = ["WaitingForImaginaryChunksAbsence", "WaitingForSafeModeEnabled"]
PODS, PATCH = "WaitingForPodsCreation", "WaitingForCypressPatch"
CORE = {"master", "discovery", "http-proxy", "data-node", "tablet-node", "exec-node", "scheduler", "controller-agent"}
NEW_TRACKER = "ghcr.io/ytsaurus/query-tracker:0.2.0"

FLOWS = {
    "Full": (
        {"coreImage": specs.NEW, "queryTrackers": {"image": NEW_TRACKER}},
        CORE | {"query-tracker"},
        [
            *(*CHECK, *SAFE_MODE, *CELLS_OUT, *MASTERS, PODS),
            *("WaitingForTabletCellsRecovery", "WaitingForSafeModeDisabled", PATCH, *ARCHIVE, *TRACKER),
        ],
    ),
    "Master": (
        {"primaryMasters": {"image": specs.NEW}},
        {"master", "scheduler", "controller-agent"},
        [*CHECK, *SAFE_MODE, *MASTERS, PODS, "WaitingForSafeModeDisabled", PATCH],
    ),
    "TabletNodes": (
        {"tabletNodes": [{"instanceCount": 1, "image": specs.PATCHED}]},
        {"tablet-node"},
        [*CHECK, *CELLS_OUT, "WaitingForPodsRemoval", PODS, "WaitingForTabletCellsRecovery", PATCH],
    ),
    "Stateless": (
        {"schedulers": {"image": specs.PATCHED}, "ui": {"image": "ghcr.io/ytsaurus/ui:next"}},
        {"scheduler", "ui"},
        ["WaitingForImageHeater", "WaitingForPodsRemoval", PODS, PATCH, *ARCHIVE],
    ),
}


@pytest.mark.parametrize("flow", FLOWS)
def test_a_flow_takes_its_steps_and_restarts_only_what_it_names(flow, cluster, worker):
    edit, restarted, states = FLOWS[flow]
    worker()
    cluster.kubectl("apply", "-f", "-", input=json.dumps(cluster.manifest(specs.complete())))
    cluster.wait_for_state("Running")
    assert cluster.states()[-2:] == ["Initializing", "Running"]
    cluster.yt("create", type="tablet_cell", attributes={"tablet_cell_bundle": "default"})
    cells = cluster.wait_for(lambda: (found := cluster.cells()) == {"default": 2, "sys": 1} and found)
    pods = cluster.pod_uids()
    cluster.forget_history()

    cluster.kubectl("patch", "ytsaurus", "yt", "--type=merge", "-p", json.dumps({"spec": edit}))
    cluster.wait_for_state("Running")
    cluster.kubectl("wait", "ytsaurus/yt", "--for=condition=Ready")

    assert cluster.update_states() == states
    assert cluster.states() == ["Running", "Updating", "UpdateFinished", "Running"]
    assert cluster.restarted_since(pods) == restarted
    report = cluster.report()
    assert (report["tablet_cells"], report["safe_mode"], report["violations"]) == (cells, False, [])
    assert report["serving"] and report["disable_bundle_controller"] is None
    (record,) = cluster.updates()
    assert (record["spec"]["plan"]["flow"], record["status"]["phase"]) == (flow, "Succeeded")
    described = json.loads(
        cluster.temporal("workflow", "describe", "-w", cluster.update_workflow_id, "-o", "json").stdout
    )
    assert described["workflowExecutionInfo"]["type"]["name"] == f"{flow}Update"
