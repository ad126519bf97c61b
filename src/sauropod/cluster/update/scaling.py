"""Stops pods for good or for maintenance: scaling in, shutting down, and removing groups."""

import math
import time
from collections.abc import Collection
from functools import partial

from sauropod.clients.concurrency import concurrently
from sauropod.clients.yt import YtFailure
from sauropod.cluster import hydra
from sauropod.cluster.assessment import PRIMARY_MASTERS
from sauropod.cluster.maintenance import Purpose, ServerGroup
from sauropod.cluster.reconcile.stages import converge
from sauropod.cluster.reconcile.work import AssessedCluster
from sauropod.cluster.update import pods
from sauropod.cluster.update.attempt import Attempt, OnDeadline, Probe
from sauropod.cluster.update.gates import following
from sauropod.model import controls, deadlines, marks
from sauropod.model.blocker import Blocker, worst
from sauropod.model.manifests import pod_names
from sauropod.model.plan import EXEC_NODE, FRONT_PROXIES, MASTER, TABLET_NODE, Flow, Strategy, Target
from sauropod.model.update import Outcome, Snapshot
from sauropod.model.wire import utcnow
from sauropod.render.rendering import inputs_of


async def save_snapshots(attempt: Attempt) -> None:
    """Before the proxies go, so that the masters start again from a fresh snapshot. Writes go on meanwhile."""
    if _is_unreachable(attempt):
        return
    yt, spec = await attempt.yt(), inputs_of(await attempt.applied(PRIMARY_MASTERS)).spec
    ids: dict[str, int] = {}
    asked_at = -math.inf
    building = Blocker(reason="BuildingSnapshots", message="the masters are building snapshots")

    async def built() -> Blocker | None:
        nonlocal asked_at
        cells = await hydra.read_cells(yt, spec)
        if any(cell.is_building for cell in cells):
            return building
        if ids and all(cell.leader and cell.leader.last_snapshot >= ids[cell.id] for cell in cells):
            await attempt.note(snapshots=[Snapshot(cell_id=id, snapshot_id=number) for id, number in ids.items()])
            return None
        if time.monotonic() - asked_at < hydra.STALE_SECONDS:
            return building  # each request builds another, and the masters keep only their last ten
        has_failed, asked_at = bool(ids), time.monotonic()
        reply = await yt.call(
            "build_master_snapshots", set_read_only=False, wait_for_snapshot_completion=False, retry=False, timeout=60
        )
        ids.update((each["cell_id"], int(each["snapshot_id"])) for each in reply)
        failed = Blocker(reason="SnapshotFailed", message="a snapshot has failed, and is being rebuilt", failing=True)
        return failed if has_failed else building

    await attempt.until(built)


async def scale_in(attempt: Attempt) -> None:
    """Compute goes first, because draining it needs the rest, and masters last."""

    def turn(target: Target) -> int:
        is_api = target.component == FRONT_PROXIES and not target.new_replicas
        return 3 if target.type == MASTER else 2 if is_api else 0 if target.type in (EXEC_NODE, TABLET_NODE) else 1

    targets = attempt.plan.having(Strategy.SCALE_IN)
    # The turns before one that has begun are over, and what they would ask through may have stopped since.
    begun = max([turn(target) for target in targets if await _is_scaled_down(attempt, target)], default=0)
    for now in sorted({turn(target) for target in targets if turn(target) >= begun}):
        await _stop(attempt, [target for target in targets if turn(target) == now])


async def remove_groups(attempt: Attempt) -> None:
    for target in attempt.plan.having(Strategy.REMOVE):
        await _stop(attempt, [target])
        await pods.write(attempt, [target])


async def restore_groups(attempt: Attempt) -> None:
    """Brings back the pods that were to go, and lifts the requests that drained them.

    If the cluster does not answer, the requests are left to `late_writes`, lest this keep out the update that cures it.
    """
    removed, scaled = attempt.plan.having(Strategy.REMOVE), attempt.plan.having(Strategy.SCALE_IN)
    await pods.write(attempt, removed)
    for target in scaled:
        workload = await pods.workload_for(attempt, target)
        await attempt.writer.scale(workload, target.old_replicas, **{marks.SHUT_DOWN_FROM: None})

    async def lifted() -> Blocker | None:
        try:
            await concurrently(_lift(attempt, each) for each in removed + scaled if _purpose(attempt, each))
        except YtFailure as failure:
            return Blocker(reason="YtsaurusError", message=str(failure), failing=True)
        return None

    await attempt.until(lifted, OnDeadline.GIVE_UP)
    await pods.await_ready(attempt, removed + scaled, OnDeadline.GIVE_UP)


async def _stop(attempt: Attempt, targets: list[Target]) -> None:
    workloads = {target.component: await pods.workload_for(attempt, target) for target in targets}
    draining = [target for target in targets if _purpose(attempt, target)]

    async def drained() -> Blocker | None:
        return worst(await concurrently(_drain(attempt, target) for target in draining))

    async def until(probe: Probe) -> None:
        await attempt.until(following(attempt, probe, _follow_spec) if attempt.plan.scales_in else probe)

    await until(drained)
    for target in (each for each in targets if each.shuts_down):
        count = {marks.SHUT_DOWN_FROM: str(target.old_replicas)}
        await attempt.writer.scale(workloads[target.component], 0, **count)
    await pods.await_gone(attempt, workloads, keep={target.component: target.new_replicas for target in targets})
    for target in draining:
        await until(partial(_lift if target.shuts_down else _forget, attempt, target))
    await attempt.save(lambda update: deadlines.progressed(update, utcnow()))


async def _follow_spec(attempt: Attempt) -> None:
    """A drain may last for days. Meanwhile other groups can grow to make room, and the edit can be taken back."""
    if assessment := await attempt.assess():
        wanted = assessment.desired.components
        if any(t.component in wanted and wanted[t.component].replicas > t.new_replicas for t in attempt.plan.targets):
            await attempt.turn_back(Outcome.CANCELLED, "the spec asks for the pods again", hold=False)
        cure = assessment.choice.plan
        if attempt.plan.flow is Flow.SCALE_IN and not assessment.situation.answers and cure and not cure.scales_in:
            await attempt.turn_back(Outcome.CANCELLED, "the cluster is down, and an update may cure that", hold=False)
        await converge(AssessedCluster(attempt.context, attempt.kube, assessment), act=True)


def _purpose(attempt: Attempt, target: Target) -> Purpose | None:
    """None where there is nothing to drain, or no way to ask."""
    purpose = Purpose.SHUT_DOWN if target.shuts_down else Purpose.REMOVE
    is_last_proxy = target.component == FRONT_PROXIES and not target.new_replicas
    can_ask = target.drains and not is_last_proxy and not (target.shuts_down and _is_unreachable(attempt))
    return purpose if target.type in purpose.value and can_ask else None


def _is_unreachable(attempt: Attempt) -> bool:
    """Whether the user has let a shutdown go ahead although the masters may not answer."""
    return controls.CLUSTER_CHECKS[0] in controls.waived(attempt.update)


async def _leaving(attempt: Attempt, target: Target) -> Collection[str]:
    workload = await pods.workload_for(attempt, target)
    return pod_names(workload, target.new_replicas, attempt.journal.replicas[target.component])


async def _is_scaled_down(attempt: Attempt, target: Target) -> bool:
    live = await attempt.writer.read(await pods.workload_for(attempt, target))
    return live is not None and live["spec"]["replicas"] <= target.new_replicas


async def _drain(attempt: Attempt, target: Target) -> Blocker | None:
    live = await attempt.writer.read(await pods.workload_for(attempt, target))
    if live is None or live["spec"]["replicas"] <= target.new_replicas:
        return None  # an earlier attempt has drained and stopped them
    server_group, purpose = ServerGroup(await attempt.yt(), target.type), _purpose(attempt, target) or Purpose.REMOVE
    return await server_group.drain(
        target.component, await server_group.servers(await _leaving(attempt, target)), purpose
    )


async def _lift(attempt: Attempt, target: Target) -> None:
    await ServerGroup(await attempt.yt(), target.type).lift_all(await _leaving(attempt, target))


async def _forget(attempt: Attempt, target: Target) -> Blocker | None:
    server_group = ServerGroup(await attempt.yt(), target.type)
    return await server_group.unregister(target.component, await server_group.servers(await _leaving(attempt, target)))
