"""What Sauropod keeps about a cluster is deleted, and the cluster comes through."""

import json

import pytest

from tests.harness import specs
from tests.harness.losses import REVISIONS, SAFE_MODE, delete_record_by_force, delete_revisions, hold_after_snapshots

HOLD = {"sauropod.dev/hold-after-snapshots": "true"}


def revisions(cluster):
    found = cluster.api.list("controllerrevisions", REVISIONS)
    return {each["metadata"]["name"]: (each["metadata"]["labels"], each["revision"], each["data"]) for each in found}


def test_revisions_deleted_in_mid_update_and_while_idle(cluster, running, worker):
    first = running()
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": ["example.com/hold"]}})
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("still has")
    first.kill()
    delete_revisions(cluster)
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": None}})
    cluster.command("recover", "--yes", timeout=90)
    cluster.assert_serves(specs.OLD, cluster.first_cells)

    worker()
    cluster.wait_for_state("UpdateBlocked")
    before, pods = revisions(cluster), cluster.pod_uids()
    for lose in (delete_revisions, lambda _: cluster.kubectl("delete", "configmaps", "-l", "sauropod.dev/copy-of")):
        copies = len(cluster.api.list("configmaps"))
        lose(cluster)
        cluster.wait_for(lambda: revisions(cluster) == before and len(cluster.api.list("configmaps")) == copies)  # noqa: B023
    assert "held, because update yt-1" in cluster.condition("Stalled")["message"]
    assert len(cluster.updates()) == 1 and not cluster.restarted_since(pods)


def test_a_record_deleted_by_force_is_restored_and_goes_back(cluster, running, worker):
    first = running(annotations=HOLD)
    cluster.yt("create", type="tablet_cell", attributes={"tablet_cell_bundle": "default"})
    cells = cluster.wait_for(lambda: (found := cluster.cells())["default"] == 2 and found)
    cluster.yt("set", False, path="//sys/@disable_bundle_controller")
    hold_after_snapshots(cluster)
    first.kill()
    delete_record_by_force(cluster)
    worker()
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cells)
    assert cluster.report()["disable_bundle_controller"] is False and not cluster.yt("get", path=SAFE_MODE)
    assert "its record was deleted" in cluster.record()["status"]["message"]


@pytest.mark.long
def test_recover_finishes_a_deleted_record_that_was_past_its_point_of_no_return(cluster, running):
    first = running()
    cluster.configure(failing_jobs=["WaitingForMasterExitReadOnly"])
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("was told to fail")
    first.kill()
    delete_record_by_force(cluster)
    cluster.configure(failing_jobs=[])
    assert "Succeeded" in cluster.command("recover", "--yes", timeout=90).stdout
    cluster.assert_serves(specs.NEW, cluster.first_cells)


@pytest.mark.long
def test_secrets_deleted_under_read_only_masters_are_replaced(cluster, running):
    running(annotations=HOLD)
    hold_after_snapshots(cluster)
    cluster.api.delete("secrets")
    cluster.ask(paused=False)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_revisions_share_a_large_override_and_open_again(cluster, running, worker):
    lines = ";".join(f'key{n}="{hash((n, 1)):x}{hash((n, 2)):x}"' for n in range(3000))
    data = {"ytserver-data-node.yson": f"{{padding={{{lines}}}}}"}
    cluster.api.create("configmaps", {"metadata": {"name": "overrides"}, "data": data})
    groups = [specs.data_nodes(), *(specs.data_nodes(0, name=f"g{n}") for n in range(5))]
    first = running(specs.small(dataNodes=groups, configOverrides={"name": "overrides"}))
    assert len(json.dumps(revisions(cluster))) < 3 * len(lines)

    first.kill()
    config = cluster.api.get("configmaps", "yt-data-node-g3-config")["data"]
    cluster.api.patch("configmaps", "overrides", {"data": {"ytserver-data-node.yson": "{padding=1}"}})
    cluster.edit(updatePlan=[{"class": "Nothing"}])
    delete_revisions(cluster)
    cluster.api.delete("configmaps", "yt-data-node-g3-config")
    worker()
    cluster.wait_for_state("UpdateBlocked")
    assert cluster.api.get("configmaps", "yt-data-node-g3-config")["data"] == config


def test_an_update_outlasts_the_loss_of_its_proxy_under_read_only_and_of_its_schedulers_later(cluster, running):
    running(specs.small(**specs.compute()), annotations=HOLD)
    hold_after_snapshots(cluster)
    cluster.api.delete("pods", "hp-0")
    cluster.wait_for(lambda: cluster.report()["obstacle"] == "no HTTP proxy")
    cluster.set_delays(cell_start=3)
    cluster.ask(paused=False)
    cluster.wait_for_step("recover_cells")
    cluster.api.delete("statefulsets", "sch")
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
