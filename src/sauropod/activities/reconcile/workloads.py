"""The stages that create, repair and scale a component. They write its applied revision, so nothing restarts."""

from functools import partial

from sauropod.activities import claims
from sauropod.activities.context import concurrently
from sauropod.activities.maintenance import Fleet, Purpose
from sauropod.activities.objects import is_intact
from sauropod.activities.reconcile.work import CLIENT, DONE, FRONT_PROXIES, Site, Work, todo
from sauropod.activities.records import lock_holder
from sauropod.model import marks
from sauropod.model.blocker import Blocker, diagnosed, workload_blocker, worst
from sauropod.model.manifests import annotation, dig, identity, label, pod_names, workload_of
from sauropod.model.rendered import Component, Manifest, TaskName
from sauropod.model.revision import Revision


def objects(site: Site, component: Component) -> Work:
    key = component.key
    applied, drift = site.assessment.applied.get(key), site.assessment.drifts.get(key)
    if applied is None or site.starts_over(key):
        first = site.rendering(key).revisions[key]
        if not (applied and applied.name == first.name):
            return todo(
                "Creating", f"{key} is being created", partial(_write, site, first, applied, component.replicas)
            )
    assert applied is not None
    live = site.observed.live(applied.workload)
    # An edit may replace the StatefulSet, which would forget a drain, so that goes first.
    is_shrinking = live and (live["spec"]["replicas"] > component.replicas or annotation(live, marks.DRAINING))
    if drift and drift.edits and not drift.restarts and not is_shrinking:
        replicas = live["spec"]["replicas"] if live else component.replicas
        return todo(
            "Reconfiguring",
            f"{key} is being edited in place",
            partial(_write, site, drift.in_place(), applied, replicas, keep_pods=True),
        )
    if broken := [manifest for manifest in applied.objects if not is_intact(manifest, site.observed.live(manifest))]:

        async def repair() -> Blocker | None:
            return worst(await concurrently(site.writer.repair(manifest, component.replicas) for manifest in broken))

        return todo("Repairing", f"{identity(broken[0])} is being restored", repair)
    return DONE


def scale(site: Site, component: Component) -> Work:
    if (live := site.observed.live(workload_of(component.objects))) is None:
        return DONE
    now, wanted = live["spec"]["replicas"], component.replicas
    message = f"{component.key} is being scaled to {wanted}"
    if now > wanted and _purpose(site, component):
        return todo("Draining", message, partial(_drain, site, component, live), busy=True)
    if now != wanted:
        return todo("Scaling", message, partial(site.writer.scale, live, wanted))
    if annotation(live, marks.DRAINING):
        return todo("Draining", message, partial(_end_drain, site, component, live), busy=True)
    return DONE


def pods(site: Site, component: Component) -> Work:
    live = site.observed.live(workload_of(component.objects))
    if live and live["spec"]["replicas"] != component.replicas:
        return Work(Blocker(reason="Scaling", message=f"{component.key} is being scaled to {component.replicas}"))
    if (blocker := workload_blocker(component.key, live, component.min_ready, updated=False)) is None:
        return DONE
    selector = dig(live, "spec", "selector", "matchLabels", marks.POD_SELECTOR)
    return Work(diagnosed(blocker, (pod for pod in site.observed.pods if label(pod, marks.POD_SELECTOR) == selector)))


async def _write(
    site: Site, revision: Revision, old: Revision | None, replicas: int, *, keep_pods: bool = False
) -> Blocker | None:
    await site.revisions.store(revision)  # first, or a half-created workload would look like someone else's
    if old:
        await claims.expand(site.kube, revision)
        if blocker := await claims.still_small(site.kube, revision):
            return blocker
    if blocker := await site.writer.write_revision(revision, [old] if old else [], replicas, keep_pods=keep_pods):
        return blocker
    await site.revisions.apply([revision])
    if old and not lock_holder(site.observed.updates):
        await site.revisions.prune(await site.revisions.index(), site.context.options.history_limit)
    return None


def _purpose(site: Site, component: Component) -> Purpose | None:
    """None where there is nothing to drain, or no way to ask."""
    purpose = Purpose.SHUT_DOWN if site.shutdown and not component.replicas else Purpose.REMOVE
    has_user = site.conditions.is_true(site.desired.components[CLIENT].tasks[TaskName.USER].condition)
    is_last_proxy = component.key == FRONT_PROXIES and not component.replicas
    return purpose if component.type in purpose.value and has_user and not is_last_proxy else None


async def _drain(site: Site, component: Component, live: Manifest) -> Blocker | None:
    now, wanted = live["spec"]["replicas"], component.replicas
    if int(annotation(live, marks.DRAINING) or 0) < now:
        await site.writer.scale(live, now, **{marks.DRAINING: str(now)})
    fleet = Fleet(await site.yt(), component.type)
    await fleet.lift_all(pod_names(live, 0, wanted))  # an earlier spec may have asked for fewer still
    leaving = await fleet.servers(pod_names(live, wanted, now))
    if blocker := await fleet.drain(component.key, leaving, _purpose(site, component) or Purpose.REMOVE):
        return blocker
    await site.writer.scale(live, wanted)
    return await _end_drain(site, component, live)


async def _end_drain(site: Site, component: Component, workload: Manifest) -> Blocker | None:
    """Lifts the requests once the pods are gone, or once the spec wants them after all."""
    if (live := await site.writer.read(workload)) is None:
        return None
    if workload_blocker(component.key, live, 0, updated=False):
        return Blocker(reason="Draining", message=f"{component.key} still has the pods that were drained")
    await Fleet(await site.yt(), component.type).lift_all(
        pod_names(live, 0, int(annotation(live, marks.DRAINING) or 0))
    )
    await site.writer.scale(live, component.replicas, **{marks.DRAINING: None})
    return None
