"""Finds who sent a control through Temporal. Workflow code is not told, but the workflow's history has it."""

from temporalio import activity
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import Client
from temporalio.service import RPCError

from sauropod.model.controls import CANCELLATION
from sauropod.model.progress import ControlRequest
from sauropod.model.wire import shorten


async def sender_of(client: Client, request: ControlRequest) -> str | None:
    """The identity in the last such request before the calling activity was scheduled. A client chooses its own."""
    info, sender = activity.info(), ""
    try:
        handle = client.get_workflow_handle(info.workflow_id or "", run_id=info.workflow_run_id)
        async for event in handle.fetch_history_events():
            if event.activity_task_scheduled_event_attributes.activity_id == info.activity_id:
                break
            if (identity := _identity(event, request)) is not None:
                sender = identity
    except RPCError:
        return None  # a cancel must not wait for a name
    return shorten(sender, 200) or None


def _identity(event: HistoryEvent, request: ControlRequest) -> str | None:
    """None unless the event makes this very request."""
    if request.route == CANCELLATION:
        is_it = event.HasField("workflow_execution_cancel_requested_event_attributes")
        return event.workflow_execution_cancel_requested_event_attributes.identity if is_it else None
    signal = event.workflow_execution_signaled_event_attributes
    given = b"".join(payload.data for payload in signal.input.payloads)
    is_it = signal.signal_name == request.control and (request.plan_id or "").encode() in given
    return signal.identity if is_it else None
