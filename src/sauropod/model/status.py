"""The status of a Ytsaurus resource and of its update: upstream's states, with Ready, Reconciling and Stalled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from sauropod.model import controls, marks
from sauropod.model.blocker import Blocker
from sauropod.model.components import KINDS
from sauropod.model.conditions import CREDENTIALS, READY, RECONCILING, STALLED, Condition, Conditions
from sauropod.model.gates import GATED, Gates
from sauropod.model.manifests import dig, label
from sauropod.model.plan import Flow, Strategy
from sauropod.model.policy import Policy
from sauropod.model.rendered import Manifest
from sauropod.model.resources import RESOURCE_KINDS
from sauropod.model.runbook import step_title
from sauropod.model.update import Outcome, Update
from sauropod.model.wording import named

COMPONENTS_READY, UP_TO_DATE, LAST_UPDATE = "ComponentsReady", "UpToDate", "UpdateComplete"
PENDING, MANAGED, TEMPORAL = "ChangesPending", "Managed", "TemporalReachable"
NO_EFFECT = "FieldsWithoutEffect"
SIDECARS_READY, STARTING = "SidecarsReady", "ComponentsStarting"
BACKUP, GOOD_BACKUP, CERTIFICATES = "BackupComplete", "GoodBackup", "CertificatesApplied"
STATE = "State"
"""Its reason is the state of remote nodes, whose status has no field for one."""
READY_TO_WORK, MAINTENANCE, OPERATOR_VERSION = "ReadyToWork", "ClusterMaintenance", "OperatorVersion"
OWN_REPORTS = (
    *(READY, RECONCILING, STALLED, COMPONENTS_READY, UP_TO_DATE, LAST_UPDATE, PENDING, MANAGED, TEMPORAL),
    *(CREDENTIALS, SIDECARS_READY, STARTING, NO_EFFECT, BACKUP, GOOD_BACKUP, CERTIFICATES, STATE),
)
"""The conditions that report on the present, and that the upstream operator does not have."""
INVALID_SPEC, NEEDS_ADOPTION, UPDATE_BLOCKED = "InvalidSpec", "NeedsAdoption", "UpdateBlocked"
"""The reasons for a stall that only a user can end."""
REFUSED = "Refused"
"""The reason of `UpToDate` while a blocked change is one that cannot be made at all."""


class State(StrEnum):
    CREATED = "Created"
    INITIALIZING = "Initializing"
    RUNNING = "Running"
    RECONFIGURATION = "Reconfiguration"
    MAINTENANCE = "Maintenance"
    UPDATE_BLOCKED = "UpdateBlocked"
    UPDATING = "Updating"
    UPDATE_FINISHED = "UpdateFinished"
    UPDATE_CANCELED = "UpdateCanceled"


SETTLED = (State.RUNNING, State.UPDATE_BLOCKED, State.MAINTENANCE)


def ready_condition(type: str, group: str) -> str:
    return f"{type}-{group}Ready" if group else f"{type}Ready"


@dataclass(frozen=True)
class Findings:
    """What one look at a cluster without a running update came to."""

    components: Mapping[str, str]
    """Each component's key, and the type of its Ready condition."""
    waiting: Mapping[str, Blocker] = field(default_factory=dict)
    blocked: Mapping[str, str] = field(default_factory=dict)
    block_message: str = ""
    is_refused: bool = False
    planned: bool = False
    pending_message: str = ""
    shutdown: str | None = None
    policy: Policy = field(default_factory=Policy)
    sidecar_failure: Blocker | None = None
    gates: Gates = field(default_factory=Gates)
    last_update: Update | None = None
    without_effect: Sequence[str] = ()
    """Each field that the spec sets in vain, with the reason."""
    stale_certificates: str = ""
    unregistered_cells: Sequence[int] = ()


class ClusterStatus:
    """A resource's status, being edited."""

    def __init__(self, resource: Manifest, now: datetime) -> None:
        self._before = resource.get("status") or {}
        self.generation = resource["metadata"]["generation"]
        self._resource, self._now = resource, now
        self._observed = self._before.get("observedGeneration")
        self.state = state_of(resource)
        """For a release, its stage."""
        self._update: dict[str, Any] = dict(self._before.get("updateStatus") or {})
        existing = map(Condition.model_validate, self._before.get("conditions") or ())
        self.conditions = Conditions(existing, self.generation, now)

    def stored(self) -> dict[str, Any]:
        """It has only fields that the upstream operator's CRD of this kind keeps."""
        kind, status = RESOURCE_KINDS[self._resource["kind"]], dict[str, Any]()
        if kind.is_remote_nodes:
            if label(self._resource, marks.OWNER) == marks.OURS:
                self.conditions.set(STATE, True, self.state)
            status["releaseStatus"] = "Running" if self.state in SETTLED else "Pending"
        elif not kind.is_release:
            status |= {"state": str(self.state), "updateStatus": self._update}
        elif self.state != State.CREATED:
            status["releaseStatus"] = str(self.state)
        if self._observed is not None and not kind.is_release:
            status["observedGeneration"] = self._observed
        return status | {"conditions": [condition.stored() for condition in self.conditions]}

    @property
    def changed(self) -> bool:
        now = self.stored()
        return any((now.get(key) or None) != (self._before.get(key) or None) for key in now)

    def show_problem(self, reason: str, message: str) -> None:
        """The resource cannot be acted on as it stands."""
        self.observe()
        self.conditions.mark_stalled(reason, message)
        self._not_ready()

    def remember(self, gates: Gates) -> None:
        if gates.message:
            self.conditions.set(GATED, True, "Remembered", gates.message)
        else:
            self.conditions.delete(GATED)

    def show_unmanaged(self) -> None:
        message = "spec.isManaged is false, so nothing is checked or changed"
        self.observe()
        self.conditions.set(MANAGED, False, "NotManaged", message)
        self.conditions.delete(RECONCILING, STALLED)
        self.conditions.set(READY, "Unknown", "NotManaged", message)

    def show_findings(self, findings: Findings) -> None:
        self.observe()
        conditions = self.conditions
        self._show_components(findings)
        self._show_notes(findings)
        self.remember(findings.gates)
        summary = {"blockedComponentsSummary": _summary(findings.blocked)} if findings.blocked else {}
        # The upstream operator goes by this list, and its webhook lets only these cells get their first masters.
        cells = [{"cellTag": tag, "unregistered": True} for tag in findings.unregistered_cells]
        self._update = {"state": "None"} | ({"masterCellsMaintenance": cells} if cells else {}) | summary
        if findings.waiting or findings.planned:
            creating = self.state in (State.CREATED, State.INITIALIZING) and findings.waiting
            self.state = State.INITIALIZING if creating else State.RECONFIGURATION
            self._show_wait(findings)
        elif findings.blocked:
            self.state = State.UPDATE_BLOCKED
            conditions.mark_stalled(UPDATE_BLOCKED, findings.block_message)
        else:
            self.state = State.MAINTENANCE if findings.shutdown else State.RUNNING
            conditions.delete(RECONCILING, STALLED)
        conditions.set(READY_TO_WORK, self.state in (State.RUNNING, State.UPDATE_BLOCKED), self.state)
        conditions.summarize(READY, (STALLED, RECONCILING, COMPONENTS_READY, UP_TO_DATE))

    def show_update(self, update: Update) -> None:
        """Mirrors the record of a running, or just finished, update."""
        if update.journal.snapshots and all(each.is_backed_up for each in update.journal.snapshots):
            self.conditions.set(GOOD_BACKUP, True, "Verified", f"backup {update.backup_name}")
        if update.plan.flow is Flow.BACKUP:  # it disturbs nothing, so the cluster stays as ready as it was
            if update.finished:
                self.conditions.mirror(BACKUP, update.status.conditions)
            return
        self.observe()
        conditions, status, targets = self.conditions, update.status, update.plan.targets
        conditions.mirror(LAST_UPDATE, status.conditions, (False, "Pending", f"update {update.name} is starting"))
        # This outlasts the update if an edit has made the spec invalid meanwhile.
        progress = "has ended, and the spec has not been compared since" if update.finished else "is under way"
        conditions.set(UP_TO_DATE, False, "Updating", f"update {update.name} {progress}")
        self._update |= {
            "state": status.state or "None",
            "updatingComponents": [{"type": t.type} | ({"name": t.group} if t.group else {}) for t in targets],
            "updatingComponentsSummary": _summary(target.component for target in targets),
        }
        ended = State.UPDATE_CANCELED if update.undoing else State.UPDATE_FINISHED
        if not (self.state == State.INITIALIZING and update.plan.scales_in):  # the installation goes on afterwards
            self.state = ended if update.finished else State.UPDATING
        if update.journal.frozen_at:
            for target in (each for each in targets if each.strategy is not Strategy.NONE):
                conditions.set(ready_condition(target.type, target.group), False, "Updating", f"update {update.name}")
            conditions.set(COMPONENTS_READY, False, "Updating", f"update {update.name}")
        conditions.set(READY_TO_WORK, False, self.state)
        mirrored = conditions.get(LAST_UPDATE)
        assert mirrored is not None
        mark = conditions.mark_stalled if status.overdue and not update.finished else conditions.mark_reconciling
        mark(mirrored.reason, mirrored.message)
        self._not_ready()

    def observe(self) -> None:
        self._observed = self.generation
        self.conditions.delete(MANAGED)
        self.remember(Gates.so_far(self._resource))

    def _not_ready(self) -> None:
        self.conditions.summarize(READY, (STALLED, RECONCILING))

    def _show_components(self, findings: Findings) -> None:
        conditions, served = self.conditions, have_served({"status": self._before})
        if new := [type for key, type in findings.components.items() if key in findings.waiting and type not in served]:
            conditions.set(STARTING, True, "NeverReady", " ".join(type.removesuffix("Ready") for type in new))
        else:
            conditions.delete(STARTING)
        for key, type in findings.components.items():
            if blocker := findings.waiting.get(key):
                # The condition's type names the component already.
                conditions.set(type, False, blocker.reason, str(blocker.model_copy(update={"component": None})))
            else:
                conditions.set(type, True, "NeedUpdate" if key in findings.blocked else "Ready")
        current = set(findings.components.values())
        gone = [c.type for c in conditions if c.type.removesuffix("Ready").partition("-")[0] in KINDS]
        conditions.delete(*(type for type in gone if type.endswith("Ready") and type not in current))
        failing_first = sorted(findings.components, key=lambda key: _urgency(findings.waiting.get(key)))
        by_name = {named(key): conditions.get(findings.components[key]) for key in failing_first}
        conditions.aggregate(COMPONENTS_READY, by_name)

    def _show_notes(self, findings: Findings) -> None:
        conditions = self.conditions
        conditions.set(OPERATOR_VERSION, True, "Observed", "Sauropod, standing in for the upstream operator 0.36.0")
        if findings.blocked:
            conditions.set(
                UP_TO_DATE, False, REFUSED if findings.is_refused else UPDATE_BLOCKED, findings.block_message
            )
        else:
            conditions.set(UP_TO_DATE, not findings.planned, "UpdatePlanned" if findings.planned else "UpToDate")
        conditions.delete(
            *(() if findings.pending_message else (PENDING,)), *(() if findings.shutdown else (MAINTENANCE,))
        )
        if findings.pending_message:
            conditions.set(PENDING, True, "AwaitingApproval", findings.pending_message)
        if findings.shutdown:
            conditions.set(MAINTENANCE, True, findings.shutdown, "spec.clusterMaintenance is set")
        if findings.without_effect:
            conditions.set(NO_EFFECT, True, "NoEffect", ". ".join(findings.without_effect))
        else:
            conditions.delete(NO_EFFECT)
        if failure := findings.sidecar_failure:
            conditions.set(SIDECARS_READY, False, failure.reason, str(failure))
        else:
            conditions.delete(SIDECARS_READY)
        if findings.stale_certificates:
            conditions.set(CERTIFICATES, False, "RestartPending", findings.stale_certificates)
        else:
            conditions.delete(CERTIFICATES)
        if (backup := findings.policy.backup) is None:
            conditions.delete(BACKUP, GOOD_BACKUP)
        elif backup.schedule and not conditions.get(GOOD_BACKUP):  # its age then counts from now
            conditions.set(GOOD_BACKUP, False, "NoneYet", "no backup has succeeded yet")
        if findings.last_update:
            conditions.mirror(LAST_UPDATE, findings.last_update.status.conditions)

    def _show_wait(self, findings: Findings) -> None:
        for key, blocker in sorted(findings.waiting.items(), key=lambda item: _urgency(item[1])):
            since = self.conditions.get(findings.components.get(key, COMPONENTS_READY))  # it may have left the spec
            waited = (self._now - since.last_transition_time).total_seconds() if since else 0
            if waited > findings.policy.patience(blocker):
                return self.conditions.mark_stalled(blocker.reason, str(blocker))
        shown = self.conditions.get(COMPONENTS_READY if findings.waiting else UP_TO_DATE)
        assert shown is not None
        return self.conditions.mark_reconciling(shown.reason, shown.message)


def describe_update(update: Update, now: datetime) -> None:
    """Brings the record's phase and conditions into line with the rest of its status."""
    status = update.status
    conditions = Conditions(status.conditions, update.metadata.get("generation", 1), now)
    if status.outcome:
        status.phase = status.outcome
        conditions.delete(RECONCILING, STALLED)
        message = f"update {update.name}: {status.message}"
        conditions.set(READY, status.outcome is Outcome.SUCCEEDED, status.outcome, message)
    else:
        moving = "RollingBack" if update.undoing else "Running" if update.journal.frozen_at else "Pending"
        status.phase = "Paused" if status.paused_since else moving
        mark = conditions.mark_stalled if status.overdue else conditions.mark_reconciling
        mark(status.blocker.reason if status.blocker else status.phase, _sentence(update))
        conditions.summarize(READY, (STALLED, RECONCILING))
    status.conditions = list(conditions)


def state_of(resource: Manifest) -> str:
    kind, status = RESOURCE_KINDS[resource.get("kind", marks.YTSAURUS)], resource.get("status") or {}
    if not kind.is_remote_nodes:
        return str(status.get("releaseStatus" if kind.is_release else "state") or State.CREATED)
    upstreams = {"Running": State.RUNNING, "Pending": State.RECONFIGURATION}.get(status.get("releaseStatus", ""))
    ours = (each["reason"] for each in status.get("conditions") or () if each["type"] == STATE)
    return str(next(ours, upstreams or State.CREATED))


def observed_generation(resource: Manifest) -> int | None:
    """A release's status has no field for it, so its condition `Ready` tells."""
    conditions = dig(resource, "status", "conditions", default=())
    ready = next((each.get("observedGeneration") for each in conditions if each["type"] == READY), None)
    observed: int | None = dig(resource, "status", "observedGeneration", default=ready)
    return observed


def is_initializing(resource: Manifest) -> bool:
    return state_of(resource) in (State.CREATED, State.INITIALIZING)


def have_served(resource: Manifest) -> set[str]:
    """The types of its conditions, without the Ready conditions of components that have yet to be ready."""
    messages = {each["type"]: each.get("message", "") for each in dig(resource, "status", "conditions", default=[])}
    return messages.keys() - {f"{name}Ready" for name in messages.get(STARTING, "").split()}


def is_unsettled(resource: Manifest) -> bool:
    """Whether its status says that something is being done or waited for."""
    reasons = {each["type"]: each["reason"] for each in dig(resource, "status", "conditions", default=[])}
    return RECONCILING in reasons or reasons.get(STALLED) not in (None, INVALID_SPEC, NEEDS_ADOPTION, UPDATE_BLOCKED)


def _sentence(update: Update) -> str:
    status = update.status
    parts = [f"update {update.name}", step_title(status.step, update.undoing) if status.step else "starting"]
    if status.overdue:
        parts[-1] += " (past its deadline, and still trying)"
    if status.paused_since and controls.is_down(update):
        parts.insert(0, "THE CLUSTER IS DOWN")
    text = ": ".join([*parts, *([str(status.blocker)] if status.blocker else [])])
    if status.rollback:
        return f"{text}. It turned back: {status.rollback.reason}"
    cancel = controls.last_request(update, controls.Control.CANCEL)
    return f"{text}. Cancel was refused: the update is past its point of no return" if cancel else text


def _urgency(blocker: Blocker | None) -> tuple[bool, bool]:
    """Failures first, then what is being waited for, then what only waits for those."""
    return (blocker is None or not blocker.failing, blocker is None or blocker.reason == "Blocked")


def _summary(keys: Iterable[str]) -> str:
    return "{" + " ".join(keys) + "}"
