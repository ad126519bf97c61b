"""The stages that create, repair and scale a component. They write its applied revision, so nothing restarts."""

from functools import partial

from sauropod.activities import claims
from sauropod.activities.context import concurrently
from sauropod.activities.objects import is_intact
from sauropod.activities.reconcile.work import DONE, Site, Work, todo
from sauropod.activities.records import lock_holder
from sauropod.model import marks
from sauropod.model.blocker import Blocker, diagnosed, workload_blocker, worst
from sauropod.model.drift import Cause
from sauropod.model.manifests import annotation, dig, identity, label, workload_of
from sauropod.model.plan import DATA_NODE, FRONT_PROXIES
from sauropod.model.rendered import Component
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
    # New claim sizes replace the StatefulSet, which would then forget the pods that have yet to be drained.
    must_wait = drift and key in site.assessment.surplus and any(each.cause is Cause.CLAIM_SIZE for each in drift.edits)
    if drift and drift.edits and not drift.restarts and not must_wait:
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
    """Adds pods. To take any away is an operation, with a plan and a record."""
    live = site.observed.live(workload_of(component.objects))
    if live is None or live["spec"]["replicas"] >= component.replicas:
        return DONE
    grow = partial(site.writer.scale, live, component.replicas, **{marks.SHUT_DOWN_FROM: None})
    return todo("Scaling", f"{component.key} is being scaled to {component.replicas}", grow)


def wake(site: Site, dropped: Revision) -> Work:
    """Data nodes that left the spec during a shutdown still hold chunks, so they come back to be drained."""
    live = site.observed.live(dropped.workload)
    count = int(annotation(live, marks.SHUT_DOWN_FROM) or 0)
    if live is None or not count or dropped.type != DATA_NODE or site.desired.components[FRONT_PROXIES].is_shut_down:
        return DONE
    grow = partial(site.writer.scale, live, count, **{marks.SHUT_DOWN_FROM: None})
    return todo("Scaling", f"{dropped.component} is coming back to be drained", grow)


def pods(site: Site, component: Component) -> Work:
    live = site.observed.live(workload_of(component.objects))
    if live and live["spec"]["replicas"] != component.replicas:
        return Work(Blocker(reason="Scaling", message=f"{component.key} is being scaled to {component.replicas}"))
    if (
        blocker := workload_blocker(component.key, live, component.min_ready, updated=False, pods=site.observed.pods)
    ) is None:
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
