import pytest

from tests.harness import specs

DEADLINES = "sauropod.dev/deadlines"


@pytest.fixture
def running(cluster, worker):
    """`running(spec, **annotations)` starts a worker, and returns once the cluster serves. `deadlines` sets those."""

    def start(spec=None, deadlines=None, annotations=None, **env):
        started = worker(**env)
        notes = (annotations or {}) | ({DEADLINES: deadlines} if deadlines else {})
        cluster.create(spec or specs.small(), annotations=notes)
        cluster.first_cells, cluster.first_pods = cluster.cells(), cluster.pod_uids()
        return started

    return start
