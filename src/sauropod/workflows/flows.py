"""The four flows. Each runs its plan's steps of `model.runbook`, one activity each, as the record calls for them.

The record, not the history, says what comes next. So a workflow that was terminated, reset or forgotten resumes where
the journal stands, and a new release may change the runbook without changing what these workflows replay.
"""

import asyncio

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from sauropod.model import progress as names
    from sauropod.model.progress import Assignment, Progress
    from sauropod.model.update import Outcome
    from sauropod.workflows.controls import Controlled, history_is_long, start


class _Flow(Controlled):
    @workflow.init
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment.update.cluster, assignment.progress)

    async def follow(self, assignment: Assignment) -> Progress:
        update = assignment.update
        self.index(names.SEARCH_CLUSTER, str(update.cluster))
        self.index(names.SEARCH_FLOW, update.flow)
        self.show(self.progress)
        while not self.progress.closed:
            if history_is_long():
                await self.handlers_finish()
                workflow.continue_as_new(Assignment(update=update, progress=self.progress))
            step = self.progress.step or names.FINISH
            self.index(names.SEARCH_STEP, step)
            self.show(await self.outlasting_cancellation(start(step, update, Progress, self.progress.title)))
        await self.handlers_finish()
        if self.was_cancelled and self.progress.phase == Outcome.CANCELLED:
            raise asyncio.CancelledError
        return self.progress


@workflow.defn
class FullUpdate(_Flow):
    """Masters or tablet nodes, along with anything else."""

    @workflow.run
    async def run(self, assignment: Assignment) -> Progress:
        return await self.follow(assignment)


@workflow.defn
class MasterUpdate(_Flow):
    """Masters alone: safe mode and snapshots, with the tablet cells left in place."""

    @workflow.run
    async def run(self, assignment: Assignment) -> Progress:
        return await self.follow(assignment)


@workflow.defn
class TabletNodesUpdate(_Flow):
    """Tablet nodes alone: their cells are removed and recovered, and Cypress stays writable."""

    @workflow.run
    async def run(self, assignment: Assignment) -> Progress:
        return await self.follow(assignment)


@workflow.defn
class StatelessUpdate(_Flow):
    """Everything but masters and tablet nodes."""

    @workflow.run
    async def run(self, assignment: Assignment) -> Progress:
        return await self.follow(assignment)
