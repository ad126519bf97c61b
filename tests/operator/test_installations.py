"""A worker runs only the tasks of its own Kubernetes cluster, whoever else shares Temporal or starts a workflow."""

import asyncio
import json
from datetime import timedelta

from temporalio import workflow
from temporalio.exceptions import ActivityError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from tests.deploy.chart import NO_CRDS, render
from tests.harness import specs
from tests.harness.temporal import connect, run_of

MANUAL = {"sauropod.dev/approval": "manual"}


@workflow.defn
class Stranger:
    """Puts one activity on a worker's queue, as another installation's workflow would."""

    @workflow.run
    async def run(self, queue: str, name: str, argument: dict) -> str:
        try:
            options = {"task_queue": queue, "schedule_to_close_timeout": timedelta(seconds=40)}
            return str(await workflow.execute_activity(name, argument, **options))
        except ActivityError as error:
            return str(error.cause)


async def run_as_stranger(cluster, tasks):
    """Gives the outcome of each (workflow id, activity, argument)."""
    client, queue = await connect(cluster), f"stranger-{cluster.namespace}"
    async with Worker(client, task_queue=queue, workflows=[Stranger], workflow_runner=UnsandboxedWorkflowRunner()):
        ours = f"sauropod-{cluster.namespace}"
        runs = (
            client.execute_workflow(Stranger.run, args=[ours, *task], id=id, task_queue=queue) for id, *task in tasks
        )
        return await asyncio.gather(*runs)


def test_an_installation_has_its_own_workflow_ids_and_task_queue(cluster, running, tools):
    running(annotations=MANUAL, SAUROPOD_INSTALLATION="eu")
    cluster.edit(coreImage=specs.PATCHED)
    cluster.wait_for_blocker("waits for approval")
    for each in (cluster.workflow_id, cluster.update_workflow_id):
        assert run_of(cluster, f"eu/{each}").task_queue == f"eu/sauropod-{cluster.namespace}"
    cluster.signal("cancel", workflow_id=f"eu/{cluster.update_workflow_id}")
    cluster.wait_for_state("UpdateBlocked")

    refused = cluster.sauropod("worker", env={"SAUROPOD_INSTALLATION": "eu/west"}, check=False)
    assert refused.returncode == 1 and "SAUROPOD_INSTALLATION" in refused.stderr
    (deployment,) = render(tools, NO_CRDS | {"installation": "eu"})["Deployment"]
    variables = deployment["spec"]["template"]["spec"]["containers"][0]["env"]
    assert {"name": "SAUROPOD_INSTALLATION", "value": "eu"} in variables


def test_tasks_of_another_cluster_and_forged_ones_change_nothing(cluster, running):
    running(annotations=MANUAL)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("waits for approval")
    record = cluster.record()
    ref = {"namespace": cluster.namespace, "name": "yt", "uid": record["metadata"]["uid"]}
    update = {"cluster": ref, "name": "yt-1", "planId": record["spec"]["plan"]["id"]}
    other, prefix = ref | {"name": "other"}, f"ytsaurus/{cluster.namespace}"

    def cancel(**fields):
        return "request", {"cluster": ref | fields, "control": "cancel", "route": "temporal-signal"}

    skipping = {"step": "remove_pods", "remaining": ["remove_pods"]}
    forged = json.dumps({"update": update, "plan": record["spec"]["plan"], "progress": skipping})
    start = ("workflow", "start", "--type", "FullUpdate", "-t", f"sauropod-{cluster.namespace}")
    cluster.temporal(*start, "-w", f"{prefix}/by-hand", "--input", forged, "--input", "[]")
    outcomes = asyncio.run(
        run_as_stranger(
            cluster,
            [
                (f"{prefix}/rival", "await_approval", update),
                (f"{prefix}/other/update", "await_approval", update | {"cluster": other}),
                (f"us/{cluster.workflow_id}", *cancel(installation="us")),
                (f"{prefix}/yt,a!=b", *cancel(name="yt,a!=b")),
                (f"{prefix}/third", "converge", {"cluster": ref | {"name": "third"}}),
            ],
        )
    )
    assert all("SAUROPOD_INSTALLATION" in each for each in outcomes), outcomes
    cluster.wait_for(lambda: run_of(cluster, f"{prefix}/by-hand").status.name == "FAILED")
    assert cluster.record()["status"]["steps"] == record["status"]["steps"] and not cluster.restarted_since(
        cluster.first_pods
    )


def test_a_namesake_in_another_cluster_is_neither_served_nor_ended(cluster, running):
    """Both Kubernetes clusters have this resource and share a queue, and the other's workflow holds the id."""
    running(annotations=MANUAL)
    cluster.wait_for(lambda: run_of(cluster, cluster.workflow_id).status.name == "COMPLETED")
    theirs = {"namespace": cluster.namespace, "name": "yt", "uid": "of-the-other-cluster"}
    approval = {"cluster": theirs, "control": "approve", "route": "temporal-signal", "planId": "0123456789"}
    cluster.patch({"metadata": {"annotations": {"sauropod.dev/trust-signals": "true"}}})
    start = ("workflow", "start", "--type", "Reconcile", "-t", f"sauropod-{cluster.namespace}")
    inputs = ("--input", json.dumps(theirs), "--input", json.dumps([approval]), "--memo", f'uid="{theirs["uid"]}"')
    cluster.wait_for(lambda: run_of(cluster, cluster.workflow_id).status.name == "COMPLETED")
    started = json.loads(cluster.temporal(*start, "-w", cluster.workflow_id, *inputs, "-o", "json").stdout)

    cluster.edit(coreImage=specs.PATCHED)
    cluster.wait_for_blocker("waits for approval")
    ended = cluster.temporal("workflow", "result", "-w", cluster.workflow_id, "-r", started["runId"])
    assert "no worker knows this resource" in ended.stdout
    assert "sauropod.dev/approved-plan" not in cluster.resource["metadata"]["annotations"]
