"""The steps of each flow, its point of no return, and the way back."""

import pytest

from sauropod.model import forecast
from sauropod.model.policy import Policy
from sauropod.model.runbook import STEPS, StepsTaken, dry_run
from tests.harness import specs
from tests.model.situations import choice, edit

FLOWS = {"Full": "ms tnd dnd hp sch qt", "Master": "ms", "TabletNodes": "tnd", "Stateless": "dnd hp sch qt"}
TABLE = {
    "PossibilityCheck": "Full Master TabletNodes Stateless",
    "WaitingForSafeModeEnabled": "Full Master",
    "WaitingForTabletCellsSaving": "Full TabletNodes",
    "WaitingForTabletCellsRemovingStart": "Full TabletNodes",
    "WaitingForTabletCellsRemoved": "Full TabletNodes",
    "WaitingForSnapshots": "Full Master",
    "WaitingForPodsRemoval": "Full Master TabletNodes Stateless",
    "WaitingForMasterReady": "Full Master",
    "WaitingForMasterExitReadOnly": "Full Master",
    "WaitingForPodsCreation": "Full Master TabletNodes Stateless",
    "WaitingForTabletCellsRecovery": "Full TabletNodes",
    "WaitingForSafeModeDisabled": "Full Master",
    "WaitingForOpArchiveUpdatingPrepare": "Full Stateless",
    "WaitingForOpArchiveUpdate": "Full Stateless",
    "WaitingForQTStateUpdatingPrepare": "Full Stateless",
    "WaitingForQTStateUpdate": "Full Stateless",
}


def plan_for(keys, **fields):
    return choice(*edit(keys, **fields)).plan


def way_back(plan, begun, done):
    return list(dry_run(plan, StepsTaken(begun=begun, done=done)))


def states(plan):
    return list(dict.fromkeys(STEPS[name].state for name in plan.steps if STEPS[name].state in TABLE))


def new_labels():
    """Every server restarts, on the image that it has."""
    return choice(specs.complete(), specs.complete(podLabels={"a": "b"})).plan


@pytest.mark.parametrize("flow", FLOWS)
def test_each_flow_takes_its_steps_in_order(flow):
    plan = plan_for(FLOWS[flow])
    assert plan.flow == flow
    assert states(plan) == [state for state, flows in TABLE.items() if flow in flows.split()]


def test_a_step_that_protects_no_target_is_skipped():
    assert states(plan_for("hp")) == ["WaitingForPodsRemoval", "WaitingForPodsCreation"]
    assert states(plan_for("tnd hp")) == states(plan_for("tnd"))
    assert not [state for state in states(plan_for("ms hp")) if "Cells" in state or "Update" in state]


def test_schedulers_and_agents_stop_before_safe_mode_in_bulk_and_the_plan_says_what_that_means():
    entries = [{"component": {"type": type}, "strategy": {"rollingUpdate": {}}} for type in ("Master", "Scheduler")]
    plan = plan_for("ms sch", image=specs.NEW, updatePlan=entries)
    assert plan.steps.index("stop_schedulers") < plan.steps.index("enable_safe_mode")
    found = {target.component: (target.strategy, target.unchanged) for target in plan.targets}
    assert found == {"ms": ("bulk", False), "sch": ("bulk", False), "ca": ("bulk", True)}
    assert any(note.startswith("schedulers and controller agents stop first") for note in plan.notes)
    assert any("Running operations wait" in line for line in forecast.unavailable(plan))
    assert "stop_schedulers" not in plan_for("tnd sch").steps


def test_every_gate_comes_before_the_first_change_and_the_hold_before_pods_stop():
    steps = choice(*edit("ms"), policy=Policy(True, "0 2 * * * 1h", True)).plan.steps
    gates = [name for name in steps if STEPS[name].is_gate]
    assert steps[:4] == gates == ["await_approval", "preflight", "await_window", "check_health"]
    assert steps[steps.index("build_snapshots") :][:3] == ["build_snapshots", "hold", "remove_pods"]


@pytest.mark.parametrize(
    ("keys", "step"),
    [
        (FLOWS["Full"], "leave_read_only"),
        ("tnd sch", "recover_cells"),
        ("sch qt", "migrate_archive"),
        ("qt", "migrate_query_tracker"),
        ("dnd hp", None),
    ],
)
def test_the_point_of_no_return_is_the_first_step_that_is_not_reversible(keys, step):
    assert plan_for(keys).point_of_no_return == step


def test_such_a_step_on_the_same_image_can_be_undone():
    assert "leave_read_only" in new_labels().steps
    assert new_labels().point_of_no_return is None
    old, new = edit("tnd")
    new["primaryMasters"]["podLabels"] = {"a": "b"}
    assert choice(old, new).plan.point_of_no_return == "recover_cells"


def test_the_way_back_from_stopped_pods_is_the_tail_and_not_the_reverse():
    plan = plan_for(FLOWS["Full"])
    done = plan.steps[: plan.steps.index("create_masters")]
    assert way_back(plan, [*done, "create_masters"], done) == [
        *("remove_pods", "create_masters", "leave_read_only", "create_pods"),
        *("recover_cells", "restore_safe_mode", "start_schedulers", "await_pods"),
    ]


EFFECTS = {
    "enable_safe_mode": {"safe mode": True},
    "restore_safe_mode": {"safe mode": False},
    "remove_cells": {"cells gone": True},
    "recover_cells": {"cells gone": False},
    "build_snapshots": {"read-only": True},
    "leave_read_only": {"read-only": False},
    "stop_schedulers": {"schedulers down": True},
    "start_schedulers": {"schedulers down": False},
    "create_masters": {"masters down": False},
    "create_pods": {"others down": False},
}
RULED_OUT_BY = {
    "leave_read_only": ("masters down",),
    **dict.fromkeys(
        ("remove_cells", "recover_cells", "restore_safe_mode"), ("masters down", "others down", "read-only")
    ),
}


def run(plan, steps, state):
    """A model of the cluster, in which a step fails if what it needs is down."""
    for step in steps:
        assert not [harm for harm in RULED_OUT_BY.get(step, ()) if state.get(harm)], (step, state)
        if step == "remove_pods":
            assert state.get("cells gone") or not plan.stops("TabletNode"), "tablet nodes stop under live cells"
            state |= {"masters down": "create_masters" in plan.steps, "others down": "create_pods" in plan.steps}
        state |= EFFECTS.get(step, {})
    return state


@pytest.mark.parametrize("flow", [*FLOWS, "same image"])
def test_from_every_step_the_way_back_ends_in_service(flow):
    plan = plan_for(FLOWS[flow]) if flow in FLOWS else new_labels()
    steps = plan.steps
    last = steps.index(plan.point_of_no_return) if plan.point_of_no_return else len(steps)
    for at in range(last):
        # A step that was begun may or may not have had its effect.
        for effective, done in ((at, at), (at + 1, at), (at + 1, at + 1)):
            back = way_back(plan, steps[: at + 1], steps[:done])
            state = run(plan, back, run(plan, steps[:effective], {}))
            assert not any(state.values()), (steps[at], back, state)
            assert ("remove_pods" in back) == ("remove_pods" in steps[: at + 1])
            assert ("await_migrations" in back) == ("migrate_archive" in steps[: at + 1])
