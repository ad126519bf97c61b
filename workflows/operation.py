"""The workflow of an operation. It runs each step of the runbook as an activity, and does the waiting between them."""

import asyncio
import contextlib
from collections.abc import Sequence
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import ActivityError, ApplicationError

from sauropod.activities.definition import StepActivity
from sauropod.activities.records import mark_cancelled, record_failure
from sauropod.model import progress as names
from sauropod.model.blocker import Blocker
from sauropod.model.progress import Assignment, ControlRequest, Progress
from sauropod.model.update import Outcome
from sauropod.workflows.controls import Controlled
from sauropod.workflows.retries import FOREVER, failure_of, is_foreign, options
from sauropod.workflows.runners import JournalRunner

_CANCELLED = (Outcome.CANCELLED, Outcome.SUPERSEDED, Outcome.ABANDONED)
_CLOSING_SECONDS = 5


@workflow.defn(dynamic=True)
class Operation(Controlled, JournalRunner):
    """Serves the workflow types `FullUpdate`, `MasterUpdate` and so on: one for each flow."""

    @workflow.init
    def __init__(self, arguments: Sequence[RawValue]) -> None:
        read = workflow.payload_converter().from_payload
        assignment, undelivered = (
            read(arguments[0].payload, Assignment),
            read(arguments[1].payload, list[ControlRequest]),
        )
        JournalRunner.__init__(self, assignment)
        Controlled.__init__(self, assignment.update.cluster, assignment.progress, undelivered)

    @workflow.run
    async def run(self, arguments: Sequence[RawValue]) -> Progress:
        self.begin()
        self.index(names.SEARCH_FLOW, self.assignment.plan.flow)
        self.show(self.assignment.progress)
        progress = await self.follow()
        self.index(names.SEARCH_OUTCOME, progress.phase)
        with contextlib.suppress(TimeoutError):  # a signal that came too late still gets its answer
            await self.attend(workflow.wait_condition(lambda: not self.undelivered, timeout=_CLOSING_SECONDS))
        if progress.phase == Outcome.SUCCEEDED:
            return progress
        if progress.phase in _CANCELLED:
            await self._end_as_cancelled()
        raise ApplicationError(f"{progress.phase}: {progress.message}", type=progress.phase, non_retryable=True)

    def restart_argument(self) -> Assignment:
        return self.assignment

    async def attempt(self, step: StepActivity) -> Progress | Blocker:
        progress, self.has_news = self.assignment.progress, False
        self.restart_if_advised()
        self.index(names.SEARCH_STEP, step.__name__)
        chosen = options(progress.title, timedelta(seconds=progress.timeout_seconds))
        try:
            return self.show(await self.attend(workflow.start_activity(step, self.assignment.update, **chosen)))
        except ActivityError as error:
            return self._record_is_gone() if is_foreign(error) else failure_of(error)

    async def count_failure(self, failure: Blocker) -> Progress:
        arguments, chosen = [self.assignment.update, failure], options("Count the failure", retry=FOREVER)
        try:
            return self.show(await self.attend(workflow.start_activity(record_failure, args=arguments, **chosen)))
        except ActivityError as error:
            return self._record_is_gone() if is_foreign(error) else self.assignment.progress

    async def wait(self, seconds: float) -> None:
        await self.await_news(seconds, self.progress.blocker or "Try again")

    def _record_is_gone(self) -> Progress:
        return self.show(Progress.of_lost_record(self.assignment.update.name))

    async def _end_as_cancelled(self) -> None:
        """Temporal lists a workflow as Canceled only if a client has asked it to cancel."""
        if self.was_cancelled:
            raise asyncio.CancelledError
        self.was_cancelled = True
        workflow.start_activity(mark_cancelled, **options("List this run as cancelled"))
        with contextlib.suppress(TimeoutError):
            await workflow.wait_condition(lambda: False, timeout=_CLOSING_SECONDS)
