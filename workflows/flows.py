"""The four flows. Each runs its plan's steps of `model.runbook`, one activity each, as the record calls for them.

The record, not the history, says what comes next. So a workflow that was terminated, reset or forgotten resumes where
the journal stands. That holds too for one whose history a new release cannot replay, so no old code is kept.
"""

import asyncio

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

with workflow.unsafe.imports_passed_through():
    from sauropod.model import progress as names
    from sauropod.model.progress import Assignment, ControlRequest, Progress
    from sauropod.model.runbook import STEPS
    from sauropod.model.update import Outcome
    from sauropod.workflows.controls import Controlled, start


class _Flow(Controlled):
    @workflow.init
    def __init__(self, assignment: Assignment, undelivered: list[ControlRequest]) -> None:
        super().__init__(assignment.update.cluster, assignment.progress, undelivered)
        self._assignment = assignment
        """Its progress is the last step's result. What is shown may also come from a signal, and so decides nothing."""

    def restart_argument(self) -> Assignment:
        return self._assignment

    async def follow(self) -> Progress:
        update, progress = self._assignment.update, self._assignment.progress
        self.begin()
        self.index(names.SEARCH_FLOW, update.flow)
        self.show(progress)
        while not progress.closed:
            self.restart_if_advised()
            if (step := progress.step or names.FINISH) not in (*STEPS, names.FINISH):
                raise ApplicationError(f"no step is named {step!r}")
            self.index(names.SEARCH_STEP, step)
            try:
                progress = await self.attend(start(step, update, Progress, progress.title))
            except ActivityError:
                progress = Progress(update=update.name, closed=True, message="no worker knows its record")
            self._assignment.progress = progress
            self.show(progress)
        if self.was_cancelled and progress.phase == Outcome.CANCELLED:
            raise asyncio.CancelledError
        return progress


@workflow.defn
class FullUpdate(_Flow):
    """Masters or tablet nodes, along with anything else."""

    @workflow.run
    async def run(self, assignment: Assignment, undelivered: list[ControlRequest]) -> Progress:
        return await self.follow()


@workflow.defn
class MasterUpdate(_Flow):
    """Masters alone: safe mode and snapshots, with the tablet cells left in place."""

    @workflow.run
    async def run(self, assignment: Assignment, undelivered: list[ControlRequest]) -> Progress:
        return await self.follow()


@workflow.defn
class TabletNodesUpdate(_Flow):
    """Tablet nodes alone: their cells are removed and recovered, and Cypress stays writable."""

    @workflow.run
    async def run(self, assignment: Assignment, undelivered: list[ControlRequest]) -> Progress:
        return await self.follow()


@workflow.defn
class StatelessUpdate(_Flow):
    """Everything but masters and tablet nodes."""

    @workflow.run
    async def run(self, assignment: Assignment, undelivered: list[ControlRequest]) -> Progress:
        return await self.follow()


@workflow.defn
class ScaleInUpdate(_Flow):
    """Drains and stops the pods that the spec no longer has."""

    @workflow.run
    async def run(self, assignment: Assignment, undelivered: list[ControlRequest]) -> Progress:
        return await self.follow()


@workflow.defn
class ShutdownUpdate(_Flow):
    """Stops what `spec.clusterMaintenance` names."""

    @workflow.run
    async def run(self, assignment: Assignment, undelivered: list[ControlRequest]) -> Progress:
        return await self.follow()
