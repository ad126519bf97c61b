"""The steps that run a Job, or finish the set-up in Cypress."""

from sauropod.clients.concurrency import concurrently
from sauropod.cluster import health
from sauropod.cluster.assessment import PRIMARY_MASTERS
from sauropod.cluster.job_pods import release
from sauropod.cluster.jobs import is_running, read_job
from sauropod.cluster.reconcile.stages import STAGES
from sauropod.cluster.reconcile.work import AssessedCluster
from sauropod.cluster.update import pods
from sauropod.cluster.update.attempt import Attempt
from sauropod.cluster.update.job_runs import job_run, placed_like
from sauropod.model.blocker import Blocker
from sauropod.model.manifests import name_of
from sauropod.model.plan import CONTROLLER_AGENT, EXEC_NODE, MIGRATIONS
from sauropod.model.rendered import TaskName
from sauropod.model.revision import Revision
from sauropod.model.runbook import STEPS
from sauropod.model.wire import utcnow


async def leave_read_only(attempt: Attempt) -> None:
    """A Job, with the native driver: no proxy may be up, and none can start under read-only masters."""
    run = planned = job_run(attempt.update, await attempt.applied(PRIMARY_MASTERS), TaskName.EXIT_READ_ONLY)

    async def done() -> Blocker | None:
        nonlocal run
        blocker = await run.advance(attempt.writer, utcnow())
        # The masters can take no correction by now, so their Job alone does.
        if blocker and blocker.failing and (assessment := await attempt.assess()):
            run = placed_like(planned, assessment.desired.components[PRIMARY_MASTERS].tasks[TaskName.EXIT_READ_ONLY])
        return blocker

    await attempt.until(done)


async def run_task(name: TaskName, attempt: Attempt) -> None:
    for target in attempt.plan.runs(name):
        if target.component in attempt.journal.replacements:
            await pods.await_components(attempt, [target])
        await _run(attempt, await attempt.heading(target), name)


async def await_own_pods(attempt: Attempt) -> None:
    await pods.await_components(attempt, STEPS[attempt.step].concerns(attempt.plan))


async def await_schedulers(attempt: Attempt) -> Blocker | None:
    """A migration runs operations, so it needs all that they need."""
    schedulers = STEPS[attempt.step].concerns(attempt.plan)
    helpers = [each for each in attempt.plan.touches(EXEC_NODE, CONTROLLER_AGENT) if each.new_image]
    await pods.await_components(attempt, schedulers + helpers)
    away = await health.scheduler_is_away(await attempt.yt())
    return Blocker(reason="SchedulerAway", message=away, component=schedulers[0].component) if away else None


async def await_migrations(attempt: Attempt) -> Blocker | None:
    """A migration that is killed leaves tables unmounted."""
    components = await concurrently(map(attempt.component, attempt.plan.runs(*MIGRATIONS)))
    for component, name in ((each, name) for each in components for name in MIGRATIONS if name in each.tasks):
        job, job_pods = await read_job(attempt.writer, component.tasks[name].job)
        if job and is_running(job, job_pods):
            return Blocker(reason="JobRunning", message=f"Job {name_of(job)} has not ended", component=component.key)
        await release(attempt.writer, component.tasks[name].job)
    return None


async def reconcile_stages(key: str, stages: tuple[str, ...], attempt: Attempt) -> Blocker | None:
    """Does now what the reconciliation after the update would do. If the spec is refused, it is left to that."""
    assessment = await attempt.assess()
    if assessment is None or key not in assessment.desired.components:
        return None
    assessed = AssessedCluster(attempt.context, attempt.kube, assessment)
    for stage in stages:
        work = STAGES[stage](assessed, assessed.component(key))
        if work.run and (blocker := await work.run()):
            return blocker
    return None


async def _run(attempt: Attempt, revision: Revision, name: TaskName) -> None:
    run = job_run(attempt.update, revision, name)
    await attempt.until(lambda: run.advance(attempt.writer, utcnow()))
