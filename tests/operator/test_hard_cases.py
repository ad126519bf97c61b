"""Rare combinations that would strand a cluster, or harm it."""

import asyncio
import json

import pytest
from temporalio.client import Client

from tests.harness import specs

NOWHERE = {"disk": "quantum"}


def break_pod(cluster, name):
    """Its claim is gone, as with a local disk on a dead host, so it stays pending."""
    claim = f"data-{name}"
    cluster.api.patch("persistentvolumeclaims", claim, {"metadata": {"finalizers": ["example.com/hold"]}})
    cluster.api.delete("persistentvolumeclaims", claim)
    cluster.api.delete("pods", name)


@pytest.mark.long
def test_a_pod_that_was_down_before_does_not_keep_the_cluster_down(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(4)]))
    cluster.yt("set", 2000, path="//sys/@config/chunk_manager/chunk_refresh_delay")
    break_pod(cluster, "dnd-3")
    cluster.wait_for_blocker("dnd has 3 of 4")
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome") == "Succeeded")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    cluster.wait_for_blocker("dnd has 3 of 4")


@pytest.mark.long
def test_a_lower_count_or_a_removal_frees_an_update_past_the_point_of_no_return(cluster, running):
    ui = {"instanceCount": 1, "image": "ghcr.io/ytsaurus/ui:stable", "serviceType": "ClusterIP"}
    running(specs.small(dataNodes=[specs.data_nodes(4)], ui=ui), deadlines="failure=2s,create_pods=4s")
    cluster.set_delays(snapshot=3)
    cluster.edit(coreImage=specs.NEW, ui={"image": "ghcr.io/ytsaurus/ui:crash"})
    cluster.wait_for_step("build_snapshots")
    break_pod(cluster, "dnd-3")
    assert "dnd" in cluster.wait_for_condition("Stalled")["message"]
    cluster.edit(dataNodes=[specs.data_nodes(4, minReadyInstanceCount=3)])
    cluster.wait_for_blocker(" of ui: ")
    cluster.edit(ui=None)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


@pytest.mark.long
def test_a_pod_that_will_not_go_is_rolled_back_around_and_then_holds_the_next_update(cluster, running):
    running(specs.small(discovery={"instanceCount": 2, "minReadyInstanceCount": 1}), deadlines="failure=2s")
    cluster.api.patch("pods", "ds-1", {"metadata": {"finalizers": ["example.com/hold"]}})
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_state("UpdateBlocked", timeout=150)
    assert "ds-1 has outlived its grace period" in cluster.record()["status"]["message"]
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    cluster.command("retry")
    cluster.wait_for_blocker("TerminatingPodsCheck")
    cluster.api.patch("pods", "ds-1", {"metadata": {"finalizers": None}})
    cluster.wait_for_state("Running")


@pytest.mark.long
def test_scaling_in_drains_before_claims_grow(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(4)], updatePlan=None))
    nodes = specs.data_nodes(3)
    nodes["locations"][0]["lowWatermark"] = "1Gi"  # so that the config does not follow the claim
    nodes["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = "20Gi"
    cluster.edit(dataNodes=[nodes])
    cluster.wait_for_state("Running")
    events = [event for _, event in cluster.report()["timeline"]]
    assert events.index("decommission requested for dnd-3") < events.index("pod dnd-3 stopped")
    assert "20Gi" in json.dumps(cluster.api.get("statefulsets", "dnd")["spec"])


def test_tablet_nodes_stay_until_others_can_take_their_cells(cluster, running):
    running()
    cluster.edit(tabletNodes=[{"instanceCount": 1, "name": "next", "nodeSelector": NOWHERE}])
    cluster.wait_for_blocker("no other tablet node is online")
    assert cluster.report()["downtime_seconds"] == 0
    cluster.ask(cancel=True)
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome"))
    assert cluster.report()["downtime_seconds"] == 0 and cluster.pods("tablet-node")


@pytest.mark.long
def test_a_roll_never_takes_the_last_proxy_that_serves(cluster, running):
    proxies = {"instanceCount": 2, "minReadyInstanceCount": 1, "role": "default", **specs.storage()}
    plan = [{"component": {"type": "HttpProxy"}, "strategy": {"rollingUpdate": {}}}]
    running(specs.small(httpProxies=[proxies], updatePlan=plan))
    break_pod(cluster, "hp-1")
    cluster.edit(httpProxies=[proxies | {"image": specs.PATCHED}])
    cluster.wait_for_step("roll_pods")
    cluster.stays(lambda: cluster.report()["downtime_seconds"] == 0, 5)
    assert cluster.images("http-proxy") == {specs.OLD}


@pytest.mark.long
def test_preflight_outlasts_a_lost_pod(cluster, running):
    running()
    cluster.set_delays(job=3)
    cluster.edit(discovery={"image": specs.PATCHED})
    for pod in cluster.wait_for(lambda: cluster.api.list("pods", "sauropod.dev/preflight")):
        cluster.api.delete("pods", pod["metadata"]["name"])
    cluster.wait_for_state("Running")


@pytest.mark.long
def test_preflight_pulls_in_turn_and_reads_a_reign_that_a_node_turned_away(cluster, running):
    heater = {"component": {"type": "ImageHeater"}, "concurrency": 1}
    stateful = ("Master", "DataNode", "TabletNode")
    running(
        specs.small(updatePlan=[{"class": "Stateless"}, *({"component": {"type": each}} for each in stateful), heater])
    )
    cluster.set_delays(job=2)
    cluster.edit(coreImage=specs.NEW)
    refused = set()

    def refuse():
        pods = cluster.api.list("pods", "sauropod.dev/preflight")
        pending = [pod for pod in pods if pod["status"]["phase"] == "Pending"]
        assert len(pending) <= 1
        for name in {pod["metadata"]["name"] for pod in pending} - refused:
            status = {"phase": "Failed", "reason": "OutOfpods", "message": "Pod was rejected", "containerStatuses": []}
            cluster.api.patch("pods", f"{name}/status", {"status": status})
            refused.add(name)
        return "Pod was rejected" in cluster.conditions["Ready"]["message"]

    cluster.wait_for(refuse)
    cluster.wait_for_state("Running")
    assert cluster.record()["status"]["journal"]["images"][specs.NEW]["reign"]


@pytest.mark.long
def test_a_long_history_starts_afresh(sandbox, cluster, running):
    async def lengthen():
        client = await Client.connect(sandbox.env["TEMPORAL_ADDRESS"])
        handle = client.get_workflow_handle(cluster.update_workflow_id)
        first = (await handle.describe()).run_id
        while (await handle.describe()).run_id == first:
            await asyncio.gather(*(handle.signal("step_progress", {}) for _ in range(50)), return_exceptions=True)
        return first

    running()
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("have yet to go")
    first = asyncio.run(lengthen())
    cluster.configure(stuck_cell_removal=False)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    described = cluster.temporal("workflow", "describe", "-w", cluster.update_workflow_id, "-o", "json").stdout
    info = json.loads(described)["workflowExecutionInfo"]
    assert info["execution"]["runId"] != first and int(info["historyLength"]) < 1000
