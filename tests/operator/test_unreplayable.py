"""An update whose workflow an earlier release began is finished from its record, though the history cannot replay."""

import asyncio
import json

import pytest
from temporalio import workflow
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from tests.harness import specs
from tests.harness.temporal import connect, run_of


@workflow.defn(name="FullUpdate")
class EarlierRelease:
    """Its history has a timer where today's code schedules an activity."""

    @workflow.run
    async def run(self, assignment: dict, undelivered: list) -> None:
        await workflow.sleep(1)
        await workflow.wait_condition(lambda: False)


async def begin_earlier_history(cluster, memo):
    client, queue, record = await connect(cluster), f"sauropod-{cluster.namespace}", cluster.record()["metadata"]
    ref = {"namespace": cluster.namespace, "name": cluster.name, "uid": record["uid"]}
    update = {"cluster": ref, "name": record["name"], "flow": "Full", "planId": "0", "components": ""}
    await client.get_workflow_handle(cluster.update_workflow_id).terminate()
    runner = UnsandboxedWorkflowRunner()
    async with Worker(client, task_queue=queue, workflows=[EarlierRelease], workflow_runner=runner):
        arguments = [{"update": update, "progress": {"step": "await_cells_removed"}}, []]
        options = {
            "id": cluster.update_workflow_id,
            "task_queue": queue,
            "memo": {"uid": record["uid"]} if memo else {},
        }
        handle = await client.start_workflow(EarlierRelease.run, args=arguments, **options)
        while (await handle.describe()).history_length < 5:
            await asyncio.sleep(0.05)
    return handle.result_run_id


@pytest.mark.parametrize("memo", [True, pytest.param(False, marks=pytest.mark.long)], ids=["marked", "as-0.1.0"])
def test_a_history_that_cannot_be_replayed_ends_and_the_update_goes_on(memo, cluster, running, worker):
    first = running()
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("have yet to go")
    first.stop()
    cluster.temporal("workflow", "terminate", "-w", cluster.workflow_id)
    earlier = asyncio.run(begin_earlier_history(cluster, memo))

    cluster.configure(stuck_cell_removal=False)
    second = worker()
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert len(cluster.updates()) == 1 and run_of(cluster, cluster.update_workflow_id).run_id != earlier
    described = cluster.temporal("workflow", "describe", "-w", cluster.update_workflow_id, "-r", earlier, "-o", "json")
    assert json.loads(described.stdout)["workflowExecutionInfo"]["status"].endswith(("FAILED", "TERMINATED"))

    second.kill()
    assert "sdk_core" in second.log or not memo, "Temporal's SDK warns of the history, and its lines must be JSON too"
    assert "\x1b" not in second.log and all(json.loads(line)["event"] for line in second.log.splitlines())
