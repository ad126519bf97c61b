"""What `Reconcile` and the flows share: the four control signals, the `progress` query, and how activities are run."""

import asyncio
from collections.abc import Awaitable
from datetime import timedelta
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy, SearchAttributeKey

with workflow.unsafe.imports_passed_through():
    from sauropod.model import progress as names
    from sauropod.model.controls import Control
    from sauropod.model.progress import ClusterRef, ControlRequest, Progress

T = TypeVar("T")

TASK_TIMEOUT = timedelta(seconds=4)
"""A frozen worker keeps a workflow task for this long."""
HEARTBEAT_TIMEOUT = timedelta(seconds=8)
"""A dead worker keeps an activity for this long."""
_RETRY = RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_interval=timedelta(seconds=5))
_EVENTS = 4000
_UNLIMITED = timedelta(days=365)
"""Deadlines are kept in the update's record, where they outlast Temporal."""


def start(name: str, argument: object, result: type[T], summary: str) -> workflow.ActivityHandle[T]:
    return workflow.start_activity(
        name,
        argument,
        result_type=result,
        summary=summary,
        start_to_close_timeout=_UNLIMITED,
        heartbeat_timeout=HEARTBEAT_TIMEOUT,
        retry_policy=_RETRY,
    )


def history_is_long() -> bool:
    return workflow.info().is_continue_as_new_suggested() or workflow.info().get_current_history_length() > _EVENTS


class Controlled:
    """Signals decide nothing here. Each is written to the update's record, which the running step obeys."""

    def __init__(self, cluster: ClusterRef, progress: Progress) -> None:
        self.cluster, self.progress = cluster, progress
        self.was_cancelled = False
        self._delivering = asyncio.Lock()

    @workflow.signal
    async def cancel(self, plan_id: Any = None) -> None:
        await self._request(Control.CANCEL, plan_id)

    @workflow.signal
    async def pause(self, plan_id: Any = None) -> None:
        await self._request(Control.PAUSE, plan_id)

    @workflow.signal
    async def resume(self, plan_id: Any = None) -> None:
        await self._request(Control.RESUME, plan_id)

    @workflow.signal
    async def approve(self, plan_id: Any = None) -> None:
        await self._request(Control.APPROVE, plan_id)

    @workflow.signal(name=names.STEP_PROGRESS)
    def step_progress(self, progress: Progress) -> None:
        if progress.update == self.progress.update and progress.at >= self.progress.at:
            self.show(progress)

    @workflow.query(name=names.PROGRESS)
    def current_progress(self) -> Progress:
        return self.progress

    def show(self, progress: Progress) -> None:
        self.progress = progress
        workflow.set_current_details(progress.markdown())

    def index(self, attribute: str, value: str) -> None:
        key = SearchAttributeKey.for_keyword(attribute)
        if self.cluster.searchable and workflow.info().typed_search_attributes.get(key) != value:
            workflow.upsert_search_attributes([key.value_set(value)])

    async def outlasting_cancellation(self, work: Awaitable[T]) -> T:
        """Temporal's own cancellation acts like `cancel`: the work goes on, since it has a cluster to bring back."""
        future = asyncio.ensure_future(work)
        while True:
            try:
                return await asyncio.shield(future)
            except asyncio.CancelledError:
                if future.done() or not self._is_new_cancellation():
                    raise
                await self._request(Control.CANCEL, None, "temporal-cancellation")

    async def handlers_finish(self) -> None:
        if not workflow.all_handlers_finished():
            await self.outlasting_cancellation(workflow.wait_condition(workflow.all_handlers_finished))

    def _is_new_cancellation(self) -> bool:
        is_new, self.was_cancelled = not self.was_cancelled, True
        return is_new

    async def _request(self, control: Control, plan_id: Any, route: str = "temporal-signal") -> None:
        # Bound to the update of this moment, so that a request which is slow to arrive cannot hit the next.
        request = ControlRequest(
            cluster=self.cluster,
            control=control,
            route=route,
            plan_id=str(plan_id) if plan_id else None,
            update=self.progress.update or None,
        )
        async with self._delivering:
            await start(names.REQUEST, request, str, f"Ask to {control}")
