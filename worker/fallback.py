"""Runs an update in this process while a flood of signals keeps Temporal from scheduling it.

Temporal fails a workflow task during which over 100 signals, or 2 MB of them, arrive. So under a steady flood no
workflow task may ever complete. The steps are the same, and fenced, so the workflow takes over whenever it can.
"""

import asyncio

import structlog

from sauropod.clients.context import FAILURES, Context
from sauropod.cluster.reconcile.passes import reconcile
from sauropod.cluster.update.execution import Environment
from sauropod.model.errors import FencedError
from sauropod.model.manifests import dig
from sauropod.model.progress import ClusterRef
from sauropod.store.records import RecordGoneError
from sauropod.worker.watcher import WatchedCluster
from sauropod.workflows.runners import DirectRunner

log = structlog.get_logger()


class Fallbacks:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._starved_at: dict[str, int] = {}
        """By cluster, how many steps its update had begun when it was last seen starved."""
        self._running: dict[str, asyncio.Task[None]] = {}

    def note(self, watched: WatchedCluster, *, is_starved: bool) -> None:
        """Starts to run its steps here once a cluster is seen starved twice in a row, with no step begun in between."""
        key, begun = str(watched.ref), len(dig(watched.last_update, "status", "steps", default=[]))
        before = self._starved_at.pop(key, None)
        if is_starved:
            self._starved_at[key] = begun
            if before == begun and key not in self._running:
                self._running[key] = asyncio.create_task(self._run(watched.ref))

    async def _run(self, cluster: ClusterRef) -> None:
        structlog.contextvars.bind_contextvars(cluster=str(cluster))  # for this task alone
        log.warning("signals flood its workflow, so this worker runs its steps directly")
        try:
            while assignment := (await reconcile(self._context, cluster)).assignment:
                structlog.contextvars.bind_contextvars(plan=assignment.update.plan_id)
                await DirectRunner(assignment, Environment(self._context), log.warning).follow()
        except (*FAILURES, FencedError, RecordGoneError) as error:
            log.info("direct run stopped", reason=str(error))
        finally:
            del self._running[str(cluster)]
