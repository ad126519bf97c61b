"""What the workflows share: signals, the `progress` query, and the details that Temporal's web UI shows.

Anyone who reaches Temporal can send any signal at any rate. So a handler takes any input, does a fixed amount of work
and never waits, and the workflow starts a new history before Temporal's limits would end it.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Sequence
from typing import Any, NoReturn, TypeVar

from temporalio import workflow
from temporalio.common import RawValue, SearchAttributeKey
from temporalio.exceptions import ActivityError

from sauropod.activities.controls import request as deliver
from sauropod.model import progress as names
from sauropod.model.controls import CANCELLATION, SIGNAL, Control, plan_of
from sauropod.model.details import progress_details
from sauropod.model.progress import ClusterRef, ControlRequest, Progress
from sauropod.model.wire import shorten
from sauropod.workflows.retries import FOREVER, failure_of, options

T = TypeVar("T")

MAX_EVENTS, MAX_BYTES = 4000, 16 * 2**20
"""Of one history. By default Temporal refuses a workflow's signals after 10,000, and ends it at 50 MB."""
_SECONDS_BETWEEN_DELIVERIES = 1
_MAX_PLAN_ID, _MAX_SUMMARY, _MAX_PROGRESS = 200, 90, 2**16


def _history_is_full() -> bool:
    info = workflow.info()
    return info.get_current_history_length() > MAX_EVENTS or info.get_current_history_size() > MAX_BYTES


class Controlled:
    """A workflow that takes the controls as signals, and passes each to the update's record, which the steps obey."""

    def __init__(self, cluster: ClusterRef, progress: Progress, undelivered: list[ControlRequest]) -> None:
        self.cluster, self.progress = cluster, progress
        self.was_cancelled = False
        self.has_news = False
        """The watcher has reported a change since the last activity began."""
        self.last_answer = ""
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
        """Takes the worker's own signals, which the web UI thus does not offer to send. Drops all else."""
        self.has_news |= name == names.DRIFT_DETECTED
        if name == names.STEP_PROGRESS and values and len(data := values[0].payload.data) < _MAX_PROGRESS:
            with contextlib.suppress(ValueError):
                progress = Progress.model_validate_json(data)
                if progress.update == self.progress.update and progress.at >= self.progress.at:
                    self.show(progress)

    @workflow.query(name=names.PROGRESS)
    def current_progress(self) -> Progress:
        return self.progress

    def show(self, progress: Progress) -> Progress:
        self.progress = progress
        workflow.set_current_details(progress_details(progress, self.last_answer))
        return progress

    def index(self, attribute: str, value: str) -> None:
        key = SearchAttributeKey.for_keyword(attribute)
        if attribute in self.cluster.search_attributes and workflow.info().typed_search_attributes.get(key) != value:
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

    async def await_news(self, seconds: float, summary: str) -> None:
        """Waits on a timer, with no activity running."""
        if not self.has_news:
            with contextlib.suppress(TimeoutError):
                timer = shorten(summary, _MAX_SUMMARY)
                await self.attend(
                    workflow.wait_condition(lambda: self.has_news, timeout=seconds, timeout_summary=timer)
                )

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
                chosen = options(f"Ask to {request.control}", retry=FOREVER)
                try:
                    answer = await workflow.start_activity(deliver, request, **chosen)
                except ActivityError as error:
                    answer = failure_of(error).message
                self.last_answer = f"signal {request.control}: {answer}"
                self.show(self.progress)
                if self.undelivered.get(kind) is request:
                    del self.undelivered[kind]
            await workflow.sleep(_SECONDS_BETWEEN_DELIVERIES, summary="Gather further signals")
