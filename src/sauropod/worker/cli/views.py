"""Plans, updates and clusters as lines of text."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sauropod.activities.preview import Preview
from sauropod.model import controls
from sauropod.model.conditions import READY
from sauropod.model.manifests import dig
from sauropod.model.plan import Plan, Strategy
from sauropod.model.progress import Progress, step_title
from sauropod.model.rendered import Manifest
from sauropod.model.runbook import STEPS
from sauropod.model.status import NO_EFFECT, PENDING, TEMPORAL
from sauropod.model.update import StepRecord, Update
from sauropod.model.wire import utcnow

_HOW = {
    Strategy.BULK: "restarts all at once",
    Strategy.ROLLING: "rolls",
    Strategy.ON_DELETE: "restarts as you delete its pods",
    Strategy.REMOVE: "is drained and deleted; its claims stay",
}


def preview_lines(preview: Preview) -> Iterator[str]:
    if plan := preview.plan:
        yield f"{preview.cluster}: {plan.flow} update, plan {plan.id}"
        yield from _plan_lines(plan)
        yield from _section("Unavailable", preview.unavailable or ["nothing"])
        yield f"Expected downtime: {_expectation(preview)}"
    else:
        yield f"{preview.cluster}: {'nothing restarts' if preview.has_changes else 'no changes'}"
    yield from _section("Without a restart", preview.without_restart)
    yield from _section("Blocked", [f"{key}: {reason}" for key, reason in preview.blocked.items()])
    if preview.pending:
        yield f"Pending until approved, or until their next restart: {', '.join(preview.pending)}"
    yield from (f"Note: {note}" for note in preview.notes)


def cluster_report(resource: Manifest, update: Update | None) -> dict[str, Any]:
    status = resource.get("status", {})
    conditions = {each["type"]: each for each in status.get("conditions", ())}
    is_current = status.get("observedGeneration") == resource["metadata"]["generation"]
    report = {
        "name": resource["metadata"]["name"],
        "namespace": resource["metadata"]["namespace"],
        "state": status.get("state", "Created"),
        "updateState": dig(status, "updateStatus", "state", default="None"),
        "observed": is_current,
        "ready": is_current and dig(conditions, READY, "status") == "True",
        "message": dig(conditions, READY, "message", default=""),
        "warnings": [conditions[type]["message"] for type in (TEMPORAL, PENDING, NO_EFFECT) if type in conditions],
        "conditions": status.get("conditions", []),
    }
    return report | {"update": update and update_report(update)}


def update_report(update: Update) -> dict[str, Any]:
    progress = Progress.of(update, utcnow())
    facts = {
        "name": update.name,
        "createdAt": update.metadata["creationTimestamp"],
        "flow": update.plan.flow,
        "plan": update.plan.stored(),
        "down": controls.is_down(update),
        "cancelWould": progress.cancel_would,
    }
    return facts | update.status.stored()


def status_lines(report: dict[str, Any], update: Update | None) -> Iterator[str]:
    verdict = (
        "ready" if report["ready"] else "not ready" if report["observed"] else "no worker has seen its latest spec"
    )
    yield f"{report['namespace']}/{report['name']}: {report['state']}, {verdict}"
    if report["message"] and not (update and update.locked):
        yield report["message"]
    yield from report["warnings"]
    if update and update.locked:
        yield from _update_lines(update)
    elif update:
        yield f"Last update: {update.name}, {update.status.phase}: {update.status.message}"


def step_line(step: StepRecord, now: datetime) -> str:
    return (
        f"  {'done' if step.finished_at else 'now ':4}  {step.seconds(now):7.1f} s  {step_title(step.name, step.undo)}"
    )


def history_lines(updates: Sequence[Update]) -> Iterator[str]:
    rows = [("NAME", "FLOW", "PLAN", "STARTED", "OUTCOME", "DOWNTIME", "MESSAGE")]
    for update in updates:
        status, plan = update.status, update.plan
        downtime = "-" if status.downtime_seconds is None else f"{status.downtime_seconds:.1f} s"
        started = update.metadata["creationTimestamp"]
        rows.append((update.name, plan.flow, plan.id, started, status.phase, downtime, status.message or ""))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    yield lines[0]
    for line, update in zip(lines[1:], updates, strict=True):
        yield line
        yield from _request_lines(update)


def _update_lines(update: Update) -> Iterator[str]:
    status, now = update.status, utcnow()
    yield f"Update {update.name}: {update.plan.flow}, plan {update.plan.id}, {status.phase}"
    if status.paused_since and controls.is_down(update):
        yield "THE CLUSTER IS DOWN, and stays down until the update is resumed or cancelled"
    yield from (step_line(step, now) for step in status.steps if step.finished_at or step.undo == update.undoing)
    begun = update.begun(undo=update.undoing)
    yield from (f"{'':19}{step_title(name, update.undoing)}" for name in update.route if name not in begun)
    if status.rollback:
        yield f"It turned back: {status.rollback.reason}"
    if status.blocker:
        yield f"Waiting{' past its deadline' if status.overdue else ''}: {status.blocker}"
    if batch := update.journal.batch:
        since = f"since {batch.since:%H:%M:%S} UTC, {batch.retries} retries"
        yield f"Batch: {', '.join(batch.pods)}: {batch.reason} {since}"
    for snapshot in update.journal.snapshots:
        yield f"Snapshot {snapshot.snapshot_id} of cell {snapshot.cell_id}: {', '.join(snapshot.locations)}"
    yield from _request_lines(update)
    yield f"Cancel would {controls.cancel_effect(update)}"


def _request_lines(update: Update) -> Iterator[str]:
    for request in update.status.requests:
        asked = " ".join(filter(None, (request.control, request.value)))
        refused = "" if request.accepted else f", refused: {request.answer}"
        yield f"  {request.at:%Y-%m-%dT%H:%M:%SZ} {asked} through {request.route}{refused}"


def _plan_lines(plan: Plan) -> Iterator[str]:
    for target in plan.targets:
        yield f"  {target.component} {'has no pods, and is rewritten' if target.stopped else _HOW[target.strategy]}"
        yield from (f"    {reason}" for reason in target.reasons)
    yield from (f"Note: {note}" for note in plan.notes)
    mark = "  <- point of no return"
    yield from _section("Steps", [STEPS[name].title + mark * (name == plan.point_of_no_return) for name in plan.steps])
    if not plan.point_of_no_return:
        yield "It has no point of no return: it can be cancelled until it ends"


def _expectation(preview: Preview) -> str:
    if preview.past_updates:
        return (
            f"{preview.expected_downtime_seconds:.1f} s, the median of {preview.past_updates} earlier updates like it"
        )
    return "none" if preview.expected_downtime_seconds == 0 else "unknown; this cluster has had no update like it"


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"{title}:"
        yield from (f"  {line}" for line in lines)


class StepLog:
    """Tells an update as it goes: each step once it is done, and what a step waits for when that changes."""

    def __init__(self) -> None:
        self._told: set[object] = set()

    def news(self, update: Update) -> Iterator[str]:
        status = update.status
        lines: list[tuple[object, str]] = [
            ((s.name, s.undo), step_line(s, utcnow())) for s in status.steps if s.finished_at
        ]
        if status.blocker and status.step:
            waiting = f"{'':19}{step_title(status.step, update.undoing)}: {status.blocker}"
            lines.append((waiting, waiting))
        for key, line in lines:
            if (update.name, key) not in self._told:
                self._told.add((update.name, key))
                yield line
