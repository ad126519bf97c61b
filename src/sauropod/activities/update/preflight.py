"""Pulls the new images where they will be needed, and reads their reigns, before anything is disturbed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sauropod.activities.context import concurrently
from sauropod.activities.objects import owned
from sauropod.activities.rendering import inputs_of
from sauropod.activities.update.attempt import Attempt, Probe
from sauropod.activities.update.gates import following
from sauropod.model import marks, reigns
from sauropod.model.blocker import Blocker, has_condition, is_ready, pod_failure, worst
from sauropod.model.manifests import dig, label, name_of, selector_of
from sauropod.model.plan import STATEFUL
from sauropod.model.rendered import Manifest
from sauropod.model.revision import Revision
from sauropod.model.update import Outcome, Update
from sauropod.model.wire import digest, utcnow
from sauropod.render.preflight import concurrent_pulls, preflight_job

_POD_DUE_SECONDS = 10


async def preflight(attempt: Attempt) -> None:
    targets = [target for target in attempt.plan.targets if target.new_images]
    revisions = await concurrently(map(attempt.heading, targets))
    stateful = [target for target in targets if target.type in STATEFUL and target.changes_image]
    probed = {image for target in stateful for image in (target.old_image, target.new_image)}
    pods = await attempt.kube.list("Pod", attempt.update.namespace, f"{marks.CLUSTER}={attempt.update.spec.cluster}")

    images: defaultdict[str, set[str]] = defaultdict(set)
    models, unplaced = {}, []
    for target, revision in zip(targets, revisions, strict=True):
        assert revision.workload is not None
        selector = selector_of(revision.workload).partition("=")[2]
        # A node that is down must not hold up the update, so only those of ready pods count.
        nodes = {
            dig(pod, "spec", "nodeName") for pod in pods if label(pod, marks.POD_SELECTOR) == selector and is_ready(pod)
        }
        for node in nodes:
            images[node] |= {*target.new_images, *([target.old_image] if target in stateful else [])}
            models[node] = revision
        if not nodes:
            unplaced.append(_job(attempt, None, revision, target.new_images, probed))
    jobs = [_job(attempt, node, models[node], sorted(wanted), probed) for node, wanted in images.items()] + unplaced
    limit = concurrent_pulls(inputs_of(revisions[0]).spec)
    await attempt.until(following(attempt, _runs(attempt, jobs, probed, limit)))
    await clean_up(attempt)

    for target in stateful:
        if refusal := reigns.refusal(target.old_image, target.new_image, attempt.journal.images):
            await attempt.turn_back(Outcome.REFUSED, refusal, hold=False)  # the facts block it from now on


async def read_reign(attempt: Attempt, revision: Revision) -> Blocker | None:
    """Journals the facts of one more image."""
    if attempt.journal.images.get(revision.image, reigns.ImageFacts()).probed:
        return None
    return await _runs(
        attempt, [_job(attempt, None, revision, [revision.image], [revision.image])], [revision.image], 1
    )()


async def clean_up(attempt: Attempt) -> None:
    jobs = await attempt.kube.list("Job", attempt.update.namespace, _selector(attempt.update), metadata_only=True)
    await concurrently(map(attempt.kube.delete, jobs))


def _selector(update: Update) -> str:
    return f"{marks.PREFLIGHT}={_run(update)}"


def _run(update: Update) -> str:
    return digest(update.metadata["uid"])


def _job(
    attempt: Attempt, node: str | None, like: Revision, images: Sequence[str], probed: Collection[str]
) -> Manifest:
    model = dig(like.workload, "spec", "template", "spec")
    return preflight_job(attempt.resource, _run(attempt.update), node, model, images, probed)


def _runs(attempt: Attempt, jobs: list[Manifest], probed: Collection[str], limit: int) -> Probe:
    kube, namespace, selector = attempt.kube, attempt.update.namespace, _selector(attempt.update)
    wanted = {name_of(job): job for job in jobs}

    async def probe() -> Blocker | None:
        started = {name_of(job): job for job in await kube.list("Job", namespace, selector)}
        pods = {label(pod, "batch.kubernetes.io/job-name"): pod for pod in await kube.list("Pod", namespace, selector)}
        left = [name for name in wanted if not _has_pulled(pods.get(name))]
        podless = [started[name] for name in left if name in started and name not in pods]
        # Its pod was evicted, or cleaned up before it was read. The next look starts it again.
        ended = [job for job in podless if has_condition(job, "Failed") or has_condition(job, "Complete")]
        await concurrently(map(kube.delete, ended))
        room = limit - len(started.keys() & left)
        fresh = [name for name in left if name not in started][: max(room, 0)]
        await concurrently(kube.create(owned(wanted[name], attempt.resource)) for name in fresh)
        if left:
            message = f"images are being pulled on {len(left)} of {len(wanted)} nodes"
            failure = worst([*(_pull_failure(pods[name]) for name in left if name in pods), *map(_refused, podless)])
            return failure or Blocker(reason="PullingImages", message=message)
        facts = dict(attempt.journal.images)
        outputs = {name: _outputs(pods[name]) for name in wanted}
        for image, said in (entry for each in outputs.values() for entry in each.items()):
            if image in probed and said is not None and facts.get(image, reigns.ImageFacts()).reign is None:
                facts[image] = reigns.parse_probe(said)
        unread = {image for image in probed if not facts.get(image, reigns.ImageFacts()).probed}
        if again := [name for name in wanted if unread & outputs[name].keys()]:
            await concurrently(kube.delete(started[name]) for name in again if name in started)
            return _turned_away(pods[again[0]])
        await attempt.note(images=facts)
        return None

    return probe


def _outputs(pod: Manifest) -> dict[str, str | None]:
    """What each image's container said; None if it never ran."""
    ends = {each["name"]: dig(each, "state", "terminated", default={}) for each in _containers(pod)}
    ran = {name: end for name, end in ends.items() if end and end.get("reason") != "ContainerStatusUnknown"}
    said = {name: end.get("message", "") for name, end in ran.items()}
    return {container["image"]: said.get(container["name"]) for container in pod["spec"]["containers"]}


def _turned_away(pod: Manifest) -> Blocker:
    why = dig(pod, "status", "message") or dig(pod, "status", "reason", default="no reason given")
    node = dig(pod, "spec", "nodeName")
    message = f"node {node} did not run the pod that reads an image's reign: {why}"
    return Blocker(reason="JobFailed", message=message, failing=True, next_command=f"kubectl describe node {node}")


def _containers(pod: Manifest) -> list[Manifest]:
    return list(dig(pod, "status", "containerStatuses", default=[]))


def _has_pulled(pod: Manifest | None) -> bool:
    """An image without a shell fails to start, but is there. A node that turns the pod away pulls later."""
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def _refused(job: Manifest) -> Blocker | None:
    """Why a Job gets no pod is told only in its Events."""
    if (utcnow() - datetime.fromisoformat(job["metadata"]["creationTimestamp"])).total_seconds() < _POD_DUE_SECONDS:
        return None
    return Blocker(
        reason="JobFailed",
        message=f"Job {name_of(job)} gets no pod; a quota, limit range or admission policy may refuse it",
        failing=True,
        next_command=f"kubectl describe job -n {job['metadata']['namespace']} {name_of(job)}",
    )


def _pull_failure(pod: Manifest) -> Blocker | None:
    waiting = [each for each in _containers(pod) if "waiting" in each.get("state", {})]
    return pod_failure("preflight", pod | {"status": pod.get("status", {}) | {"containerStatuses": waiting}})
