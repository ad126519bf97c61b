"""The masters' first two Jobs, like their scripts, leave alone a cluster that is set up."""

import pytest

from tests.sandbox.standalone import Standalone


@pytest.mark.parametrize("reason", ["CellsInitialization", "ClusterInitialization"])
def test_a_cluster_that_is_set_up_is_left_as_it_is(reason):
    with Standalone() as cluster:
        cluster.create()
        assert cluster.master_job("WaitingForSnapshots") is None
        before = cluster.report()["masters"]
        assert cluster.master_job(reason) is None
        assert cluster.report()["read_only"] and cluster.report()["masters"] == before

        assert cluster.master_job("WaitingForMasterExitReadOnly") is None
        cluster.native().remove("//sys/@cluster_name")
        assert "provision_lock is missing" in cluster.master_job(reason)
