"""Migrates the tables of the operations archive, the query tracker and the queue agent, each by a Job."""

from sauropod.activities.definition import runbook_step
from sauropod.clients.concurrency import concurrently
from sauropod.cluster import health
from sauropod.cluster.job_pods import release
from sauropod.cluster.jobs import is_running, read_job
from sauropod.cluster.update import pods
from sauropod.cluster.update.context import StepContext
from sauropod.cluster.update.job_runs import run_task
from sauropod.model.blocker import Blocker
from sauropod.model.manifests import name_of
from sauropod.model.plan import CONTROLLER_AGENT, EXEC_NODE, MIGRATIONS, Target
from sauropod.model.rendered import TaskName
from sauropod.model.runbook import HOUR
from sauropod.render.rendering import rendering_of


@runbook_step("Wait for schedulers", state="WaitingForOpArchiveUpdatingPrepare")
async def await_schedulers(step: StepContext, schedulers: list[Target]) -> Blocker | None:
    """A migration runs operations, so it needs all that they need."""
    helpers = [each for each in step.plan.touches(EXEC_NODE, CONTROLLER_AGENT) if each.new_image]
    await pods.await_components(step, schedulers + helpers)
    away = await health.scheduler_is_away(await step.yt())
    return Blocker(reason="SchedulerAway", message=away, component=schedulers[0].component) if away else None


@runbook_step("Migrate the operations archive", state="WaitingForOpArchiveUpdate", deadline=6 * HOUR, reversible=False)
async def migrate_archive(step: StepContext, schedulers: list[Target]) -> None:
    await run_task(step, TaskName.OP_ARCHIVE, schedulers)


@runbook_step("Wait for query trackers", state="WaitingForQTStateUpdatingPrepare")
async def await_query_trackers(step: StepContext, trackers: list[Target]) -> None:
    await pods.await_components(step, trackers)


@runbook_step("Migrate query tracker state", state="WaitingForQTStateUpdate", deadline=6 * HOUR, reversible=False)
async def migrate_query_tracker(step: StepContext, trackers: list[Target]) -> None:
    await run_task(step, TaskName.QT_STATE, trackers)


@runbook_step("Wait for queue agents", state="WaitingForQAStateUpdatingPrepare")
async def await_queue_agents(step: StepContext, agents: list[Target]) -> None:
    await pods.await_components(step, agents)


@runbook_step("Migrate queue agent state", state="WaitingForQAStateUpdate", deadline=6 * HOUR, reversible=False)
async def migrate_queue_agent(step: StepContext, agents: list[Target]) -> None:
    await run_task(step, TaskName.QA_STATE, agents)


@runbook_step("Let running migrations end", deadline=6 * HOUR)
async def await_migrations(step: StepContext, targets: list[Target]) -> Blocker | None:
    """A migration that is killed leaves tables unmounted."""
    revisions = await concurrently(map(step.wanted, targets))
    components = [rendering_of(each).components[each.component] for each in revisions]
    for component, name in ((each, name) for each in components for name in MIGRATIONS if name in each.tasks):
        job, job_pods = await read_job(step.writer, component.tasks[name].job)
        if job and is_running(job, job_pods):
            return Blocker(reason="JobRunning", message=f"Job {name_of(job)} has not ended", component=component.key)
        await release(step.writer, component.tasks[name].job)
    return None
