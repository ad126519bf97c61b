"""Outside an update: creation, refusal, repair, scaling, maintenance and rest."""

import json

from tests.harness import specs

WRITTEN = ("ytsaurus", "statefulsets", "services", "configmaps", "secrets", "jobs", "controllerrevisions", "events")


def test_a_converged_cluster_causes_no_write_and_no_workflow_for_a_minute(cluster, running):
    running(specs.complete())

    def runs():
        query = f"WorkflowId = '{cluster.workflow_id}'"
        listed = json.loads(cluster.temporal("workflow", "list", "--query", query, "-o", "json").stdout)
        return {each["execution"]["runId"]: each["status"] for each in listed}

    cluster.wait_for(lambda: all("Complete" in json.dumps(job["status"]) for job in cluster.objects("jobs")))
    before = cluster.wait_for(lambda: (found := runs()) and "RUNNING" not in str(found) and found, "Reconcile to end")
    recordings, writes = [cluster.api.record(kind) for kind in WRITTEN], cluster.report()["writes"]
    cluster.stays(lambda: not any(each.events for each in recordings), 60)
    assert (runs(), cluster.report()["writes"]) == (before, writes)


def test_a_worker_may_watch_many_namespaces(cluster, running):
    running(SAUROPOD_NAMESPACES=",".join([cluster.namespace, *(f"{cluster.namespace}-{n}" for n in range(30))]))
    assert cluster.report()["serving"]


def test_an_invalid_spec_is_stalled_with_its_path_and_changes_nothing(cluster, worker):
    worker()
    broken = specs.data_nodes() | {"volumeMounts": [{"name": "data", "mountPath": "/elsewhere"}]}
    cluster.apply(specs.small(dataNodes=[broken]), labels={})
    assert "spec.dataNodes[0].locations[0].path" in cluster.wait_for_condition("Stalled")["message"]
    assert cluster.status["observedGeneration"] == 1 and cluster.objects("statefulsets") == []
    assert cluster.resource["metadata"]["labels"] == {"ytsaurus.tech/operator-instance": "sauropod"}

    cluster.apply(specs.small(coreImage=specs.CRASHING))
    cluster.wait_for_blocker("kubectl logs")
    cluster.create(specs.small())  # a new cluster takes a corrected image with no plan
    assert cluster.updates() == []

    pods = cluster.pod_uids()
    for edit, path in (
        ({"primaryMasters": specs.masters(3)}, "spec.primaryMasters"),
        ({"tabletNodes": []}, "spec.tabletNodes"),
        ({"configOverrides": {"name": "absent"}}, "spec.configOverrides.name"),
    ):
        cluster.apply(specs.small(coreImage=specs.NEW, **edit))
        assert path in cluster.wait_for_condition("Stalled")["message"]
        assert cluster.condition("Ready", "False")
    assert cluster.pod_uids() == pods and cluster.updates() == []


def test_repair_and_scaling_never_release_a_blocked_change(cluster, running):
    running(specs.small(updatePlan=None, **specs.compute()))
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_state("UpdateBlocked")
    assert "ms" in cluster.status["updateStatus"]["blockedComponentsSummary"]

    gone = (("services", "masters"), ("configmaps", "yt-master-config"), ("statefulsets", "ds"))
    for kind, name in gone:
        cluster.api.delete(kind, name)
    cluster.api.patch("services", "http-proxies-lb", {"spec": {"selector": {"yt_component": "other"}}})
    cluster.edit(schedulers={"instanceCount": 2}, rpcProxies=[{"instanceCount": 1}])
    cluster.wait_for_state("UpdateBlocked")
    cluster.wait_for(lambda: all(cluster.api.get(*each) for each in gone) and cluster.pods("discovery"))
    assert cluster.api.get("services", "http-proxies-lb")["spec"]["selector"] == {"yt_component": "yt-yt-http-proxy"}
    assert len(cluster.pods("scheduler")) == 2 and cluster.pods("rpc-proxy")
    assert cluster.images() == {specs.OLD}
    assert cluster.restarted_since(cluster.first_pods) == {"discovery"}
    assert "Reconfiguration" in cluster.states()

    cluster.edit(isManaged=False)
    cluster.wait_for_condition("Managed", "False")
    cluster.api.delete("services", "masters")
    cluster.stays(lambda: not cluster.api.get("services", "masters"), 2)
    cluster.edit(isManaged=True, enableFullUpdate=True)
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_pod_fields_overrides_and_tampering_are_drift_and_claims_grow_in_place(cluster, running):
    cluster.api.create("configmaps", {"metadata": {"name": "tuning"}, "data": {}})
    running(specs.small(configOverrides={"name": "tuning"}), SAUROPOD_HISTORY_LIMIT="2")

    def restarts(change):
        before, count = cluster.pod_uids(), cluster.record()["spec"].get("sequence")
        change()
        cluster.wait_for(
            lambda: cluster.record()["spec"].get("sequence") != count and cluster.record()["status"].get("outcome")
        )
        cluster.wait_for_state("Running")
        return cluster.restarted_since(before)

    assert restarts(lambda: cluster.edit(discovery={"resources": {"limits": {"cpu": "2"}}})) == {"discovery"}
    override = {"data": {"ytserver-discovery.yson": '{note="привет 🦕 <&>"}'}}
    assert restarts(lambda: cluster.api.patch("configmaps", "tuning", override)) == {"discovery"}
    assert restarts(lambda: cluster.kubectl("set", "image", "sts/ds", f"ytserver={specs.NEW}")) == {"discovery"}
    assert cluster.images() == {specs.OLD}
    cluster.wait_for(lambda: [each["metadata"]["name"] for each in cluster.updates()] == ["yt-2", "yt-3"])
    assert len(cluster.api.list("controllerrevisions", "sauropod.dev/component=ds")) == 2

    pods, masters, nodes = cluster.pod_uids(), specs.masters(), specs.data_nodes()
    for group in (masters, nodes):
        group["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = "25Gi"
    cluster.edit(primaryMasters=masters, dataNodes=[nodes])
    cluster.wait_for_state("Running")
    for name in ("ms", "dnd"):
        assert "25Gi" in json.dumps(cluster.api.get("persistentvolumeclaims", f"data-{name}-0")["spec"])
        assert "25Gi" in json.dumps(cluster.api.get("statefulsets", name)["spec"]["volumeClaimTemplates"])
    assert cluster.restarted_since(pods) == {"data-node"}  # its config's watermarks follow the claim's size


def test_scaling_in_and_renaming_drain_first_and_keep_the_claims(cluster, running):
    running(specs.small(dataNodes=[specs.data_nodes(4)], tabletNodes=[{"instanceCount": 2}], **specs.compute(2)))
    cluster.configure(exec_jobs={"end-1": 600})
    cluster.edit(execNodes=[specs.exec_nodes(1)], tabletNodes=[{"instanceCount": 1}], dataNodes=[specs.data_nodes(3)])
    cluster.wait_for_blocker("end-1 still runs 1 jobs")
    cluster.configure(exec_jobs={"end-1": 0})
    cluster.wait_for_state("Running")
    assert [len(cluster.pods(kind)) for kind in ("exec-node", "tablet-node", "data-node")] == [1, 1, 3]
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    assert [each["spec"]["plan"]["flow"] for each in cluster.updates()] == ["ScaleIn"]

    cluster.edit(dataNodes=[specs.data_nodes(3, name="ssd")])
    cluster.wait_for_state("Running")
    assert cluster.api.get("statefulsets", "dnd") is None and cluster.api.get("services", "data-nodes") is None
    assert len(cluster.pods("data-node-ssd")) == 3 and "remove_groups" in cluster.steps()
    assert all(cluster.api.get("persistentvolumeclaims", f"data-dnd-{n}") for n in range(4))
    assert "decommission requested for dnd-0" in json.dumps(cluster.report()["timeline"])
    cluster.assert_serves(specs.OLD, cluster.first_cells)

    cluster.edit(dataNodes=[specs.data_nodes(2, name="ssd")])
    assert "could not be drained" in cluster.wait_for_condition("Stalled")["message"]


def test_a_private_ca_a_cypress_patch_and_a_lost_token(cluster, sandbox, running):
    patch = '{"//sys/@motto"=[{op=add; path=""; value=first}]}'
    cluster.api.create("configmaps", {"metadata": {"name": "tuning"}, "data": {"cypress-patch.yson": patch}})
    https = {"SAUROPOD_YT_PROXY": sandbox.env["SAUROPOD_SANDBOX_YT_HTTPS"]}
    running(
        specs.small(configOverrides={"name": "tuning"}),
        SAUROPOD_YT_CA_FILE=sandbox.env["SAUROPOD_SANDBOX_YT_CA"],
        **https,
    )
    assert cluster.yt("get", path="//sys/@motto") == "first"
    assert "CERTIFICATE_VERIFY_FAILED" in cluster.sauropod("doctor", env=https, check=False).stdout

    cluster.api.delete("secrets", "yt-client-secret")
    cluster.api.patch("configmaps", "tuning", {"data": {"cypress-patch.yson": patch.replace("first", "second")}})
    cluster.wait_for(lambda: cluster.yt("get", path="//sys/@motto") == "second")
    assert cluster.restarted_since(cluster.first_pods) == set()
