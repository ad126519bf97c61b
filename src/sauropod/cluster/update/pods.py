"""Stops and starts whole components, and removes groups."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from sauropod.clients.concurrency import concurrently
from sauropod.clients.context import failure_blocker
from sauropod.clients.kube import KubeError
from sauropod.cluster import claims, logs
from sauropod.cluster.update import snapshots
from sauropod.cluster.update.attempt import Attempt, OnDeadline
from sauropod.model import controls
from sauropod.model.blocker import (
    Blocker,
    diagnosed,
    is_left_behind,
    is_observed,
    stuck_terminating,
    workload_blocker,
    worst,
)
from sauropod.model.manifests import dig, is_deleting, selector_of
from sauropod.model.plan import STATEFUL, STORAGE, Strategy, Target
from sauropod.model.rendered import Manifest
from sauropod.model.runbook import STEPS
from sauropod.model.wire import utcnow
from sauropod.render.rendering import inputs_of

_DIAGNOSE_EVERY = 1.5
_TRUST_COUNTS_FOR = 20
"""Seconds before pods that are slow to go are listed, and not only counted."""


async def expand_claims(attempt: Attempt) -> Blocker | None:
    revisions = await concurrently(map(attempt.heading, STEPS[attempt.step].concerns(attempt.plan)))
    await concurrently(claims.expand(attempt.kube, revision) for revision in revisions)
    if controls.CLAIMS_CHECK in controls.waived(attempt.update):
        return None
    if not (small := worst(await concurrently(claims.still_small(attempt.kube, each) for each in revisions))):
        return None
    waive = attempt.command("approve", "--waive", controls.CLAIMS_CHECK)
    advice = f"If your storage grows volumes only while they are detached, go on with `{waive}`"
    return small.model_copy(update={"message": f"{small.message}. {advice}"})


async def remove_pods(attempt: Attempt) -> Blocker | None:
    plan, undoing = attempt.plan, attempt.update.undoing
    if undoing and not attempt.journal.stopping:
        return None
    if not attempt.journal.stopping:
        if blocker := await snapshots.recheck(attempt):
            return blocker
        await attempt.note(stopping=True)
    targets = plan.having(Strategy.BULK)
    workloads = await concurrently(workload_for(attempt, target) for target in targets)
    if refusal := worst(await concurrently(_scale_to_zero(attempt, target) for target in targets)):
        return refusal
    awaited = _in_the_way(attempt, targets)
    going = {t.component: w for t, w in zip(targets, workloads, strict=True) if t in awaited}
    await await_gone(attempt, going, OnDeadline.GIVE_UP if _never_left(attempt) else OnDeadline.ROLL_BACK)
    return None


async def _scale_to_zero(attempt: Attempt, target: Target) -> Blocker | None:
    """A new policy may refuse any edit that leaves the old template in place, and admit the new or corrected one."""
    try:
        await attempt.writer.scale(await workload_for(attempt, target), 0)
    except KubeError as error:
        if error.retryable:
            raise
        return await _write_one(attempt, target, 0)
    return None


async def create_pods(attempt: Attempt) -> None:
    targets = STEPS[attempt.step].concerns(attempt.plan)
    awaited = _in_the_way(attempt, targets)
    await write(attempt, awaited)
    await write(attempt, [target for target in targets if target not in awaited])
    needed = [target for target in awaited if target.type in STORAGE or not attempt.update.undoing]
    await await_ready(attempt, needed)


async def await_pods(attempt: Attempt) -> None:
    await await_components(attempt, attempt.plan.restarts, state="WaitingForPodsCreation")


async def await_components(attempt: Attempt, targets: Sequence[Target], state: str | None = None) -> None:
    """Waits outside the downtime. What was broken before the update does not keep it from going back."""
    await write_replacements(attempt, targets)
    await await_ready(attempt, targets, OnDeadline.GIVE_UP if attempt.update.undoing else OnDeadline.ROLL_BACK, state)


async def write_replacements(attempt: Attempt, targets: Sequence[Target]) -> None:
    if corrected := [t for t in targets if t.component in attempt.journal.replacements]:
        applied = (await attempt.revisions.index()).applied
        await write(attempt, [t for t in corrected if applied[t.component] != attempt.update.revision_for(t)])


async def write(attempt: Attempt, targets: Sequence[Target], *, on_delete: bool = False) -> None:
    """Gives these components the revisions that they are heading for."""

    async def write_one(target: Target) -> Blocker | None:
        key = target.component
        return await _write_one(attempt, target, attempt.journal.replicas[key], applied[key], on_delete=on_delete)

    async def written() -> Blocker | None:
        if blocker := worst(await concurrently(map(write_one, targets))):
            return blocker
        await attempt.revisions.apply(await concurrently(map(attempt.heading, targets)))
        return None

    if targets:
        applied = (await attempt.revisions.index()).applied
        await attempt.until(written, pausable=False)


async def _write_one(
    attempt: Attempt, target: Target, replicas: int, *replaced: str, on_delete: bool = False
) -> Blocker | None:
    heading = await attempt.heading(target)
    names = {target.previous, target.revision, *replaced} - {heading.name}
    others = await concurrently(map(attempt.revisions.load, sorted(names)))
    try:
        return await attempt.writer.write_revision(heading, others, replicas, on_delete=on_delete)
    except KubeError as error:
        return failure_blocker(error, target.component)  # so that a corrected spec of that component frees it


async def await_ready(
    attempt: Attempt, targets: Iterable[Target], patience: OnDeadline = OnDeadline.ROLL_BACK, state: str | None = None
) -> None:
    left = {target.component: target for target in targets}
    failures: dict[str, Blocker] = {}
    diagnosed_at = time.monotonic() - _DIAGNOSE_EVERY / 2

    async def check(target: Target, diagnose: bool) -> Blocker | None:
        key, live = target.component, await attempt.writer.read(await workload_for(attempt, target))
        if live is None or live["spec"]["replicas"] != attempt.journal.replicas[key]:
            await write(attempt, [target])  # someone has deleted or scaled it
            return Blocker(reason="WorkloadMissing", message=f"{key} is being restored", component=key)
        judge = partial(workload_blocker, key, live, attempt.journal.needed[key], updated=not _never_left(attempt))
        if (blocker := judge()) and diagnose:
            found = await list_pods(attempt, live)
            failures[key], blocker = diagnosed(blocker, found), judge(pods=found)
        if blocker is None:
            del left[key]
            return None
        return failures[key] if key in failures and failures[key].failing else blocker

    async def ready() -> Blocker | None:
        nonlocal diagnosed_at
        if diagnose := time.monotonic() - diagnosed_at > _DIAGNOSE_EVERY:
            diagnosed_at = time.monotonic()
        return worst(await concurrently(check(target, diagnose) for target in list(left.values())))

    await attempt.until(ready, patience, state=state)


async def _with_last_words(attempt: Attempt, pods: list[Manifest]) -> list[Manifest]:
    if logs.have_words(pods):
        names = {name for each in attempt.plan.targets for name in (each.previous, each.revision)}
        revisions = await concurrently(map(attempt.revisions.load, names | {*attempt.journal.replacements.values()}))
        overrides = {text for revision in revisions for text in inputs_of(revision).overrides.values()}
        await logs.add_last_words(attempt.kube, pods, overrides)
    return pods


async def workload_for(attempt: Attempt, target: Target) -> Manifest:
    workload = (await attempt.revisions.load(target.previous)).workload
    assert workload is not None
    return workload


async def list_pods(attempt: Attempt, workload: Manifest, *, metadata_only: bool = False) -> list[Manifest]:
    """Without those that have ended. A Deployment leaves an evicted pod behind, until someone deletes it."""
    is_deployment = workload["kind"] == "Deployment"
    found = await attempt.kube.list(
        "Pod", attempt.update.namespace, selector_of(workload), metadata_only=metadata_only and not is_deployment
    )
    return await _with_last_words(attempt, [pod for pod in found if not is_left_behind(pod)])


def _never_left(attempt: Attempt) -> bool:
    """It goes back before it started anything new, so even a pod that will not go is of the right revision."""
    starting = {"create_masters", "create_pods", "roll_masters", "roll_pods"}
    return attempt.update.undoing and not starting & attempt.update.begun()


def _in_the_way(attempt: Attempt, targets: Sequence[Target]) -> list[Target]:
    """The targets to wait for. While the cluster is down, that is only those that it needs to come back."""
    is_down = any(map(attempt.plan.stops, STATEFUL))
    return [target for target in targets if target.type in STORAGE or not is_down]


async def await_gone(
    attempt: Attempt,
    workloads: dict[str, Manifest],
    patience: OnDeadline = OnDeadline.ROLL_BACK,
    keep: Mapping[str, int] = {},
) -> None:
    """Scales each workload down, to none unless `keep` has a count for it, and waits until the others have gone."""
    started, workloads = time.monotonic(), dict(workloads)

    async def check(key: str) -> Blocker | None:
        live, staying = await attempt.writer.read(workloads[key]), keep.get(key, 0)
        if is_scaling := live and live["spec"]["replicas"] > staying:
            await attempt.writer.scale(workloads[key], staying)
        extra = dig(live, "status", "replicas", default=0) - staying
        counted = live and (is_scaling or extra > 0 or not is_observed(live))
        is_early = counted and time.monotonic() - started < _TRUST_COUNTS_FOR
        pods = [] if is_early else await list_pods(attempt, workloads[key], metadata_only=True)
        if live is None and not staying:
            await concurrently(attempt.kube.delete(pod) for pod in pods if not is_deleting(pod))
        if counted or len(pods) > staying:
            where = f"-n {attempt.update.namespace} -l {selector_of(workloads[key])}"
            message = f"{key} still has {len(pods) or extra + staying} pods"
            return stuck_terminating(key, pods, utcnow()) or Blocker(
                reason="PodsTerminating", message=message, component=key, next_command=f"kubectl get pods {where}"
            )
        del workloads[key]
        return None

    async def gone() -> Blocker | None:
        return worst(await concurrently(map(check, list(workloads))))

    await attempt.until(gone, patience)
