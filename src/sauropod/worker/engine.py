"""The worker's side of Temporal: connecting, waking a cluster's workflow, and running workflows and activities."""

import os
from datetime import timedelta
from typing import Self

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest, ListSearchAttributesRequest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from sauropod.activities.context import Context
from sauropod.activities.temporal import activities
from sauropod.model import progress as names
from sauropod.model.progress import ClusterRef
from sauropod.worker.transport import plainly
from sauropod.workflows.controls import TASK_TIMEOUT
from sauropod.workflows.flows import FullUpdate, MasterUpdate, StatelessUpdate, TabletNodesUpdate
from sauropod.workflows.reconcile import Reconcile

WORKFLOWS = (Reconcile, FullUpdate, MasterUpdate, TabletNodesUpdate, StatelessUpdate)
RUNNER = SandboxedWorkflowRunner(restrictions=SandboxRestrictions.default.with_passthrough_modules("sauropod.model"))
_ATTRIBUTES = (names.SEARCH_CLUSTER, names.SEARCH_FLOW, names.SEARCH_STEP)
_TIMEOUT = timedelta(seconds=4)
_SLOTS = 1000
"""A waiting step holds a slot, so there must be one for every cluster."""


class TemporalError(Exception):
    def __init__(self, reason: object) -> None:
        address = os.environ.get("TEMPORAL_ADDRESS", "its default address")
        super().__init__(f"cannot use Temporal at {address}: {plainly(reason)}")


class Engine:
    def __init__(self, client: Client, task_queue: str) -> None:
        self.client, self.task_queue = client, task_queue
        self.searchable = False

    @classmethod
    async def connect(cls, task_queue: str, runtime: Runtime | None = None) -> Self:
        try:
            config = ClientConfig.load_client_connect_config()
            config.setdefault("target_host", "localhost:7233")
            engine = cls(
                await Client.connect(**config, data_converter=pydantic_data_converter, runtime=runtime), task_queue
            )
        except (RuntimeError, ValueError) as error:
            raise TemporalError(error) from None
        await engine.check()
        return engine

    async def check(self) -> None:
        try:
            request = DescribeNamespaceRequest(namespace=self.client.namespace)
            await self.client.workflow_service.describe_namespace(request, timeout=_TIMEOUT)
        except RPCError as error:
            raise TemporalError(error) from None

    async def register_attributes(self) -> None:
        """Where that is not permitted, and no one else has done it, workflows go without them."""
        service, namespace = self.client.operator_service, self.client.namespace
        try:
            known = await service.list_search_attributes(
                ListSearchAttributesRequest(namespace=namespace), timeout=_TIMEOUT
            )
            missing = [name for name in _ATTRIBUTES if name not in known.custom_attributes]
            if missing:
                keywords = dict.fromkeys(missing, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD)
                request = AddSearchAttributesRequest(namespace=namespace, search_attributes=keywords)
                await service.add_search_attributes(request, timeout=_TIMEOUT)
            # New ones take a while to reach every server, and a workflow that uses one too early stalls.
            self.searchable = not missing
        except RPCError:
            self.searchable = False

    async def wake(self, cluster: ClusterRef) -> None:
        try:
            await self.client.start_workflow(
                Reconcile.run,
                cluster.model_copy(update={"searchable": self.searchable}),
                id=cluster.workflow_id,
                task_queue=self.task_queue,
                task_timeout=TASK_TIMEOUT,
                static_summary=f"Bring {cluster} into line with its spec",
                start_signal=names.DRIFT_DETECTED,
                rpc_timeout=_TIMEOUT,
            )
        except RPCError as error:
            raise TemporalError(error) from None

    async def is_running(self, workflow_id: str) -> bool:
        try:
            described = await self.client.get_workflow_handle(workflow_id).describe(rpc_timeout=_TIMEOUT)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise TemporalError(error) from None
            return False
        return described.status == WorkflowExecutionStatus.RUNNING

    def worker(self, context: Context) -> Worker:
        return Worker(
            self.client,
            task_queue=self.task_queue,
            workflows=WORKFLOWS,
            activities=activities(context, self.client),
            workflow_runner=RUNNER,
            max_concurrent_activities=_SLOTS,
            max_cached_workflows=200,
            # Each open poll of a frozen worker swallows a task for a whole timeout, so there are few.
            max_concurrent_workflow_task_polls=2,
            max_concurrent_activity_task_polls=1,
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
            max_heartbeat_throttle_interval=timedelta(seconds=2),
            graceful_shutdown_timeout=timedelta(seconds=1),
        )
