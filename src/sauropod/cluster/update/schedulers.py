"""Keeps users' operations out of safe mode, which fails each one that starts, revives or commits under it."""

from sauropod.cluster.update import pods
from sauropod.cluster.update.attempt import Attempt
from sauropod.model.plan import OPERATION_RUNNERS


async def stop_schedulers(attempt: Attempt) -> None:
    """They start again with the other pods: a scheduler refuses to connect under safe mode, and agents need one."""
    targets = attempt.plan.touches(*OPERATION_RUNNERS)
    await pods.await_gone(attempt, {each.component: await pods.workload_for(attempt, each) for each in targets})


async def start_schedulers(attempt: Attempt) -> None:
    await pods.write(attempt, attempt.plan.touches(*OPERATION_RUNNERS))
