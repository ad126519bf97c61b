"""What workflows and activities say to each other. All of it lands in histories, so it is small and holds no secret."""

from datetime import datetime

from pydantic import Field

from sauropod.model import controls, marks
from sauropod.model.controls import Control
from sauropod.model.plan import Flow
from sauropod.model.runbook import STEPS
from sauropod.model.update import Update
from sauropod.model.wire import StoredModel
from sauropod.model.wording import named

DRIFT_DETECTED, STEP_PROGRESS, PROGRESS = "drift_detected", "step_progress", "progress"
RECONCILE = "Reconcile"
UID_MEMO = "uid"
"""The key of a workflow's memo that repeats `ClusterRef.uid`, for those who describe the workflow."""
CONVERGE, REQUEST, FINISH = "converge", "request", "finish"
"""The names of the activities. Each step of the runbook is one too."""
SEARCH_CLUSTER, SEARCH_FLOW, SEARCH_STEP = "YtsaurusCluster", "YtsaurusFlow", "YtsaurusStep"


class ClusterRef(StoredModel):
    """Names a resource that Sauropod manages."""

    kind: str = marks.YTSAURUS
    namespace: str
    name: str
    installation: str = ""
    """Names the Kubernetes cluster, where several share a Temporal namespace."""
    uid: str = ""
    """That of the resource or record that a workflow was started for. No other Kubernetes cluster has it."""
    searchable: bool = False
    """Temporal knows our search attributes."""

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def workflow_id(self) -> str:
        return f"{self.installation}/{self.kind.lower()}/{self}".removeprefix("/")

    @property
    def update_workflow_id(self) -> str:
        return f"{self.workflow_id}/update"


class UpdateRef(StoredModel):
    cluster: ClusterRef
    name: str
    flow: Flow
    plan_id: str
    components: str

    @classmethod
    def of(cls, cluster: ClusterRef, update: Update) -> "UpdateRef":
        components = named(*(target.component for target in update.plan.targets))
        cluster = cluster.model_copy(update={"uid": update.metadata["uid"]})
        return cls(
            cluster=cluster, name=update.name, flow=update.plan.flow, plan_id=update.plan.id, components=components
        )


class ControlRequest(StoredModel):
    cluster: ClusterRef
    control: Control
    route: str
    plan_id: str | None = None
    update: str | None = None


class StepProgress(StoredModel):
    title: str
    seconds: float | None = None
    """How long it took; absent until it is done."""


class Progress(StoredModel):
    """The answer to the `progress` query."""

    at: float = 0
    """When this was so, in Unix time."""
    update: str = ""
    plan_id: str = ""
    flow: str = ""
    phase: str = ""
    step: str | None = None
    """The step that is running or runs next; absent when only the record is left to close."""
    title: str = ""
    closed: bool = False
    """The update has ended and no longer locks the cluster."""
    undoing: bool = False
    state: str | None = None
    blocker: str | None = None
    cancel_would: str = ""
    message: str | None = None
    steps: list[StepProgress] = Field(default_factory=list)

    @classmethod
    def of(cls, update: Update, now: datetime) -> "Progress":
        def line(name: str, undo: bool, seconds: float | None) -> StepProgress:
            return StepProgress(title=step_title(name, undo), seconds=seconds)

        status, begun = update.status, update.begun(undo=update.undoing)
        past = [line(s.name, s.undo, round(s.seconds(now), 2) if s.finished_at else None) for s in status.steps]
        ahead = [line(name, update.undoing, None) for name in update.route if name not in begun and not update.finished]
        return cls(
            at=now.timestamp(),
            title=step_title(update.next_step, update.undoing) if update.next_step else "Close the record",
            update=update.name,
            plan_id=update.plan.id,
            flow=update.plan.flow,
            phase=status.phase,
            step=update.next_step,
            closed=not update.locked,
            undoing=update.undoing,
            state=status.state,
            blocker=str(status.blocker) if status.blocker else None,
            cancel_would=controls.cancel_effect(update),
            message=status.rollback.reason if status.rollback else status.message,
            steps=past + ahead,
        )

    def markdown(self) -> str:
        """For Temporal's web UI. Text from containers and specs goes in code spans, so it stays text."""
        facts = {
            "Update": self.update and f"{self.update}, plan {self.plan_id}",
            "Phase": self.phase,
            "Step": "" if self.closed else self.title,
            "Waiting for": self.blocker,
            "Note": self.message,
            "Cancel would": self.cancel_would,
        }
        lines = [f"**{name}:** `{' '.join(text.replace('`', ' ').split())}`" for name, text in facts.items() if text]
        steps = [f"1. {s.title}" + ("" if s.seconds is None else f": done in {s.seconds} s") for s in self.steps]
        return "\n\n".join([*lines, "\n".join(steps)])


class Assignment(StoredModel):
    """The argument of a flow."""

    update: UpdateRef
    progress: Progress


class Decision(StoredModel):
    """What is left once nothing more can be created, scaled or repaired."""

    summary: str = ""
    assignment: Assignment | None = None
    retry_after: float | None = None
    """Seconds after which to look again, at something that no watch reports."""


def step_title(name: str, undo: bool) -> str:
    title = STEPS[name].title
    return f"Going back: {title[0].lower()}{title[1:]}" if undo else title
