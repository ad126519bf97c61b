"""Temporal does the waiting: no activity runs, and nothing is written, until there is something to do."""

import contextlib
import time
from datetime import UTC, datetime

import pytest

from tests.chaos.gateway import Gateway
from tests.harness import specs
from tests.harness.temporal import activities_of, ending_of, run_of

WINDOW = "sauropod.dev/maintenance-window"


@pytest.fixture
def gateway(sandbox, tmp_path):
    with contextlib.closing(Gateway(sandbox, tmp_path)) as gateway:
        yield gateway


@pytest.mark.parametrize("seconds", [0, pytest.param(60, marks=pytest.mark.long)])
def test_approval_a_window_and_a_pause_cost_nothing_while_they_last(seconds, cluster, running, gateway):
    def footprint():
        run = run_of(cluster, cluster.update_workflow_id)
        pending = len(run.raw_description.pending_activities)
        return pending, run.run_id, run.history_length, len(gateway.taps[cluster.namespace].writes)

    def stands_still(duration):
        before = footprint()
        time.sleep(duration)
        return before[0] == 0 and footprint() == before

    def assert_idle(blocker):
        cluster.wait_for_blocker(blocker)
        cluster.wait_for(lambda: stands_still(4), f"the workflow to stand still while {blocker!r}")
        if seconds:
            assert stands_still(seconds), blocker

    def approve():
        cluster.ask(approve=cluster.record()["spec"]["plan"]["id"])

    shut = f"0 {(datetime.now(UTC).hour + 12) % 24} * * * 1h"
    notes = {"sauropod.dev/approval": "manual", "sauropod.dev/hold-after-snapshots": "true", WINDOW: shut}
    running(annotations=notes, **gateway.settings())
    cluster.edit(coreImage=specs.NEW)
    assert_idle("waits for approval")

    approve()
    assert_idle("window")

    cluster.patch({"metadata": {"annotations": {WINDOW: None}}})
    cluster.wait_for_blocker("update yt-2: Wait for approval")
    approve()
    assert_idle("on hold")

    cluster.ask(paused=False)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert ending_of(cluster) == "COMPLETED"


def test_a_creation_shows_its_stages_and_answers_a_signal_that_finds_no_update(cluster, worker):
    cluster.set_delays(pod_start=600)
    worker()
    cluster.apply(specs.small())
    cluster.wait_for(lambda: cluster.pods("master"))
    run_id = run_of(cluster, cluster.workflow_id).run_id

    def shown():
        return activities_of(cluster, cluster.workflow_id, run_id)

    cluster.signal("cancel", workflow_id=cluster.workflow_id)
    cluster.wait_for(lambda: ("Ask to cancel", "refused: no update is under way") in shown())
    cluster.set_delays(job=1)
    for pod in cluster.pods():
        cluster.api.delete("pods", pod["metadata"]["name"])
    cluster.wait_for_state("Running")
    assert {"Start pods", "Initialize the cluster"} <= {title.partition(":")[0] for title, _ in shown()}


def test_a_late_cancel_keeps_a_cell_that_was_created_after_recovery(cluster, running, gateway):
    running(**gateway.settings())
    tap = gateway.taps[cluster.namespace]
    tap.trap = ("patch_cypress", 1)
    cluster.edit(tabletNodes=[{"instanceCount": 1, "podLabels": {"edited": "yes"}}])
    cluster.wait_for(lambda: tap.held)
    cluster.yt("create", type="tablet_cell", attributes={"tablet_cell_bundle": "default"})
    cluster.ask(cancel=True)
    tap.held = False

    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells | {"default": cluster.first_cells["default"] + 1})
    assert "recover_cells" in cluster.steps(undo=True) and ending_of(cluster) == "CANCELED"
