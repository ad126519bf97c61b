"""Temporal's own client, for what its command line cannot send: raw payloads, floods, and workflows of a test's own."""

import asyncio
import json
import uuid

from temporalio.api.common.v1 import Payload, Payloads, WorkflowExecution
from temporalio.api.workflowservice.v1 import SignalWorkflowExecutionRequest
from temporalio.client import Client


def payload(data, encoding="json/plain"):
    return Payload(metadata={"encoding": encoding.encode()}, data=data)


async def connect(cluster):
    return await Client.connect(cluster.sandbox.env["TEMPORAL_ADDRESS"])


async def send(client, workflow_id, name, *payloads, identity="test", request_id=None):
    request = SignalWorkflowExecutionRequest(
        namespace=client.namespace,
        workflow_execution=WorkflowExecution(workflow_id=workflow_id),
        signal_name=name,
        input=Payloads(payloads=payloads) if payloads else None,
        identity=identity,
        request_id=str(uuid.uuid4()) if request_id is None else request_id,
    )
    await client.workflow_service.signal_workflow_execution(request)


def run_of(cluster, workflow_id):
    """The description of the workflow's latest run."""

    async def describe():
        return await (await connect(cluster)).get_workflow_handle(workflow_id).describe()

    return asyncio.run(describe())


def activities_of(cluster, workflow_id, run_id=None):
    """Each activity of the run, as its summary and the message of its failure, if it failed."""

    async def fetch():
        return await (await connect(cluster)).get_workflow_handle(workflow_id, run_id=run_id).fetch_history()

    events = asyncio.run(fetch()).events
    failed = (each.activity_task_failed_event_attributes for each in events)
    failures = {each.scheduled_event_id: each.failure.message for each in failed}
    scheduled = (each for each in events if each.HasField("activity_task_scheduled_event_attributes"))
    return [(json.loads(each.user_metadata.summary.data), failures.get(each.event_id)) for each in scheduled]


def ending_of(cluster):
    """How Temporal lists the latest update, once its workflow has ended."""
    cluster.wait_for(lambda: run_of(cluster, cluster.update_workflow_id).close_time)
    return run_of(cluster, cluster.update_workflow_id).status.name
