"""What the servers' own binaries and the API server say of a change, before it has disturbed anything."""

import json

import pytest

from tests.harness import specs
from tests.harness.policies import refuse

SECRET = "hunter2"


def assert_untouched(cluster):
    assert cluster.restarted_since(cluster.first_pods) == set()
    assert cluster.report()["downtime_seconds"] == 0


def refusal(cluster, sequence):
    """The message of this update, once preflight has refused it."""
    cluster.wait_for(lambda: len(cluster.updates()) >= sequence and cluster.record()["status"].get("outcome"))
    assert cluster.record()["status"]["outcome"] == "Refused", cluster.describe()
    cluster.wait_for_state("UpdateBlocked")
    assert_untouched(cluster)
    return cluster.record()["status"]["message"]


def override(cluster, **by_server):
    data = {f"ytserver-{server}.yson": text for server, text in by_server.items()}
    if cluster.api.get("configmaps", "tuning"):
        cluster.api.patch("configmaps", "tuning", {"data": data})
    else:
        cluster.api.create("configmaps", {"metadata": {"name": "tuning"}, "data": data})
        cluster.edit(configOverrides={"name": "tuning"})


def published(cluster):
    return json.dumps([cluster.updates(), cluster.status, cluster.api.list("events")])


def set_quota(cluster, hard, used):
    """Admission reads the status, and the sandbox runs no quota controller to write it."""
    if not cluster.api.get("resourcequotas", "team"):
        cluster.api.create("resourcequotas", {"metadata": {"name": "team"}, "spec": {"hard": hard}})
    cluster.api.patch("resourcequotas", "team/status", {"status": {"hard": hard, "used": used}})


def test_a_value_of_the_wrong_type_is_stopped_and_an_ignored_key_is_a_warning(cluster, running):
    running()
    override(cluster, master=f'{{logging={{flush_period="{SECRET}"}}}}')
    message = refusal(cluster, 1)
    assert "ytserver-master.yson" in message and "Error reading parameter /logging/flush_period" in message
    assert SECRET not in published(cluster)
    skipping = json.dumps(cluster.manifest(specs.small(coreImage=specs.image("stable-25.4.0"))))
    planned = cluster.sauropod("plan", "-f", "-", "--strict", input=skipping, check=False)
    assert "skips a major version" in planned.stdout and planned.returncode not in (0, 2)

    override(cluster, master=f'{{logging={{flush_period=5;flush_perod="{SECRET}"}};rack="{{K8S_NODE_NAME}}"}}')
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome") == "Succeeded")
    assert "ytserver-master ignores /logging/flush_perod, /rack" in cluster.command("status").stdout
    assert SECRET not in published(cluster)
    cluster.wait_for_state("Running")
    assert not [each for kind in ("jobs", "configmaps") for each in cluster.api.list(kind, "sauropod.dev/preflight")]


@pytest.mark.long
def test_a_config_check_can_be_waived_beforehand_and_the_crash_is_quoted(cluster, running):
    running()
    override(cluster, discovery=f'{{logging={{flush_period="{SECRET}"}}}}')
    refusal(cluster, 1)
    cluster.patch({"metadata": {"annotations": {"sauropod.dev/approval": "manual"}}})
    cluster.ask(retry=True)
    cluster.wait_for_blocker("waits for approval")
    cluster.ask(waive=["ServerConfigCheck"], approve=cluster.record()["spec"]["plan"]["id"])
    assert "Error reading parameter /logging/flush_period" in cluster.wait_for_blocker("CrashLoopBackOff")
    assert SECRET not in published(cluster)


def test_a_running_config_that_does_not_load_proves_nothing(cluster, running):
    cluster.api.create("configmaps", {"metadata": {"name": "tuning"}})
    override(cluster, discovery="{rpc_port=a}")
    running(specs.small(configOverrides={"name": "tuning"}, discovery={"instanceCount": 0}))
    override(cluster, discovery="{rpc_port=b}")
    assert "the running config fails this test too" in cluster.wait_for_blocker("--waive ServerConfigCheck")


def test_a_new_image_that_rejects_an_unchanged_config_is_stopped(cluster, running):
    cluster.api.create("configmaps", {"metadata": {"name": "tuning"}})
    override(cluster, discovery="{retired_option=1}")
    running(specs.small(configOverrides={"name": "tuning"}))
    strict = specs.image("stable-25.2.3-strict")
    cluster.edit(discovery={"image": strict})
    message = refusal(cluster, 1)
    assert f"{strict} cannot load" in message and "although the running config loads" in message


def test_the_reign_is_read_under_a_limit_range_and_a_webhook_that_renames_images(cluster, running):
    running()
    limits = [{"type": "Container", "min": {"cpu": "250m", "memory": "64Mi"}}]
    cluster.api.create("limitranges", {"metadata": {"name": "least"}, "spec": {"limits": limits}})
    cluster.set_delays(job=1)
    cluster.edit(coreImage=specs.image("stable-25.1.0"))

    def rename():
        for pod in cluster.api.list("pods", "sauropod.dev/preflight"):
            own = pod["spec"]["containers"]
            renamed = [each | {"image": each["image"].replace("ghcr.io", "mirror.example")} for each in own]
            if own != renamed and pod["status"]["phase"] == "Pending":
                cluster.api.patch("pods", pod["metadata"]["name"], {"spec": {"containers": renamed}})
        return cluster.record()["status"].get("outcome")

    cluster.wait_for(rename)
    assert "its reign 2501 cannot read the state of reign 2502" in refusal(cluster, 1)


def test_a_reign_that_cannot_be_read_blocks_until_it_is_waived(cluster, running):
    old, new = specs.image("stable-24.1.0"), specs.image("stable-24.2.0")
    running(specs.small(coreImage=old))
    cluster.edit(coreImage=new)
    assert f"{new} does not tell its reign" in cluster.wait_for_blocker("--waive ReignCheck")
    assert cluster.record()["status"]["journal"]["images"][old]["reign"] == 2401  # the running masters told it
    assert_untouched(cluster)
    cluster.command("approve", "--waive", "ReignCheck", "--yes")
    cluster.wait_for_state("Running")
    cluster.assert_serves(new, cluster.first_cells)


def test_tablet_nodes_roll_unasked_only_within_one_build(cluster, running):
    plan = [{"component": {"type": "TabletNode"}, "strategy": {"rollingUpdate": {}}}]
    running(specs.small(updatePlan=plan, tabletNodes=[{"instanceCount": 2}]))
    ahead = specs.image("stable-25.2.2-tablets1")
    cluster.edit(tabletNodes=[{"instanceCount": 2, "image": ahead}])
    cluster.wait_for_blocker("--waive TabletReignCheck")
    assert_untouched(cluster)

    cluster.edit(tabletNodes=[{"instanceCount": 2, "image": specs.RETAGGED}])
    cluster.wait_for_state("Running")
    assert "roll_pods" in cluster.steps() and cluster.images("tablet-node") == {specs.RETAGGED}
    assert cluster.report()["violations"] == []


@pytest.mark.long
def test_a_node_that_goes_down_during_preflight_is_not_waited_for(cluster, running):
    running(specs.small(discovery={"instanceCount": 4}))
    cluster.set_delays(job=3600)
    cluster.edit(discovery={"image": specs.PATCHED})
    cluster.wait_for_blocker("preflight Jobs")
    pulls = [pod for pod in cluster.api.list("pods", "sauropod.dev/preflight") if "volumes" not in pod["spec"]]
    dead = min(pod["spec"]["nodeName"] for pod in pulls)
    cluster.set_delays()
    for pod in cluster.api.list("pods", "sauropod.dev/preflight"):
        if pod["spec"]["nodeName"] != dead:
            cluster.api.delete("pods", pod["metadata"]["name"])
    for pod in cluster.pods("discovery"):
        if pod["spec"]["nodeName"] == dead:
            lost = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}
            cluster.api.patch("pods", f"{pod['metadata']['name']}/status", lost)
    cluster.wait_for_step("remove_pods")


@pytest.mark.long
def test_a_corrected_image_goes_through_preflight(cluster, running):
    running()
    cluster.edit(coreImage=specs.NEW, discovery={"image": specs.CRASHING})
    cluster.wait_for_blocker("pod ds-0")
    # Its tag names no release, yet the simulated binary is of the 25.2 series.
    cluster.edit(coreImage=specs.image("build-25-2"), discovery={"image": None})
    cluster.wait_for_blocker("is a downgrade")
    cluster.edit(coreImage=specs.NEW, discovery={"image": specs.MISSING})
    cluster.wait_for_blocker("has not passed preflight: pod yt-preflight")
    assert cluster.images("discovery") == {specs.CRASHING}
    cluster.edit(discovery={"image": None})
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_what_kubernetes_would_refuse_stops_the_update_first(cluster, running):
    def nodes(cpu, **fields):
        return [specs.data_nodes(resources={"requests": {"cpu": cpu}}, **fields)]

    running(specs.small(dataNodes=nodes("2")))
    cluster.api.create("configmaps", {"metadata": {"name": "left-over", "labels": {"sauropod.dev/preflight": "old"}}})
    refuse(cluster, "statefulsets", "object.spec.template.spec.containers[0].resources.requests.cpu != '8'")
    cluster.stays(lambda: cluster.state == "Running", 2, "the policy to come into force")
    cluster.edit(dataNodes=nodes("8"))
    assert "too large" in refusal(cluster, 1)
    assert cluster.api.list("configmaps", "sauropod.dev/preflight") == []

    limits = [{"type": "Pod", "min": {"cpu": "1"}}]
    cluster.api.create("limitranges", {"metadata": {"name": "least"}, "spec": {"limits": limits}})
    cluster.edit(dataNodes=nodes("500m"))
    assert "refuse the pods of dnd" in (message := refusal(cluster, 2)) and "minimum cpu usage per Pod" in message
    cluster.api.delete("limitranges", "least")

    set_quota(cluster, {"requests.cpu": "3"}, {"requests.cpu": "3"})
    cluster.edit(dataNodes=nodes("4"))
    assert "allows requests.cpu=3, but the new pods need 4 and other pods use 1" in refusal(cluster, 3)

    # The quota is full, but only because of the pod that is to go.
    cluster.edit(dataNodes=nodes("2", podLabels={"round": "2"}))
    cluster.wait_for_step("remove_pods")


@pytest.mark.long
def test_pod_security_stops_the_update_first(sandbox, cluster, running):
    running()
    labels = {"pod-security.kubernetes.io/enforce": "baseline"}
    sandbox.api.patch("namespaces", cluster.namespace, {"metadata": {"labels": labels}})
    cluster.edit(discovery={"hostNetwork": True})
    assert "violates PodSecurity" in refusal(cluster, 1)


@pytest.mark.long
def test_the_api_server_is_asked_again_after_a_long_wait(cluster, running):
    running()
    cluster.configure(lost_vital_chunks=1)
    cluster.edit(dataNodes=[specs.data_nodes(podLabels={"round": "2"})])
    cluster.wait_for_blocker("LostVitalChunksCheck")
    earlier = {"op": "replace", "path": "/status/steps/0/startedAt", "value": "2020-01-01T00:00:00Z"}
    cluster.api.patch("ytsaurusupdates", "yt-1/status", [earlier])
    limits = [{"type": "Pod", "min": {"cpu": "1"}}]
    cluster.api.create("limitranges", {"metadata": {"name": "least"}, "spec": {"limits": limits}})
    cluster.configure(lost_vital_chunks=0)
    assert "refuse the pods of dnd" in refusal(cluster, 1)
