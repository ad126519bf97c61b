"""Every conformance case reaches `Running` and survives a full update."""

import contextlib

import pytest

from tests.harness import Cluster, conformance, specs
from tests.harness.waiting import TIMEOUT

LARGE_CLUSTER_SECONDS = 3 * TIMEOUT


@pytest.mark.long
@pytest.mark.parametrize("name", conformance.NAMES)
def test_a_conformance_case_runs_and_survives_a_full_update(sandbox, namespace, worker, name):
    case = conformance.Case(name)
    worker(SAUROPOD_CLUSTER_DOMAIN=conformance.DOMAIN)
    with contextlib.closing(Cluster(sandbox, namespace, case.cluster_name)) as cluster:
        case.provide(cluster.api)
        cluster.apply(case.spec)
        cluster.wait_for_state("Running", LARGE_CLUSTER_SECONDS)
        cluster.yt("set", "kept", path="//home/note")
        cells = cluster.wait_for(lambda: _cells_once_healthy(cluster))

        cluster.edit(**case.full_update)
        cluster.wait_for_state("Running", LARGE_CLUSTER_SECONDS)

        record, report = cluster.record(), cluster.report()
        assert (record["spec"]["plan"]["flow"], record["status"]["phase"]) == ("Full", "Succeeded")
        assert cluster.images("master") == {case.next_image}
        assert (report["violations"], report["obstacle"], report["tablet_cells"]) == ([], None, cells)
        assert cluster.yt("get", path="//home/note") == "kept"


def _cells_once_healthy(cluster):
    report = cluster.report()
    return sum(report["tablet_cells"].values()) == len(report["cell_ids"]) and report["tablet_cells"]


def test_a_throwaway_cluster_gets_the_set_up_that_its_migrations_need(cluster, worker):
    worker()
    masters = specs.masters(minReadyInstanceCount=0)
    cluster.create(specs.small(ephemeralCluster=True, primaryMasters=masters, queueAgents={"instanceCount": 1}))
    assert cluster.yt("exists", path="//sys/queue_agents/@version")
    assert cluster.cells() == {"default": 1, "sys": 1}
