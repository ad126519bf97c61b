"""The timeouts and retry policies of activities, and what their failures mean."""

from datetime import timedelta
from typing import TypedDict

from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError

from sauropod.model.blocker import Blocker
from sauropod.model.progress import FOREIGN_TASK, HANDBACKS

TASK_TIMEOUT = timedelta(seconds=4)
"""A frozen worker keeps a workflow task for this long."""
HEARTBEAT_TIMEOUT = timedelta(seconds=8)
"""A dead worker keeps an activity for this long."""
FOREVER = RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_interval=timedelta(seconds=5))
_A_FEW_TIMES = RetryPolicy(
    initial_interval=timedelta(milliseconds=200),
    maximum_interval=timedelta(seconds=2),
    maximum_attempts=HANDBACKS + 2,
    non_retryable_error_types=["TemporalTimeout:StartToClose"],
)
"""After that the workflow counts the failure toward the deadline, and tries again."""


class ActivityOptions(TypedDict):
    summary: str
    start_to_close_timeout: timedelta
    heartbeat_timeout: timedelta
    retry_policy: RetryPolicy


def options(
    summary: str, timeout: timedelta = timedelta(minutes=1), retry: RetryPolicy = _A_FEW_TIMES
) -> ActivityOptions:
    return ActivityOptions(
        summary=summary, start_to_close_timeout=timeout, heartbeat_timeout=HEARTBEAT_TIMEOUT, retry_policy=retry
    )


def is_foreign(error: ActivityError) -> bool:
    """Whether no worker knows the resource or record that this workflow was started for."""
    return isinstance(error.cause, ApplicationError) and error.cause.type == FOREIGN_TASK


def failure_of(error: ActivityError) -> Blocker:
    if isinstance(cause := error.cause, ApplicationError):
        return Blocker(reason=cause.type or "Failed", message=cause.message, failing=cause.non_retryable)
    return Blocker(reason="TimedOut", message=f"Temporal ended the last attempt: {cause}")
