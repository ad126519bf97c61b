"""The masters' first two Jobs do as their scripts do."""

import pytest

from sauropod.sandbox.ytsaurus.security import sha256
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


@pytest.mark.parametrize(("login", "superusers"), [(" boss\n", ["boss"]), ("\n", [])])
def test_space_around_the_login_and_the_token_is_no_part_of_them(login, superusers):
    with Standalone() as cluster:
        cluster.secrets["admin"] = {"login": login, "password": "password\n", "token": "first-token\r\n"}
        cluster.start("ms-0")
        secret = [{"secretRef": {"name": "admin"}}]
        assert cluster.job("yt-master-init-job-default", "ClusterInitialization", envFrom=secret) is None
        assert cluster.native().get("//sys/groups/superusers/@members") == superusers
        assert cluster.native().list("//sys/cypress_tokens") == [sha256("first-token")] * len(superusers)
