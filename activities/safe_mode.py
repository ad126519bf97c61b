"""Safe mode, in which the cluster takes no writes from users."""

from sauropod.activities.definition import runbook_step
from sauropod.cluster.flags import SAFE_MODE
from sauropod.cluster.update.context import StepContext
from sauropod.model.plan import Target
from sauropod.model.runbook import MINUTE, Outage


@runbook_step("Enable safe mode", state="WaitingForSafeModeEnabled", deadline=5 * MINUTE, outage=Outage.BEGINS)
async def enable_safe_mode(step: StepContext, _: list[Target]) -> None:
    yt = await step.yt()
    if step.journal.safe_mode is None:
        await step.record.note(safe_mode=await SAFE_MODE.read(yt))
    await SAFE_MODE.turn_on(yt, step.journal.safe_mode)


@runbook_step("Restore safe mode", state="WaitingForSafeModeDisabled", deadline=5 * MINUTE, outage=Outage.ENDS)
async def restore_safe_mode(step: StepContext, _: list[Target]) -> None:
    await SAFE_MODE.restore(await step.yt(), step.journal.safe_mode)
