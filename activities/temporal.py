"""The activities as Temporal sees them: named, heartbeating, and with failures that hold no more than a message."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from datetime import timedelta
from typing import Any

import structlog
from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError

from sauropod.activities.senders import sender_of
from sauropod.clients.concurrency import cancel_all
from sauropod.clients.context import FAILURES, Context
from sauropod.cluster import outage
from sauropod.cluster.provenance import is_own
from sauropod.cluster.reconcile.passes import reconcile
from sauropod.cluster.update.steps import ACTIONS, run_step
from sauropod.model import progress as names
from sauropod.model.progress import ClusterRef, ControlRequest, Decision, Progress, UpdateRef
from sauropod.model.update import Update
from sauropod.model.wire import utcnow
from sauropod.store.fence import FencedError
from sauropod.store.records import RecordGoneError
from sauropod.store.requests import deliver

log = structlog.get_logger()
_HEARTBEAT_SECONDS = 1
_HANDBACKS = 10
"""How often a task that is not this worker's goes back to the queue, where its own worker may take it."""


def activities(context: Context, client: Client) -> list[Callable[..., Any]]:
    async def require_own(cluster: ClusterRef, *workflow_ids: str, record: str | None = None) -> None:
        """The id matters too: Temporal runs one workflow for each, so no second one can compete for the steps."""
        info = activity.info()
        if info.workflow_id not in workflow_ids or not await is_own(context, cluster, record):
            raise ApplicationError(
                "this workflow is for no resource or record of the worker's Kubernetes cluster. "
                "If several clusters share the task queue, give each its own SAUROPOD_INSTALLATION",
                type="ForeignTask",
                non_retryable=info.attempt > _HANDBACKS,
                next_retry_delay=timedelta(milliseconds=50),
                category=ApplicationErrorCategory.BENIGN,
            )

    @activity.defn(name=names.CONVERGE)
    async def converge(cluster: ClusterRef) -> Decision:
        async with _running(cluster=str(cluster)):
            await require_own(cluster, cluster.workflow_id)
            await outage.withdraw(context, cluster)  # Temporal sent this, and Ready must not stand beside an outage
            return await reconcile(context, cluster)

    @activity.defn(name=names.REQUEST)
    async def request(request: ControlRequest) -> str:
        async with _running(cluster=str(request.cluster)):
            await require_own(request.cluster, request.cluster.workflow_id, request.cluster.update_workflow_id)
            answer = await deliver(context.kube, request, await sender_of(client, request))
            log.info("control answered", control=request.control, route=request.route, answer=answer)
            return answer

    def step(name: str) -> Callable[..., Any]:
        @activity.defn(name=name)
        async def run(ref: UpdateRef) -> Progress:
            async with _running(cluster=str(ref.cluster), plan=ref.plan_id), _reporter(client, ref) as report:
                await require_own(ref.cluster, ref.cluster.update_workflow_id, record=ref.name)
                try:
                    return Progress.of(await run_step(context, ref, name, report), utcnow())
                except RecordGoneError:
                    return Progress(update=ref.name, closed=True, message="its record was deleted by force")

        return run

    return [converge, request, *map(step, (*ACTIONS, names.FINISH))]


@contextlib.asynccontextmanager
async def _running(**labels: str) -> AsyncIterator[None]:
    async def beat() -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            activity.heartbeat()

    beating = asyncio.create_task(beat())
    with structlog.contextvars.bound_contextvars(**labels):
        try:
            yield
        except (*FAILURES, FencedError) as error:
            log.warning("activity will be retried", error=str(error))
            raise ApplicationError(str(error), type=type(error).__name__) from None
        finally:
            await cancel_all([beating])


@contextlib.asynccontextmanager
async def _reporter(client: Client, ref: UpdateRef) -> AsyncIterator[Callable[[Update], None]]:
    """Tells the flow what a step waits for. The record is the truth, so a lost report costs nothing."""
    sending: set[asyncio.Task[None]] = set()

    async def send(workflow_id: str, progress: Progress) -> None:
        with contextlib.suppress(RPCError):
            await client.get_workflow_handle(workflow_id).signal(names.STEP_PROGRESS, progress)

    def report(update: Update) -> None:
        task = asyncio.create_task(send(ref.cluster.update_workflow_id, Progress.of(update, utcnow())))
        sending.add(task)
        task.add_done_callback(sending.discard)

    try:
        yield report
    finally:
        await cancel_all(sending)
