"""`Reconcile`: one per cluster. It acts until nothing is left to do, then completes."""

import asyncio
import contextlib
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ActivityError, ChildWorkflowError, WorkflowAlreadyStartedError

with workflow.unsafe.imports_passed_through():
    from sauropod.model import progress as names
    from sauropod.model.progress import Assignment, ClusterRef, ControlRequest, Decision, Progress
    from sauropod.workflows.controls import TASK_TIMEOUT, Controlled, start

_LOOK_AT_ORPHAN = 300
"""Seconds between looks at an update that an earlier run started. The watcher reports its end sooner."""


@workflow.defn(name=names.RECONCILE)
class Reconcile(Controlled):
    @workflow.init
    def __init__(self, cluster: ClusterRef, undelivered: list[ControlRequest]) -> None:
        super().__init__(cluster, Progress(), undelivered)
        self._dirty = True

    @workflow.signal(name=names.DRIFT_DETECTED)
    def drift_detected(self, *_: Any) -> None:
        self._dirty = True

    @workflow.run
    async def run(self, cluster: ClusterRef, undelivered: list[ControlRequest]) -> str:
        self.begin()
        while True:
            self._dirty = False
            converging = start(names.CONVERGE, cluster, Decision, "Observe, then create, scale and repair")
            try:
                decision = await self.attend(converging)
            except ActivityError:
                return "no worker knows this resource; it may have been deleted"
            if decision.assignment:
                await self.attend(self._update(decision.assignment))
            else:
                self.show(Progress(at=workflow.time(), message=decision.summary))
                await self.attend(self._sleep(decision.retry_after))
            if not (decision.assignment or decision.retry_after):
                while self.undelivered and not self._dirty:
                    await self.attend(workflow.wait_condition(lambda: self._dirty or not self.undelivered))
                if not self._dirty:
                    return decision.summary
            self.restart_if_advised()

    async def _update(self, assignment: Assignment) -> None:
        update = assignment.update
        pointer = f"update {update.name} is under way; its steps are in workflow {self.cluster.update_workflow_id}"
        self.show(
            Progress(at=workflow.time(), update=update.name, plan_id=update.plan_id, flow=update.flow, message=pointer)
        )
        try:
            await workflow.execute_child_workflow(
                update.flow.workflow,
                args=[assignment, []],
                id=self.cluster.update_workflow_id,
                memo={names.UID_MEMO: update.cluster.uid},
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                task_timeout=TASK_TIMEOUT,
                static_summary=f"{update.flow} update of {self.cluster}, plan {update.plan_id}",
                static_details=f"Restarts `{update.components}`. Its record is the YtsaurusUpdate `{update.name}`.",
            )
        except WorkflowAlreadyStartedError:
            await self._sleep(_LOOK_AT_ORPHAN)
        except ChildWorkflowError:
            await self._sleep(1)  # it failed or was ended; the record says whether anything is left to do

    async def _sleep(self, seconds: float | None) -> None:
        if seconds and not self._dirty:
            with contextlib.suppress(asyncio.TimeoutError):
                await workflow.wait_condition(lambda: self._dirty, timeout=seconds, timeout_summary="Look again")
