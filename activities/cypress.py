"""Brings users, patches and other set-up in Cypress into line with the new revisions."""

from sauropod.activities.definition import runbook_step
from sauropod.cluster.reconcile.stages import STAGES
from sauropod.cluster.reconcile.work import CLIENT, AssessedCluster
from sauropod.cluster.update.context import StepContext
from sauropod.cluster.update.job_runs import run_task
from sauropod.model.blocker import Blocker
from sauropod.model.plan import Target
from sauropod.model.rendered import TaskName
from sauropod.model.stages import Stage


@runbook_step("Create sidecar users", state="WaitingForSidecarsInitialize")
async def sidecar_users(step: StepContext, targets: list[Target]) -> None:
    await run_task(step, TaskName.SIDECAR_USERS, targets)


@runbook_step("Apply Cypress patches", state="WaitingForCypressPatch")
async def patch_cypress(step: StepContext, _: list[Target]) -> Blocker | None:
    return await _reconcile(step, CLIENT, Stage.PATCH_CONFIG, Stage.PATCH)


@runbook_step("Update the YQL environment", state="WaitingForYqlaUpdate")
async def update_yql(step: StepContext, agents: list[Target]) -> None:
    await run_task(step, TaskName.YQL_ENVIRONMENT, agents)


@runbook_step("Prepare log delivery", state="WaitingForTimbertruckPrepared")
async def prepare_log_delivery(step: StepContext, _: list[Target]) -> Blocker | None:
    return await _reconcile(step, "timbertruck", Stage.SETUP, Stage.DELIVERY)


async def _reconcile(step: StepContext, key: str, *stages: Stage) -> Blocker | None:
    """Does now what the reconciliation after the update would do. If the spec is refused, it is left to that."""
    assessment = await step.assess()
    if assessment is None or key not in assessment.desired.components:
        return None
    assessed = AssessedCluster(step.context, step.kube, assessment)
    for stage in stages:
        work = STAGES[stage](assessed, assessed.component(key))
        if work.run and (blocker := await work.run()):
            return blocker
    return None
