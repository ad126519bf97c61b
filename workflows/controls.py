"""What `Reconcile` and the flows share: signals, the `progress` query, and how activities are run.

Anyone who reaches Temporal can send any signal at any rate. So a handler takes any input, does a fixed amount of work
and never waits, and the workflow starts a new history before Temporal's limits would end it.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Sequence
from datetime import timedelta
from typing import Any, NoReturn, TypeVar

from temporalio import workflow
from temporalio.common import RawValue, RetryPolicy, SearchAttributeKey
from temporalio.exceptions import ActivityError

with workflow.unsafe.imports_passed_through():
    from sauropod.model import progress as names
    from sauropod.model.controls import CANCELLATION, SIGNAL, Control, plan_of
    from sauropod.model.progress import ClusterRef, ControlRequest, Progress
    from sauropod.model.wire import shorten

T = TypeVar("T")

TASK_TIMEOUT = timedelta(seconds=4)
"""A frozen worker keeps a workflow task for this long."""
HEARTBEAT_TIMEOUT = timedelta(seconds=8)
"""A dead worker keeps an activity for this long."""
MAX_EVENTS, MAX_BYTES = 4000, 16 * 2**20
"""Of one history. By default Temporal refuses a workflow's signals after 10,000, and ends it at 50 MB."""
_RETRY = RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_interval=timedelta(seconds=5))
_UNLIMITED = timedelta(days=365)
"""Deadlines are kept in the update's record, where they outlast Temporal."""
_SECONDS_BETWEEN_DELIVERIES = 1
_MAX_PLAN_ID, _MAX_PROGRESS = 200, 2**16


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


def _history_is_full() -> bool:
    info = workflow.info()
    return info.get_current_history_length() > MAX_EVENTS or info.get_current_history_size() > MAX_BYTES


class Controlled:
    """Signals decide nothing here. Each is passed to the update's record, which the running step obeys."""

    def __init__(self, cluster: ClusterRef, progress: Progress, undelivered: list[ControlRequest]) -> None:
        self.cluster, self.progress = cluster, progress
        self.was_cancelled = False
        self.undelivered: dict[tuple[str, bool], ControlRequest] = {}
        for request in undelivered:
            self._queue(request)

    def restart_argument(self) -> object:
        """The first argument of the run that takes over with a new history."""
        return self.cluster

    @workflow.signal
    def cancel(self, *plan_id: Any) -> None:
        self._request(Control.CANCEL, plan_id)

    @workflow.signal
    def pause(self, *plan_id: Any) -> None:
        self._request(Control.PAUSE, plan_id)

    @workflow.signal
    def resume(self, *plan_id: Any) -> None:
        self._request(Control.RESUME, plan_id)

    @workflow.signal
    def approve(self, *plan_id: Any) -> None:
        self._request(Control.APPROVE, plan_id)

    @workflow.signal(dynamic=True)
    def other_signal(self, name: str, values: Sequence[RawValue]) -> None:
        """Shows a step's report of its progress, which the web UI thus does not offer to send. Drops all else."""
        if name == names.STEP_PROGRESS and values and len(data := values[0].payload.data) < _MAX_PROGRESS:
            with contextlib.suppress(ValueError):
                progress = Progress.model_validate_json(data)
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

    def begin(self) -> None:
        self.index(names.SEARCH_CLUSTER, str(self.cluster))
        self._delivering = asyncio.create_task(self._deliver())

    async def attend(self, work: Awaitable[T]) -> T:
        """Awaits the work, or continues as new if the history fills up first. The next run then repeats the work.

        Temporal's own cancellation acts like `cancel`: the work goes on, since it has a cluster to bring back.
        """
        future = asyncio.ensure_future(work)
        while True:
            try:
                await workflow.wait_condition(lambda: future.done() or _history_is_full())
            except asyncio.CancelledError:
                if self.was_cancelled:
                    raise
                self.was_cancelled = True
                self._request(Control.CANCEL, (), CANCELLATION)
            else:
                return future.result() if future.done() else self._restart()

    def restart_if_advised(self) -> None:
        """For the moments between activities, when a new history costs no repeated work."""
        if workflow.info().is_continue_as_new_suggested():
            self._restart()

    def _restart(self) -> NoReturn:
        workflow.continue_as_new(args=[self.restart_argument(), list(self.undelivered.values())])

    def _request(self, control: Control, given: Sequence[Any], route: str = SIGNAL) -> None:
        plan_id = shorten(str(given[0]), _MAX_PLAN_ID) if given and given[0] else None
        # Bound to the update of this moment, so that a request which is slow to arrive cannot hit the next.
        update = self.progress.update or None
        self._queue(ControlRequest(cluster=self.cluster, control=control, route=route, plan_id=plan_id, update=update))

    def _queue(self, request: ControlRequest) -> None:
        """A request replaces the one of its kind that waits, but one for another plan never replaces one for this."""
        kind = request.control.field, request.plan_id is None or plan_of(request.plan_id) == self.progress.plan_id
        self.undelivered.pop(kind, None)
        self.undelivered[kind] = request

    async def _deliver(self) -> None:
        while True:
            await workflow.wait_condition(lambda: bool(self.undelivered))
            for kind, request in list(self.undelivered.items()):
                with contextlib.suppress(ActivityError):  # no worker knows the cluster
                    await start(names.REQUEST, request, str, f"Ask to {request.control}")
                if self.undelivered.get(kind) is request:
                    del self.undelivered[kind]
            await workflow.sleep(_SECONDS_BETWEEN_DELIVERIES, summary="Gather further signals")
