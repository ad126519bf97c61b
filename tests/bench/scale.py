"""Large clusters, and many."""

import contextlib
import itertools
import json
import time

from tests.bench.bench import OURS, PATIENCE, RELEASED, cpu_seconds, figure, megabytes, row, update
from tests.bench.downtime import when
from tests.harness import specs, wait_until
from tests.harness.worker import Workers

CLUSTERS, IDLE_SECONDS = 50, 60
WRITTEN = ("ytsaurus", "ytsaurusupdates", "statefulsets", "services", "configmaps", "secrets", "controllerrevisions")
WRITTEN += ("poddisruptionbudgets",)
ROLL = [{"component": {"type": "DataNode"}, "strategy": {"rollingUpdate": {}}}]
HEAD = ("Update", "Edit to Ready", "Worker's processor time", "Worker's peak memory", "Events in the history")


def large(bench):
    """A full update of one cluster, with no delays."""
    row(*HEAD)
    for pods in (100, 1000):
        with bench.running(specs.small(dataNodes=[specs.data_nodes(pods - 4)])) as running:
            _measure(f"{pods} pods", *running, coreImage=specs.NEW)


def large_roll(bench):
    """The same clusters, whose data nodes roll one at a time."""
    row(*HEAD)
    for pods, operator in itertools.product((100, 1000), (OURS, RELEASED)):
        with bench.running(specs.small(dataNodes=[specs.data_nodes(pods - 4)]), operator) as running:
            patched = [specs.data_nodes(pods - 4, image=specs.PATCHED)]
            _measure(f"{operator}, {pods} pods", *running, dataNodes=patched, updatePlan=ROLL)


def racks(bench):
    """1,000 data nodes in ten racks roll, and then the same cluster has a full update."""

    def groups(**fields):
        return [specs.data_nodes(100, name=f"r{n}", rack=f"r{n}", minReadyInstanceCount=0, **fields) for n in range(10)]

    all_groups = [ROLL[0] | {"concurrency": 10}]
    row(*HEAD)
    with bench.running(specs.small(dataNodes=groups())) as running:
        running[0].hasten_chunk_counters()
        rolled = _measure("Rolling", *running, dataNodes=groups(image=specs.PATCHED), updatePlan=all_groups)
        full = _measure("Full", *running, dataNodes=groups(), coreImage=specs.NEW, updatePlan=[{"class": "Everything"}])
    row("Ratio", f"{rolled / full:.2f}")


def _measure(label, cluster, workers, **edit):
    (worker,) = workers.started
    before = cpu_seconds(worker)
    outcome = update(cluster, **edit)
    assert outcome.report["violations"] == []
    described = cluster.temporal("workflow", "describe", "-w", cluster.update_workflow_id, "-o", "json")
    events = json.loads(described.stdout)["workflowExecutionInfo"]["historyLength"]
    spent = cpu_seconds(worker) - before
    row(label, f"{outcome.seconds:.1f} s", f"{spent:.1f} s", f"{megabytes(worker, 'VmHWM')} MB", events)
    return outcome.seconds


@contextlib.contextmanager
def _fleet(bench, count):
    """Clusters of five pods, on one worker."""
    with bench.sandbox() as sandbox, contextlib.ExitStack() as stack:
        clusters = [stack.enter_context(bench.cluster()) for _ in range(count)]
        worker = stack.enter_context(Workers(sandbox, clusters[0].namespace, bench.folder))(SAUROPOD_NAMESPACES=None)
        for start in range(0, count, 25):
            for cluster in (some := clusters[start : start + 25]):
                cluster.apply(specs.small())
            _await(some)
        yield worker, clusters


def idle(bench):
    """200 clusters on one worker."""
    with _fleet(bench, 200) as fleet:
        _idle(*fleet)


def many(bench):
    """Fifty clusters on one worker, all updating at once."""
    with _fleet(bench, CLUSTERS) as (worker, clusters):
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


def _await(clusters):
    for cluster in clusters:
        cluster.wait_for_state("Running", PATIENCE)


def _idle(worker, clusters):
    sandbox = clusters[0].sandbox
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
    row(f"Idle for {IDLE_SECONDS} s", f"{writes} writes", f"{share:.2%} of a core", f"{megabytes(worker)} MB")
