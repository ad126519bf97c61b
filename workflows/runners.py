"""Runs a runbook from wherever the journal stands: as a workflow, or directly in this process.

The journal, not Temporal's history, says which steps are done. So a workflow that was terminated, reset or forgotten
resumes in the right place, and so does one whose runbook a new release has changed.
"""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from sauropod.activities.definition import Environment, StepActivity, failure_blocker
from sauropod.activities.records import finish, record_failure
from sauropod.model.blocker import Blocker
from sauropod.model.errors import FencedError, UserError
from sauropod.model.plan import Target
from sauropod.model.progress import Assignment, Progress
from sauropod.model.runbook import RUNBOOKS, Activity

_FIRST_RETRY, _LONGEST_RETRY = 0.25, 10.0


class _ReroutedError(Exception):
    """The record calls for another step than the runbook has come to, as it does after a cancel."""


class JournalRunner(ABC):
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        """Its progress is the result of the last activity."""

    @abstractmethod
    async def attempt(self, step: StepActivity) -> Progress | Blocker:
        """Runs the activity once, and gives its result or its failure."""

    @abstractmethod
    async def count_failure(self, failure: Blocker) -> Progress:
        """Runs `record_failure`."""

    @abstractmethod
    async def wait(self, seconds: float) -> None:
        """Waits this long, or until the update's record or cluster has changed since the last attempt began."""

    async def follow(self) -> Progress:
        """Runs the plan's runbook, or its way back once the update has turned, and then closes the record."""
        plan, runbooks = self.assignment.plan, RUNBOOKS[self.assignment.plan.flow]
        while not (before := self.assignment.progress).closed:
            with contextlib.suppress(_ReroutedError):
                await (runbooks.back(self, plan, before.taken) if before.taken else runbooks.forward(self, plan))
                await self._complete(finish)
            if self.assignment.progress is before:
                raise UserError(f"the runbook of update {before.update} has no step {before.step}")
        return self.assignment.progress

    async def __call__(self, step: Activity, targets: Sequence[Target]) -> None:
        if targets and step.__name__ in self.assignment.progress.remaining:
            await self._complete(step)

    async def _complete(self, step: StepActivity) -> None:
        """Repeats the activity until its step is done: after each batch, wait and failure."""
        assignment, undoing, backoff = self.assignment, self.assignment.progress.undoing, _FIRST_RETRY
        if (assignment.progress.step or finish.__name__) != step.__name__:
            raise _ReroutedError
        while (assignment.progress.step or finish.__name__) == step.__name__:
            result = await self.attempt(step)
            if isinstance(result, Blocker):
                progress, seconds = await self.count_failure(result), backoff
                backoff = min(2 * backoff, _LONGEST_RETRY)
            else:
                progress, seconds = result, result.wait_seconds
            assignment.progress = progress
            if progress.closed or progress.undoing != undoing:
                raise _ReroutedError
            if seconds:
                await self.wait(seconds)


class DirectRunner(JournalRunner):
    """Calls the activities in this process, with no Temporal. Raises FencedError if a worker takes a step over."""

    def __init__(self, assignment: Assignment, environment: Environment, warn: Callable[[str], object]) -> None:
        super().__init__(assignment)
        self._environment, self._warn = environment, warn
        self._changes = environment.context.changes[str(assignment.update.cluster)].controls
        self._seen = self._changes.count

    async def attempt(self, step: StepActivity) -> Progress | Blocker:
        self._seen = self._changes.count
        try:
            with self._environment.entered():
                return await step(self.assignment.update)
        except FencedError:
            raise
        except Exception as error:
            return failure_blocker(error)

    async def count_failure(self, failure: Blocker) -> Progress:
        self._warn(f"{failure.message}; trying again")
        with self._environment.entered():
            return await record_failure(self.assignment.update, failure)

    async def wait(self, seconds: float) -> None:
        await self._changes.wait(self._seen, seconds)
