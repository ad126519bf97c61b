"""Looks for late writes in each cluster that has had an update: often at first, then more and more seldom."""

import asyncio
import time
from collections.abc import Mapping
from datetime import datetime

import structlog

from sauropod.activities import late_writes
from sauropod.activities.context import FAILURES, Context, concurrently
from sauropod.model.manifests import dig
from sauropod.worker.watcher import Known

log = structlog.get_logger()
_SHORTEST_GAP, _LONGEST_GAP = 3, 600
_AT_ONCE = 4


async def keep_watch(context: Context, clusters: Mapping[str, Known]) -> None:
    looked_at: dict[str, float] = {}
    room = asyncio.Semaphore(_AT_ONCE)

    async def look(key: str, known: Known) -> None:
        async with room:
            try:
                await late_writes.undo(context, known.ref)
            except FAILURES as error:
                log.debug("late writes not looked for", cluster=key, error=str(error))
            except Exception:
                log.exception("late writes not looked for", cluster=key)
        looked_at[key] = time.time()

    while True:
        await asyncio.sleep(_SHORTEST_GAP)
        for gone in looked_at.keys() - clusters.keys():
            del looked_at[gone]
        due = {key: known for key, known in clusters.items() if _is_due(known, looked_at.get(key, 0))}
        await concurrently(look(*entry) for entry in due.items())


def _is_due(known: Known, looked_at: float) -> bool:
    status = dig(known.last_update, "status", default={})
    if not known.is_ours or (known.locks and dig(status, "journal", "frozenAt")):
        return False
    # An update that is still at its gates may be waiting for the very flag.
    since = status.get("finishedAt") or next((step["startedAt"] for step in reversed(status.get("steps", []))), None)
    age = time.time() - datetime.fromisoformat(since).timestamp() if since else None
    return age is not None and time.time() - looked_at >= min(age / 20, _LONGEST_GAP)
