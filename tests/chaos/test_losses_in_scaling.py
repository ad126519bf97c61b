"""Each kind of object that Sauropod keeps is deleted while it scales in or shuts down.

The matrix judges a run by the image that it ends on, so these two flows, which change none, are struck here.
"""

from types import SimpleNamespace

import pytest

from tests.chaos import faults
from tests.harness import specs

pytestmark = pytest.mark.long
each_loss = pytest.mark.parametrize("loss", faults.LOSSES)


def strike(cluster, loss, spec):
    flow = SimpleNamespace(spec=lambda _: spec)
    run = SimpleNamespace(cluster=cluster, flow=flow, old=None, new=None, may_end_on=set(), stopped_servers=False)
    faults.LOSSES[loss](run)
    return run


def retry_if_cancelled(cluster, run):
    """The loss of the record or of the resource cancels the operation."""
    if run.may_end_on:
        cluster.wait_for_state("UpdateBlocked")
        assert_is_whole(cluster, run)
        cluster.command("retry")


def assert_is_whole(cluster, run):
    cluster.wait_for(lambda: cluster.report()["serving"])
    report = cluster.report()
    assert (report["safe_mode"], report["read_only"], report["maintenance_requests"]) == (False, False, [])
    assert run.stopped_servers or report["violations"] == []


@each_loss
def test_scaling_in(loss, cluster, worker):
    worker()
    cluster.create(specs.small(dataNodes=[specs.data_nodes(4)], **specs.compute(2)))
    cluster.configure(exec_jobs={"end-1": 600})
    cluster.apply(smaller := specs.small(dataNodes=[specs.data_nodes(3)], **specs.compute(1)))
    cluster.wait_for_blocker("end-1 still runs 1 jobs")
    run = strike(cluster, loss, smaller)
    cluster.configure(exec_jobs={"end-1": 0})
    retry_if_cancelled(cluster, run)
    cluster.wait_for(lambda: [len(cluster.pods(kind)) for kind in ("exec-node", "data-node")] == [1, 3])
    cluster.wait_for_state("Running")
    assert_is_whole(cluster, run)
    assert len(cluster.yt("list", path="//sys/cluster_nodes")) == 5


@each_loss
@pytest.mark.parametrize("with_proxies", [True, False], ids=["while nodes drain", "while masters stop"])
def test_shutting_down(loss, with_proxies, cluster, worker):
    worker()
    cluster.create(whole := specs.small(**specs.compute(2)))
    cluster.configure(exec_jobs={"end-1": 600 * with_proxies})
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": ["example.com/keep"]}})
    cluster.apply(shut := whole | {"clusterMaintenance": {"shutdown": "Everything"}})
    if with_proxies:
        cluster.wait_for_blocker("end-1 still runs 1 jobs")
    else:
        cluster.wait_for(lambda: len(cluster.pods()) == 1)
    run = strike(cluster, loss, shut)
    cluster.configure(exec_jobs={"end-1": 0})
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": None}})
    retry_if_cancelled(cluster, run)
    cluster.wait_for_state("Maintenance")
    assert cluster.pods() == []

    cluster.apply(whole)
    cluster.wait_for_state("Running")
    assert_is_whole(cluster, run)
