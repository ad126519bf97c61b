"""Runs a change graph as far as it will go."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Generic

from sauropod.clients.concurrency import cancel_all
from sauropod.model.blocker import Blocker
from sauropod.model.graph import Change, Graph, N, T


@dataclass
class GraphProgress(Generic[N]):
    """How far a graph has come."""

    finished: set[N] = field(default_factory=set)
    waiting: dict[N, Blocker] = field(default_factory=dict)


async def advance(
    graph: Graph[N, T], perform: Callable[[Change[N, T]], Coroutine[Any, Any, Blocker | None]]
) -> GraphProgress[N]:
    """Starts each change the moment that its prerequisites finish. A blocker holds up only its dependants.

    The first exception ends the run. Nothing is rolled back, since every change is safe to repeat.
    """
    progress = GraphProgress[N]()
    running: dict[asyncio.Task[Blocker | None], N] = {}
    try:
        while True:
            for change in graph.unblocked(progress.finished):
                if change.name not in progress.waiting and change.name not in running.values():
                    running[asyncio.create_task(perform(change))] = change.name
            if not running:
                return progress
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                if blocker := task.result():
                    progress.waiting[running.pop(task)] = blocker
                else:
                    progress.finished.add(running.pop(task))
    finally:
        await cancel_all(running)
