"""A worker reports safe mode and read-only masters that no update has caused."""

from sauropod.clients.context import Context
from sauropod.cluster import flags
from sauropod.model.progress import ClusterRef
from sauropod.worker import probes
from sauropod.worker.metrics import ClusterMetrics
from sauropod.worker.watcher import WatchedCluster
from tests.activities.memory import MemoryKube
from tests.activities.simulated import serving
from tests.model.test_outlook import resource
from tests.render.job_specs import inputs

REF = ClusterRef(namespace="data", name="yt")


def labels(known, metric, label):
    families = {each.name: each for each in ClusterMetrics({str(REF): known}, {}, lambda: True).collect()}
    return [sample.labels[label] for sample in families[f"sauropod_{metric}"].samples]


async def test_safe_mode_that_was_set_by_hand_is_reported_while_it_lasts(monkeypatch):
    known = WatchedCluster(REF, resource())
    async with serving(inputs()) as cluster:

        async def connect(*_):
            return cluster.client()

        monkeypatch.setattr(Context, "connect", connect)
        context = Context(MemoryKube(resource() | {"kind": "Ytsaurus"}))
        for is_on in (True, False):
            await cluster.root.set(flags.SAFE_MODE.path, is_on)
            await probes.read_switches(context, known)
            assert labels(known, "cluster_unavailable", "cause") == ["SafeMode"] * is_on
        await cluster.root.call("build_master_snapshots", set_read_only=True)
        await probes.read_switches(context, known)
        assert labels(known, "cluster_unavailable", "cause") == ["ReadOnly"]


def test_a_shutdown_is_reported_with_its_level():
    known = WatchedCluster(REF, resource("Maintenance", clusterMaintenance={"shutdown": "Tablets"}))
    assert labels(known, "cluster_shutdown", "level") == ["Tablets"]
