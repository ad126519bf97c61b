"""What workflows and activities say to each other. All of it lands in histories, so it is small and holds no secret."""

from datetime import datetime
from enum import StrEnum

from sauropod.model import controls
from sauropod.model.controls import Control
from sauropod.model.plan import Flow
from sauropod.model.runbook import STEPS
from sauropod.model.update import Update
from sauropod.model.wire import Wire

DRIFT_DETECTED, STEP_PROGRESS, PROGRESS = "drift_detected", "step_progress", "progress"
RECONCILE = "Reconcile"
OBSERVE, CONVERGE, REQUEST = "observe", "converge", "request"
READ_RECORD, FINISH = "read_record", "finish"
"""The names of the activities. Each step of the runbook is one too."""
SEARCH_CLUSTER, SEARCH_FLOW, SEARCH_STEP = "YtsaurusCluster", "YtsaurusFlow", "YtsaurusStep"


class ClusterRef(Wire):
    namespace: str
    name: str
    searchable: bool = False
    """Temporal knows our search attributes."""

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def workflow_id(self) -> str:
        return f"ytsaurus/{self}"

    @property
    def update_workflow_id(self) -> str:
        return f"{self.workflow_id}/update"


class UpdateRef(Wire):
    cluster: ClusterRef
    name: str
    flow: Flow
    plan_id: str
    components: str


class Action(StrEnum):
    NOTHING = "nothing"
    CONVERGE = "converge"
    """Create, scale or repair: there is something to write that restarts nothing."""
    UPDATE = "update"


class Decision(Wire):
    action: Action = Action.NOTHING
    summary: str = ""
    update: UpdateRef | None = None
    retry_after: float | None = None
    """Seconds after which to look again, at something that no watch reports."""


class ControlRequest(Wire):
    cluster: ClusterRef
    control: Control
    route: str
    plan_id: str | None = None
    update: str | None = None


class StepProgress(Wire):
    title: str
    seconds: float | None = None
    """How long it took; absent until it is done."""


class Progress(Wire):
    """The answer to the `progress` query."""

    update: str = ""
    plan_id: str = ""
    flow: str = ""
    phase: str = ""
    step: str | None = None
    """The step that is running or runs next; absent when only the record is left to close."""
    undoing: bool = False
    state: str | None = None
    blocker: str | None = None
    cancel_would: str = ""
    message: str | None = None
    steps: list[StepProgress] = []

    @classmethod
    def of(cls, update: Update, now: datetime) -> "Progress":
        def line(name: str, undo: bool, seconds: float | None) -> StepProgress:
            return StepProgress(title=step_title(name, undo), seconds=seconds)

        status, begun = update.status, update.begun(undo=update.undoing)
        past = [line(s.name, s.undo, round(s.seconds(now), 2) if s.finished_at else None) for s in status.steps]
        ahead = [line(name, update.undoing, None) for name in update.route if name not in begun and not update.finished]
        return cls(
            update=update.name,
            plan_id=update.plan.id,
            flow=update.plan.flow,
            phase=status.phase,
            step=update.next_step,
            undoing=update.undoing,
            state=status.state,
            blocker=str(status.blocker) if status.blocker else None,
            cancel_would=controls.cancel_effect(update),
            message=status.rollback.reason if status.rollback else status.message,
            steps=past + ahead,
        )


def step_title(name: str, undo: bool) -> str:
    title = STEPS[name].title
    return f"Going back: {title[0].lower()}{title[1:]}" if undo else title
