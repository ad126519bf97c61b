"""Small asyncio tools: waiting for a change, sharing a check before writes, and running calls side by side."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from sauropod.clients.yt import FENCE_SECONDS

T = TypeVar("T")


class ChangeCounter:
    """Counts changes, and wakes whoever waits for the next. What woke reads the API server."""

    def __init__(self) -> None:
        self.count = 0
        self._event = asyncio.Event()

    def note(self) -> None:
        self.count += 1
        self._event.set()
        self._event = asyncio.Event()

    async def wait(self, seen: int, timeout: float) -> None:
        if seen == self.count:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._event.wait()


class Guard:
    """Runs a check before writes. Writes that come together share one check, which is never older than `FRESH`."""

    FRESH = 0.1

    def __init__(self, check: Callable[[], Awaitable[None]]) -> None:
        self._check = check
        self._passed_at = -math.inf
        self._lock = asyncio.Lock()

    def renew(self, since: float) -> None:
        """Counts something else that began at this monotonic time, and proved as much, as a check."""
        self._passed_at = max(self._passed_at, since)

    async def __call__(self) -> None:
        asked = time.monotonic()
        async with self._lock:
            # The second clause catches a process that was frozen during the check.
            while asked - self._passed_at > self.FRESH or time.monotonic() - self._passed_at > FENCE_SECONDS:
                started = time.monotonic()
                await self._check()
                self._passed_at = started


async def concurrently(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `gather`, but nothing is left running when one part fails."""
    tasks = [asyncio.create_task(part) for part in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
