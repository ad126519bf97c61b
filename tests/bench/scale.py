"""Large clusters, and many."""

import contextlib
import json
import time

from tests.bench.bench import PATIENCE, cpu_seconds, figure, megabytes, row, update
from tests.bench.downtime import when
from tests.harness import Cluster, specs, wait_until
from tests.harness.worker import Workers

CLUSTERS, IDLE_SECONDS = 50, 60
WRITTEN = ("ytsaurus", "ytsaurusupdates", "statefulsets", "services", "configmaps", "secrets", "controllerrevisions")


def large(bench):
    """A full update of one cluster, with no delays."""
    _grown(bench, lambda _: {"coreImage": specs.NEW})


def large_roll(bench):
    """The same clusters, whose data nodes roll one at a time."""
    plan = [{"component": {"type": "DataNode"}, "strategy": {"rollingUpdate": {}}}]
    _grown(bench, lambda count: {"dataNodes": [specs.data_nodes(count, image=specs.PATCHED)], "updatePlan": plan})


def _grown(bench, edit):
    row("Pods", "Edit to Ready", "Worker's processor time", "Worker's peak memory", "Events in the history")
    for pods in (100, 1000):
        with bench.running(specs.small(dataNodes=[specs.data_nodes(pods - 4)])) as (cluster, workers):
            (worker,) = workers.started
            before = cpu_seconds(worker)
            outcome = update(cluster, **edit(pods - 4))
            assert outcome.report["violations"] == [] and len(cluster.pods()) == pods
            described = cluster.temporal("workflow", "describe", "-w", cluster.update_workflow_id, "-o", "json")
            events = json.loads(described.stdout)["workflowExecutionInfo"]["historyLength"]
            spent = cpu_seconds(worker) - before
            row(pods, f"{outcome.seconds:.1f} s", f"{spent:.1f} s", f"{megabytes(worker, 'VmHWM')} MB", events)


def many(bench):
    """Fifty clusters on one worker."""
    sandbox = bench.sandbox
    with contextlib.ExitStack() as stack:
        namespaces = [stack.enter_context(sandbox.namespace()) for _ in range(CLUSTERS)]
        clusters = [stack.enter_context(contextlib.closing(Cluster(sandbox, each))) for each in namespaces]
        worker = stack.enter_context(Workers(sandbox, namespaces[0], bench.folder))(SAUROPOD_NAMESPACES=None)
        for cluster in clusters:
            cluster.apply(specs.small())
        _await(clusters)
        _idle("Idle", sandbox, worker, clusters)

        for image, stuck in ((specs.NEW, 0), (specs.image("stable-25.4.0"), 1)):
            clusters[0].configure(stuck_cell_removal=bool(stuck))
            edited = time.time()
            for cluster in clusters:
                cluster.edit(coreImage=image)
            _await(clusters[stuck:])
            assert [each.report()["violations"] for each in clusters] == [[]] * CLUSTERS
            ends = [when(each.record()["status"]["finishedAt"]) - edited for each in clusters[stuck:]]
            peak = megabytes(worker, "VmHWM")
            row(f"All updating, {stuck} stuck", f"{len(ends)} finish after {figure(ends)}", f"peak {peak} MB")
        assert clusters[0].state == "Updating"
        clusters[0].configure(stuck_cell_removal=False)
        _await(clusters)
        _idle("Idle again", sandbox, worker, clusters)


def _await(clusters):
    for cluster in clusters:
        cluster.wait_for_state("Running", PATIENCE)


def _idle(label, sandbox, worker, clusters):
    query = "ExecutionStatus = 'Running' AND WorkflowId IN ({})".format(
        ", ".join(repr(c.workflow_id) for c in clusters)
    )
    wait_until(lambda: "Total: 0" in sandbox.run("temporal", "workflow", "count", "-q", query).stdout)
    time.sleep(5)
    recordings = [sandbox.api.record(kind) for kind in WRITTEN]
    before, writes = cpu_seconds(worker), -sum(each.report()["writes"] for each in clusters)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(worker) - before) / IDLE_SECONDS
    writes += sum(each.report()["writes"] for each in clusters) + sum(len(each.events) for each in recordings)
    for each in recordings:
        each.stop()
    row(f"{label} for {IDLE_SECONDS} s", f"{writes} writes", f"{share:.2%} of a core", f"{megabytes(worker)} MB")
