"""An update that a released worker began is finished by this one. The release's source comes from git's history."""

import subprocess

import pytest

from tests.conftest import ROOT
from tests.harness import specs

pytestmark = pytest.mark.long

RELEASES = {"0.1.0": "801f221d886b9cabb0cd6fba8c260785971237f3"}
SLOW_SERVERS = {"cell_remove": 2, "snapshot": 2, "pod_stop": 2, "pod_start": 2, "job": 2, "cell_start": 2}


@pytest.fixture(scope="module", params=RELEASES)
def released_source(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASES[request.param], "src"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "src"


@pytest.fixture
def released_worker(released_source, cluster, worker):
    started = worker(PYTHONPATH=released_source)
    cluster.create(specs.small(**specs.compute()))
    assert not cluster.api.list("configmaps", "sauropod.dev/copy-of"), "it is not the release that runs"
    cluster.first_cells = cluster.cells()
    return started


def test_an_idle_cluster_restarts_nothing(cluster, worker, released_worker):
    pods = cluster.pod_uids()
    released_worker.kill()
    worker()
    cluster.wait_for(lambda: cluster.condition("CredentialsApplied") and cluster.condition("Ready"))
    cluster.stays(lambda: cluster.state == "Running" and not cluster.updates(), 5)
    assert cluster.pod_uids() == pods


@pytest.mark.parametrize(
    ("step", "is_cancelled"),
    [
        ("await_cells_removed", False),
        ("build_snapshots", False),
        ("remove_pods", False),
        ("remove_pods", True),
        ("create_masters", False),
        ("create_pods", False),
    ],
)
def test_an_update_is_finished(cluster, worker, released_worker, step, is_cancelled):
    cluster.set_delays(**SLOW_SERVERS)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_step(step)
    released_worker.kill()
    cluster.ask(cancel=is_cancelled)
    cluster.set_delays()
    worker()

    cluster.wait_for_state("UpdateBlocked" if is_cancelled else "Running")
    cluster.assert_serves(specs.OLD if is_cancelled else specs.NEW, cluster.first_cells)
    assert [each["status"]["phase"] for each in cluster.updates()] == ["Cancelled" if is_cancelled else "Succeeded"]
