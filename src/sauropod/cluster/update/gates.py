"""The steps that disturb nothing. While only these have run, the update follows the spec."""

import time
from collections.abc import Awaitable, Callable

from sauropod.clients.context import FAILURES, failure_blocker
from sauropod.cluster import health
from sauropod.cluster.assessment import Assessment
from sauropod.cluster.reconcile.stages import converge
from sauropod.cluster.reconcile.work import AssessedCluster
from sauropod.cluster.update.attempt import Attempt, OnDeadline, Probe, RestartError
from sauropod.model import controls, marks
from sauropod.model.blocker import Blocker, is_ready, ready_count, stuck_terminating
from sauropod.model.controls import Control
from sauropod.model.manifests import annotation, name_of, selector_of
from sauropod.model.plan import MASTER, STATEFUL, STORAGE, Target
from sauropod.model.planner import explain
from sauropod.model.policy import Window
from sauropod.model.update import Outcome, Update
from sauropod.model.wire import utcnow
from sauropod.model.wording import kind_of

IMPOSSIBLE = "ImpossibleToStart"
_LOOK_AFTER = (1, 30)
"""Seconds between looks at the cluster: when its objects have changed, and otherwise."""


async def await_approval(attempt: Attempt) -> None:
    async def approved() -> Blocker | None:
        if controls.is_approved(attempt.update):
            return None
        if annotation(attempt.resource, marks.APPROVED_PLAN) == attempt.plan.id:
            await attempt.save(lambda update: controls.log_approval(update, attempt.resource, utcnow()))
            return None
        message = f"plan {attempt.plan.id} waits for approval"
        return Blocker(reason="AwaitingApproval", message=message, next_command=attempt.command(Control.APPROVE))

    await attempt.until(following(attempt, approved), OnDeadline.STALL)


async def await_window(attempt: Attempt) -> None:
    async def is_open() -> Blocker | None:
        return _closed_window(attempt)

    await attempt.until(following(attempt, is_open), OnDeadline.STALL)


async def check_health(attempt: Attempt) -> None:
    async def is_healthy() -> Blocker | None:
        return await _ill_health(attempt, await follow_spec(attempt))

    await attempt.until(is_healthy, OnDeadline.STALL, state=IMPOSSIBLE)


async def freeze(attempt: Attempt) -> None:
    """The last look before the first change. It repeats every gate, because any may have closed since it passed."""

    async def frozen() -> Blocker | None:
        assessment = await follow_spec(attempt)
        if blocker := _closed_window(attempt) or await _ill_health(attempt, assessment):
            return blocker
        replicas = {target.component: _replicas(assessment, target.component) for target in attempt.plan.targets}
        needed = {target.component: _needed(assessment, target) for target in attempt.plan.targets}

        def freeze(update: Update) -> None:
            if update.status.state == IMPOSSIBLE:
                update.status.state = "PossibilityCheck"
            update.journal.frozen_at, update.journal.replicas, update.journal.needed = utcnow(), replicas, needed
            update.journal.deadlines = dict(assessment.policy.deadlines)
            update.journal.images = dict(assessment.situation.facts) | update.journal.images

        await attempt.save(freeze)
        return None

    await attempt.until(frozen, OnDeadline.STALL, state=IMPOSSIBLE)


async def follow_spec(attempt: Attempt) -> Assessment:
    """Ends the update if the spec no longer asks for this very plan. Meanwhile, it scales and repairs."""
    assessment = await attempt.assess()
    if assessment is None:
        await attempt.turn_back(Outcome.CANCELLED, "the spec has become invalid", hold=False)
        raise RestartError
    choice = assessment.choice
    if choice.plan is None:
        reason = f"it is now blocked: {explain(choice.blocked)}" if choice.blocked else "the spec was reverted"
        await attempt.turn_back(Outcome.CANCELLED, reason, hold=False)
    elif choice.plan.id != attempt.plan.id:
        await attempt.turn_back(Outcome.SUPERSEDED, "its inputs have changed, so a new plan follows", hold=False)
    assessed = AssessedCluster(attempt.context, attempt.kube, assessment)
    result = await converge(assessed, act=True)
    if result.busy:
        await attempt.turn_back(Outcome.SUPERSEDED, "a migration must end first", hold=False)
    return await follow_spec(attempt) if result.progressed else assessment


def following(attempt: Attempt, probe: Probe, follow: Callable[[Attempt], Awaitable[object]] = follow_spec) -> Probe:
    """The same probe, with an eye on the spec for as long as it waits."""
    changes = attempt.context.changes[f"{attempt.update.namespace}/{attempt.update.spec.cluster}"]
    looked_at, seen = time.monotonic(), (changes.controls.count, changes.anything.count)

    async def probe_and_follow() -> Blocker | None:
        nonlocal looked_at, seen
        try:
            blocker = await probe()
        except FAILURES as error:
            blocker = failure_blocker(error)
        now = (changes.controls.count, changes.anything.count)
        if blocker and (now[0] != seen[0] or time.monotonic() - looked_at > _LOOK_AFTER[now == seen]):
            looked_at, seen = time.monotonic(), now
            await follow(attempt)
        return blocker

    return probe_and_follow


def _closed_window(attempt: Attempt) -> Blocker | None:
    def opening(window: str | None) -> str | None:
        at = Window.parse(window).next_opening(utcnow()) if window else None
        return at.isoformat(" ") if at else None

    if controls.EARLIER_WINDOW not in controls.waived(attempt.update) and (at := opening(attempt.plan.earlier_window)):
        return Blocker(
            reason="AwaitingWindow",
            message=f"this edit also changed the maintenance window, and the one from before it opens at {at}",
            next_command=attempt.command("approve", "--waive", controls.EARLIER_WINDOW),
        )
    if at := opening(attempt.plan.window):
        return Blocker(reason="AwaitingWindow", message=f"the maintenance window opens at {at}")
    return None


async def _ill_health(attempt: Attempt, assessment: Assessment) -> Blocker | None:
    desired, waived = assessment.desired, controls.waived(attempt.update)
    down = {name_of(pod) for pod in assessment.observed.pods if not is_ready(pod)}
    checks = health.checks_for(attempt.plan, desired.inputs.spec, desired.components, down)
    checks = {name: check for name, check in checks.items() if name not in waived}
    failed = await health.failures(await attempt.yt(), checks) if checks else {}
    if controls.PODS_CHECK not in waived and (stuck := await _stuck_pod(attempt, assessment)):
        failed[controls.PODS_CHECK] = stuck.message
    if controls.STORAGE_CHECK not in waived and (short := _storage_that_is_down(attempt, assessment)):
        failed[controls.STORAGE_CHECK] = short
    if not failed:
        return None
    first = next(iter(failed))
    message = "; ".join(f"{name} fails: {why}" for name, why in failed.items())
    advice = f"{message}. The update starts once that is cured, or waived"
    return Blocker(reason=first, message=advice, next_command=attempt.command("approve", "--waive", first))


async def _stuck_pod(attempt: Attempt, assessment: Assessment) -> Blocker | None:
    """Its workload could not be emptied."""
    workloads = (assessment.applied[target.component].workload for target in attempt.plan.targets)
    values = ",".join(selector_of(workload).partition("=")[2] for workload in workloads if workload)
    selector = f"{marks.POD_SELECTOR} in ({values})"
    pods = await attempt.kube.list("Pod", attempt.update.namespace, selector, metadata_only=True)
    return stuck_terminating(None, pods, utcnow())


def _storage_that_is_down(attempt: Attempt, assessment: Assessment) -> str | None:
    """The whole cluster would stay down for it, perhaps past the point of no return."""
    plan = attempt.plan
    awaited = [target for type in STORAGE for target in plan.stops(type)] if any(map(plan.stops, STATEFUL)) else []
    for target in awaited:
        if (ready := _ready(assessment, target)) < (needed := _needed(assessment, target)):
            short = f"{kind_of(target.component)}: {target.component} has {ready} pods ready"
            return f"{short}, and the cluster would stay down until it has {needed}"
    return None


def _ready(assessment: Assessment, target: Target) -> int:
    live = assessment.observed.live(assessment.applied[target.component].workload)
    return ready_count(live, assessment.observed.pods) if live else 0


def _replicas(assessment: Assessment, key: str) -> int:
    component = assessment.desired.components.get(key)
    return max(component.replicas if component else 0, assessment.running.get(key, 0))


def _needed(assessment: Assessment, target: Target) -> int:
    """A pod that is down already must not keep the cluster down, whichever way the update goes."""
    ready = _ready(assessment, target)
    if (component := assessment.desired.components.get(target.component)) is None or target.old_replicas:
        return ready
    least = component.replicas // 2 + 1 if target.type == MASTER else 1 if target.type in STORAGE else 0
    return min(component.min_ready, max(ready, least))
