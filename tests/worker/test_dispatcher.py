"""The dispatcher loses no wake-up."""

import asyncio

from sauropod.clients.context import Context
from sauropod.model import marks
from sauropod.model.progress import ClusterRef
from sauropod.worker.dispatcher import Dispatcher
from sauropod.worker.watcher import WatchedCluster
from tests.activities.memory import MemoryKube


class Wakes(asyncio.Queue):
    async def wake(self, cluster, uid):
        self.put_nowait(uid)


async def test_a_resource_that_is_applied_again_while_its_deletion_is_handled_is_woken():
    context, ref = Context(MemoryKube()), ClusterRef(namespace="prod", name="yt")
    dispatcher = Dispatcher(context)
    dispatcher.temporal = wakes = Wakes()
    applied_again = {"metadata": {"uid": "second", "generation": 1, "labels": {marks.OWNER: marks.OURS}}}

    with context.attending(ref):
        dispatcher.wake(WatchedCluster(ref))
        await asyncio.sleep(0)
        dispatcher.wake(WatchedCluster(ref, applied_again))

    assert await asyncio.wait_for(wakes.get(), 5) == "second"
