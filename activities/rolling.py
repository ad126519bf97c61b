"""Replaces pods a batch at a time, while the cluster serves. Each batch is an activity of its own."""

from sauropod.activities.definition import runbook_step
from sauropod.cluster.update.context import StepContext
from sauropod.cluster.update.rolling import roll
from sauropod.model.plan import Target
from sauropod.model.runbook import HOUR


@runbook_step("Roll masters", state="WaitingForMasterReady", deadline=2 * HOUR)
async def roll_masters(step: StepContext, masters: list[Target]) -> None:
    await roll(step, masters)


@runbook_step("Roll the other pods", state="WaitingForPodsCreation", deadline=HOUR)
async def roll_pods(step: StepContext, targets: list[Target]) -> None:
    await roll(step, targets)
