"""Volumes as real storage has them: on one node at a time, and not always able to grow. And a migration's pod."""

import pytest

from sauropod.cluster.job_pods import borrow_claims
from tests.harness import ApiError, specs


def sized(size, **fields):
    nodes = specs.data_nodes(**fields)
    nodes["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = size
    return [nodes]


@pytest.mark.parametrize(
    ("mode", "ready", "keeps_claim", "is_pinned"),
    [
        ("ReadWriteOnce", "True", True, True),
        ("ReadWriteOnce", "False", False, False),
        ("ReadWriteOncePod", "True", False, False),
        ("ReadWriteMany", "False", True, False),
    ],
)
def test_a_job_keeps_a_claim_only_where_it_can_mount_it(mode, ready, keeps_claim, is_pinned):
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "data-ms-0"}}
    status = {"conditions": [{"type": "Ready", "status": ready}]}
    server = {"metadata": {}, "spec": {"nodeName": "node-2", "volumes": [volume]}, "status": status}
    pod = {"volumes": [dict(volume)]}
    borrow_claims(pod, [{"metadata": {"name": "data-ms-0"}, "spec": {"accessModes": [mode]}}], [server])
    assert pod["volumes"] == [volume if keeps_claim else {"name": "data", "emptyDir": {}}]
    assert ("node-2" in str(pod.get("affinity"))) == is_pinned


def test_jobs_find_the_claim_they_log_to_and_a_volume_that_cannot_grow_is_named(cluster, running):
    masters = specs.masters(**specs.storage(MasterChangelogs="changes", MasterSnapshots="snaps", InitJobLogs="logs"))
    running(specs.small(primaryMasters=masters), deadlines="failure=2s")
    node = cluster.api.get("pods", "ms-0")["spec"]["nodeName"]
    jobs = [pod["spec"] for pod in cluster.objects("pods") if pod["spec"]["restartPolicy"] == "Never"]
    assert len(jobs) > 1 and {pod["nodeName"] for pod in jobs} == {node}
    assert all({"name": "data", "persistentVolumeClaim": {"claimName": "data-ms-0"}} in pod["volumes"] for pod in jobs)

    cluster.edit(dataNodes=sized("65Ti", podLabels={"round": "2"}))
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome"))
    assert "claim data-dnd-0 has 10Gi, and cannot grow to 65Ti" in cluster.record()["status"]["message"]
    assert cluster.restarted_since(cluster.first_pods) == set()


@pytest.mark.long
def test_a_migration_cannot_be_evicted(cluster, running):
    running(specs.small(**specs.compute()))
    assert cluster.api.list("poddisruptionbudgets") == []
    cluster.set_delays(migration=4)
    cluster.edit(schedulers={"image": specs.PATCHED})

    def migrating():
        pods = [pod for pod in cluster.objects("pods") if "op-archive" in pod["metadata"]["name"]]
        return next((pod["metadata"] for pod in pods if pod["status"]["phase"] == "Running"), None)

    pod = cluster.wait_for(migrating)
    assert pod["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict"] == "false"
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["name"]}}
    with pytest.raises(ApiError, match="disruption budget"):
        cluster.api.create("pods", eviction, f"{pod['name']}/eviction")
    cluster.wait_for_state("Running")
    assert cluster.api.list("poddisruptionbudgets") == []
