"""Runs a task as a Job, once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from sauropod.clients.context import failure_blocker
from sauropod.clients.kube import KubeError
from sauropod.cluster import job_pods
from sauropod.cluster.objects import Writer
from sauropod.model import marks
from sauropod.model.blocker import Blocker, has_condition, is_owned_by, job_blocker
from sauropod.model.manifests import annotation, dig, is_deleting, name_of, owned
from sauropod.model.rendered import Manifest, Task

_RETRY_AFTER_SECONDS = 30
"""A failed Job stays this long, so that its logs can be read."""


class Move(Enum):
    START = auto()
    REPLACE = auto()
    WAIT = auto()
    DONE = auto()


@dataclass(frozen=True)
class JobRun:
    component: str
    task: Task
    is_this_run: Callable[[Manifest], bool]
    """Tells this run's Job from an earlier one of the same name."""
    annotations: dict[str, str] = field(default_factory=dict)

    def next_move(self, job: Manifest | None, pods: list[Manifest], now: datetime) -> tuple[Move, Blocker | None]:
        def waiting(what: str) -> Blocker:
            return Blocker(
                reason="JobRunning", message=f"Job {name_of(self.task.job)} {what}", component=self.component
            )

        if job is None:
            return Move.START, waiting("is starting")
        if is_deleting(job):
            return Move.WAIT, waiting("of an earlier run is being deleted")
        if not self.is_this_run(job):
            if is_running(job, pods) and job_pods.is_migration(self.task.job):
                return Move.WAIT, waiting("of an earlier run has not ended")
            return Move.REPLACE, waiting("is starting")
        if (blocker := job_blocker(self.component, job, pods)) is None:
            return Move.DONE, None
        if retries := retries_of(job):
            blocker.message += f" (retry {retries})"
        return Move.REPLACE if _failed_for(job, now) > _RETRY_AFTER_SECONDS else Move.WAIT, blocker

    async def start(self, writer: Writer, old: Manifest | None, pods: list[Manifest]) -> None:
        again = old is not None and self.is_this_run(old)
        retries = {marks.RETRIES: str(retries_of(old) + 1)} if again else {}
        if old is not None and any(_is_live(pod) and is_owned_by(pod, old) for pod in pods):
            return await writer.kube.delete(old, "Foreground")  # the new one starts once its pods are gone
        if old is not None:
            await writer.kube.delete(old)
        await writer.upsert(self.task.config_map)
        job = await job_pods.prepare(writer, self.task.job)
        await writer.kube.create(owned(job, writer.owner, self.annotations | retries))
        return None

    async def advance(self, writer: Writer, now: datetime) -> Blocker | None:
        job, pods = await read_job(writer, self.task.job)
        move, blocker = self.next_move(job, pods, now)
        if move in (Move.START, Move.REPLACE):
            try:
                await self.start(writer, job, pods)
            except KubeError as error:
                return failure_blocker(error, self.component)
        elif move is Move.DONE:
            await job_pods.release(writer, self.task.job)
        return blocker

    async def termination_message(self, writer: Writer) -> str | None:
        """What the pod that succeeded has left there."""
        job = await writer.read(self.task.job)
        done = [
            pod for pod in (await _pods_of(writer, job) if job else []) if dig(pod, "status", "phase") == "Succeeded"
        ]
        containers = (each for pod in done for each in dig(pod, "status", "containerStatuses", default=[]))
        return next(filter(None, (dig(each, "state", "terminated", "message") for each in containers)), None)


async def read_job(writer: Writer, manifest: Manifest) -> tuple[Manifest | None, list[Manifest]]:
    if (job := await writer.read(manifest)) is None or has_condition(job, "Complete"):
        return job, []
    return job, await _pods_of(writer, job)


async def _pods_of(writer: Writer, job: Manifest) -> list[Manifest]:
    selector = f"batch.kubernetes.io/controller-uid={job['metadata']['uid']}"
    return await writer.kube.list("Pod", job["metadata"]["namespace"], selector)


def is_running(job: Manifest, pods: list[Manifest]) -> bool:
    """Whether its script may be running, or about to. A Job that is visibly failing is not."""
    blocker = job_blocker("", job, pods)
    return blocker is not None and not blocker.failing


def retries_of(job: Manifest | None) -> int:
    return int(annotation(job, marks.RETRIES) or 0)


def _is_live(pod: Manifest) -> bool:
    return dig(pod, "status", "phase") not in ("Succeeded", "Failed")


def _failed_for(job: Manifest, now: datetime) -> float:
    for condition in dig(job, "status", "conditions", default=[]):
        if condition["type"] == "Failed" and condition["status"] == "True":
            return (now - datetime.fromisoformat(condition["lastTransitionTime"])).total_seconds()
    return 0
