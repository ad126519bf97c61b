"""The runbook of each operation, and the Temporal workflows that run them. This code must be deterministic."""

from sauropod.model.plan import Flow
from sauropod.model.runbook import RUNBOOKS, Runbooks
from sauropod.workflows import scaling, update
from sauropod.workflows.rollback import roll_back

RUNBOOKS.update(
    {
        Flow.FULL: Runbooks(update.full_update, roll_back),
        Flow.MASTER: Runbooks(update.master_update, roll_back),
        Flow.TABLET_NODES: Runbooks(update.tablet_nodes_update, roll_back),
        Flow.STATELESS: Runbooks(update.stateless_update, roll_back),
        Flow.SCALE_IN: Runbooks(scaling.stop_pods, scaling.bring_pods_back),
        Flow.SHUTDOWN: Runbooks(scaling.stop_pods, scaling.bring_pods_back),
    }
)
