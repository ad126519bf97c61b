"""The activity of `Reconcile`."""

from temporalio import activity

from sauropod.clients.context import failure_blocker
from sauropod.cluster import outage
from sauropod.cluster.reconcile.passes import reconcile, report_failure
from sauropod.cluster.update.execution import Environment
from sauropod.model.policy import FAILURE, Policy
from sauropod.model.progress import Convergence, Decision


@activity.defn
async def converge(task: Convergence) -> Decision:
    """Creates, scales and repairs as far as can be done now, and opens the update that is due."""
    context = Environment.current().context
    await outage.withdraw(context, task.cluster)  # Temporal sent this, and Ready must not stand beside an outage
    try:
        return await reconcile(context, task.cluster, shown_stage=task.stage)
    except Exception as error:
        if task.failing_seconds > Policy().deadline(FAILURE):
            await report_failure(context.kube, task.cluster, failure_blocker(error))
        raise
