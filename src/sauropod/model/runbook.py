"""The runbook: every step that an update can take, in order, and the way back from any of them.

The four flows are this one table, less the steps that protect components which are not restarting.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto

from sauropod.model.drift import Cause
from sauropod.model.plan import (
    DATA_NODE,
    FRONT_PROXIES,
    MASTER,
    MIGRATIONS,
    OPERATION_RUNNERS,
    STATEFUL,
    STORAGE,
    TABLET_NODE,
    Plan,
    Strategy,
    Target,
)
from sauropod.model.rendered import TaskName

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0


class Role(Enum):
    GATE = auto()
    """Disturbs nothing. While only gates have run, the plan follows the spec."""
    CHANGE = auto()
    BOLD = auto()
    """On a new image, it cannot be undone."""


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    state: str | None
    """`status.updateStatus.state` while it runs. None leaves the state as it was."""
    concerns: Callable[[Plan], list[Target]]
    """The targets for which it is needed. With none, it is skipped."""
    deadline: float = 15 * MINUTE
    role: Role = Role.CHANGE


def _masters(plan: Plan) -> list[Target]:
    return plan.stops(MASTER)


def _tablet_nodes(plan: Plan) -> list[Target]:
    return plan.stops(TABLET_NODE)


def _schedulers(plan: Plan) -> list[Target]:
    return plan.touches(*OPERATION_RUNNERS) if _masters(plan) else []


def _bulk(plan: Plan) -> list[Target]:
    return plan.having(Strategy.BULK)


def _other_pods(plan: Plan) -> list[Target]:
    return [target for target in _bulk(plan) if target not in _masters(plan)]


def _all_if(condition: Callable[[Plan], object]) -> Callable[[Plan], list[Target]]:
    return lambda plan: plan.targets if condition(plan) else []


def _each_if(condition: Callable[[Target], object]) -> Callable[[Plan], list[Target]]:
    return lambda plan: [target for target in plan.targets if condition(target)]


def _leaving(plan: Plan) -> list[Target]:
    return plan.having(Strategy.REMOVE, Strategy.SCALE_IN)


def asks_before_stopping(plan: Plan) -> bool:
    """Whether it only stops pods, and needs the masters to drain them."""
    return plan.scales_in and any(target.drains for target in plan.targets)


def _runs(task: TaskName) -> Callable[[Plan], list[Target]]:
    return lambda plan: plan.runs(task)


def checks_cluster(plan: Plan) -> bool:
    return bool(plan.touches(*STATEFUL, DATA_NODE))


_CHECKED = _all_if(
    lambda plan: checks_cluster(plan) or asks_before_stopping(plan) or any(t.pre_checks for t in plan.targets)
)
_UPDATED = _all_if(lambda plan: not plan.scales_in)
_LAST_PROXIES = _each_if(lambda target: target.component == FRONT_PROXIES and target.shuts_down and target.drains)
_GROWN = _each_if(lambda target: any(reason.cause is Cause.CLAIM_SIZE for reason in target.reasons))
_ARCHIVE, _QT, _QA = map(_runs, MIGRATIONS)
_GATE, _BOLD = Role.GATE, Role.BOLD

# fmt: off
RUNBOOK = (
    Step("await_approval", "Wait for approval", None, _all_if(lambda plan: plan.needs_approval), math.inf, _GATE),
    Step("preflight", "Pull images and try the change", "WaitingForImageHeater", lambda plan: plan.restarts, HOUR, _GATE),  # noqa: E501
    Step("await_window", "Wait for the maintenance window", None, _all_if(lambda plan: plan.window or plan.earlier_window), 35 * DAY, _GATE),  # noqa: E501
    Step("check_health", "Check health", "PossibilityCheck", _CHECKED, HOUR, _GATE),
    Step("save_snapshots", "Build snapshots", "WaitingForSnapshots", _LAST_PROXIES, 2 * HOUR),
    Step("scale_in", "Drain and stop pods", "WaitingForPodsRemoval", lambda plan: plan.having(Strategy.SCALE_IN), 7 * DAY),  # noqa: E501
    Step("expand_claims", "Expand volume claims", None, _GROWN),
    Step("real_chunk_locations", "Check chunk locations", "WaitingForImaginaryChunksAbsence", lambda plan: plan.touches(MASTER, DATA_NODE)),  # noqa: E501
    Step("roll_masters", "Roll masters", "WaitingForMasterReady", lambda plan: plan.rolls(masters=True), 2 * HOUR),
    Step("stop_schedulers", "Stop schedulers and controller agents", "WaitingForSafeModeEnabled", _schedulers),

    # The cluster takes no writes from here...
    Step("enable_safe_mode", "Enable safe mode", "WaitingForSafeModeEnabled", _masters, 5 * MINUTE),
    Step("save_cells", "Save tablet cells", "WaitingForTabletCellsSaving", _tablet_nodes, 5 * MINUTE),
    Step("remove_cells", "Remove tablet cells", "WaitingForTabletCellsRemovingStart", _tablet_nodes, 5 * MINUTE),
    Step("await_cells_removed", "Wait for the cells to go", "WaitingForTabletCellsRemoved", _tablet_nodes, HOUR),
    Step("build_snapshots", "Build read-only snapshots", "WaitingForSnapshots", _masters, 2 * HOUR),
    Step("hold", "Hold for the snapshots to be copied", None, lambda plan: _masters(plan) if plan.holds else []),
    Step("remove_pods", "Remove pods", "WaitingForPodsRemoval", _bulk),
    Step("create_masters", "Create master pods", "WaitingForMasterReady", _masters, 2 * HOUR),
    Step("leave_read_only", "Leave read-only", "WaitingForMasterExitReadOnly", _masters, 2 * HOUR, _BOLD),
    Step("create_pods", "Create the other pods", "WaitingForPodsCreation", _other_pods, 30 * MINUTE),
    Step("recover_cells", "Recover tablet cells", "WaitingForTabletCellsRecovery", _tablet_nodes, HOUR, _BOLD),
    Step("restore_safe_mode", "Restore safe mode", "WaitingForSafeModeDisabled", _masters, 5 * MINUTE),
    # ...to here.

    Step("roll_pods", "Roll the other pods", "WaitingForPodsCreation", lambda plan: plan.rolls(masters=False), HOUR),
    Step("remove_groups", "Drain and delete removed groups", "WaitingForPodsRemoval", lambda plan: plan.having(Strategy.REMOVE), 7 * DAY),  # noqa: E501
    Step("sidecar_users", "Create sidecar users", "WaitingForSidecarsInitialize", _runs(TaskName.SIDECAR_USERS)),
    Step("patch_cypress", "Apply Cypress patches", "WaitingForCypressPatch", _UPDATED),
    Step("await_schedulers", "Wait for schedulers", "WaitingForOpArchiveUpdatingPrepare", _ARCHIVE),
    Step("migrate_archive", "Migrate the operations archive", "WaitingForOpArchiveUpdate", _ARCHIVE, 6 * HOUR, _BOLD),
    Step("await_query_trackers", "Wait for query trackers", "WaitingForQTStateUpdatingPrepare", _QT),
    Step("migrate_query_tracker", "Migrate query tracker state", "WaitingForQTStateUpdate", _QT, 6 * HOUR, _BOLD),
    Step("update_yql", "Update the YQL environment", "WaitingForYqlaUpdate", _runs(TaskName.YQL_ENVIRONMENT)),
    Step("await_queue_agents", "Wait for queue agents", "WaitingForQAStateUpdatingPrepare", _QA),
    Step("migrate_queue_agent", "Migrate queue agent state", "WaitingForQAStateUpdate", _QA, 6 * HOUR, _BOLD),
    Step("prepare_log_delivery", "Prepare log delivery", "WaitingForTimbertruckPrepared", _each_if(lambda t: t.delivers_logs)),  # noqa: E501
    Step("await_pods", "Wait for the remaining pods", None, _UPDATED, 30 * MINUTE),
)
_ONLY_ON_THE_WAY_BACK = (
    Step("await_migrations", "Let running migrations end", None, lambda plan: plan.runs(*MIGRATIONS), 6 * HOUR),
    Step("start_schedulers", "Start schedulers and controller agents", None, _schedulers),
    Step("restore_groups", "Bring back the pods that were to go", "WaitingForPodsCreation", _leaving),
)
# fmt: on
STEPS = {step.name: step for step in (*RUNBOOK, *_ONLY_ON_THE_WAY_BACK)}
RESTORES_SERVICE = ("leave_read_only", "create_pods", "recover_cells", "restore_safe_mode")


def steps_for(plan: Plan) -> list[str]:
    return [step.name for step in RUNBOOK if step.concerns(plan)]


def point_of_no_return(plan: Plan) -> str | None:
    """The first bold step that runs on a new image."""
    bold = (step for step in RUNBOOK if step.role is Role.BOLD)
    return next((step.name for step in bold if any(target.changes_image for target in step.concerns(plan))), None)


def way_back(plan: Plan, begun: Collection[str], done: Collection[str]) -> list[str]:
    """The steps that return the cluster to service on the previous revisions, given how far the update came.

    It is the runbook's own tail, not the steps in reverse: undoing in reverse would need a proxy that is down.
    """
    cells_are_back = "recover_cells" in begun
    pods_stopped = "remove_pods" in begun
    wanted = [
        ("await_migrations", any(name.startswith("migrate_") for name in begun)),
        ("restore_groups", "remove_groups" in begun or "scale_in" in begun),
        ("roll_pods", "roll_pods" in begun),
        # Tablet nodes never stop under live cells, and a removal that has begun cannot be called off.
        ("save_cells", cells_are_back),
        ("remove_cells", cells_are_back or ("remove_cells" in begun and "remove_cells" not in done)),
        ("await_cells_removed", cells_are_back),
        ("remove_pods", pods_stopped),
        ("create_masters", pods_stopped),
        ("leave_read_only", "build_snapshots" in begun and "leave_read_only" not in done),
        ("create_pods", pods_stopped),
        ("recover_cells", "save_cells" in begun),
        ("restore_safe_mode", "enable_safe_mode" in begun and "restore_safe_mode" not in done),
        ("start_schedulers", "stop_schedulers" in begun),
        ("roll_masters", "roll_masters" in begun),
        ("await_pods", True),
    ]
    return [name for name, needed in wanted if needed and STEPS[name].concerns(plan)]


def stops_storage(plan: Plan) -> bool:
    return any(plan.stops(type) for type in STORAGE)
