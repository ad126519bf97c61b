"""Starts the masters, and waits until they have loaded their state."""

from sauropod.clients.concurrency import concurrently
from sauropod.cluster.assessment import PRIMARY_MASTERS
from sauropod.cluster.update import pods
from sauropod.cluster.update.attempt import Attempt
from sauropod.cluster.update.job_runs import job_run
from sauropod.model.blocker import Blocker, diagnosed, worst
from sauropod.model.plan import MASTER, Target
from sauropod.model.rendered import TaskName
from sauropod.model.wire import utcnow

_LOADING = "the masters have yet to load their state and form an active quorum"


async def create_masters(attempt: Attempt) -> None:
    """A master's pod is ready before it has read its snapshot, and until it has, the update can still go back.

    No proxy may be up, so a Job asks the masters. It starts beside them, to add nothing to the downtime.
    """
    targets = attempt.plan.stops(MASTER)
    await pods.write(attempt, targets)
    asking = job_run(attempt.update, await attempt.applied(PRIMARY_MASTERS), TaskName.AWAIT_MASTERS)

    async def pod_failure(target: Target) -> Blocker:
        loading = Blocker(reason="JobRunning", message=_LOADING, component=target.component)
        return diagnosed(loading, await pods.list_pods(attempt, await pods.workload_for(attempt, target)))

    async def loaded() -> Blocker | None:
        if (job := await asking.advance(attempt.writer, utcnow())) is None:
            return None
        return worst([*await concurrently(map(pod_failure, targets)), job])

    await asking.advance(attempt.writer, utcnow())
    await pods.await_ready(attempt, targets)
    await attempt.until(loaded)
