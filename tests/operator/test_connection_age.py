"""Temporal's frontend retires each connection after five minutes. Here a server of the test's own does it at once."""

import asyncio

from temporalio.api.workflowservice.v1 import PollActivityTaskQueueRequest

from sauropod.sandbox import binaries
from sauropod.sandbox.processes import Guard
from sauropod.sandbox.servers import Temporal
from sauropod.worker.temporal import TemporalConnection


async def test_a_retired_connection_is_no_outage(tmp_path, monkeypatch):
    with Guard() as guard:
        temporal = Temporal(guard, await binaries.locate(binaries.SERVERS), tmp_path)
        temporal.server.command.append('--dynamic-config-value=frontend.keepAliveMaxConnectionAge="500ms"')
        await temporal.start()
        monkeypatch.setenv("TEMPORAL_ADDRESS", temporal.address)
        connection = await TemporalConnection.connect("queue")
        while not connection.search_attributes:
            await connection.register_attributes()

        # A worker's poll keeps the old connection open, so the next call is still sent to it.
        poll = PollActivityTaskQueueRequest(namespace="default", task_queue={"name": "queue"})
        polls = []
        for call in (connection.check, connection.register_attributes) * 2:
            polls.append(asyncio.create_task(connection.client.workflow_service.poll_activity_task_queue(poll)))
            await asyncio.sleep(1)
            await call()
            assert connection.search_attributes
        await temporal.stop()
        await asyncio.gather(*polls, return_exceptions=True)
