"""Delivers the controls that arrive as signals."""

import structlog
from temporalio import activity
from temporalio.api.history.v1 import HistoryEvent
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError

from sauropod.cluster.signals import RefusedError, deliver
from sauropod.cluster.update.execution import Environment
from sauropod.model.controls import CANCELLATION
from sauropod.model.progress import ControlRequest
from sauropod.model.wire import shorten

log = structlog.get_logger()


@activity.defn
async def request(asked: ControlRequest) -> str:
    """Fails for good if the request is refused, so that Temporal's web UI shows it in red, with the reason."""
    try:
        answer = await deliver(Environment.current().context, asked, await _sender_of(asked))
    except RefusedError as refusal:
        log.info("control refused", control=asked.control, route=asked.route, answer=str(refusal))
        benign = ApplicationErrorCategory.BENIGN
        raise ApplicationError(f"refused: {refusal}", type="Refused", non_retryable=True, category=benign) from None
    log.info("control answered", control=asked.control, route=asked.route, answer=answer)
    return answer


async def _sender_of(request: ControlRequest) -> str | None:
    """The identity that the client gave in the last such request. Only the workflow's history has it."""
    info, sender = activity.info(), ""
    try:
        handle = activity.client().get_workflow_handle(info.workflow_id or "", run_id=info.workflow_run_id)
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
