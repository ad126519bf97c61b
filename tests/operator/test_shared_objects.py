"""Others write to our objects too. What they set stays, and what we no longer render goes."""

from tests.harness import specs

RESTARTED = "kubectl.kubernetes.io/restartedAt"
BALANCER = {"loadBalancerClass": "example.com/internal", "loadBalancerSourceRanges": ["10.0.0.0/8"]}


def proxies(**fields):
    return [{"instanceCount": 1, "role": "default", "serviceType": "LoadBalancer"} | fields]


def test_edits_in_place_restart_nothing_after_a_rollout_restart(cluster, running):
    running()
    api = cluster.api
    cluster.kubectl("rollout", "restart", "statefulset/ms")
    cluster.wait_for(lambda: [pod for pod in cluster.pods("master") if RESTARTED in pod["metadata"]["annotations"]])
    cluster.wait_for_state("Running")
    before = api.patch("statefulsets", "ms", {"spec": {"revisionHistoryLimit": 3}})
    pods = cluster.pod_uids()

    def assert_undisturbed():
        after = cluster.wait_for(lambda: (now := api.get("statefulsets", "ms"))["status"].get("updateRevision") and now)
        assert after["spec"]["template"] == before["spec"]["template"]
        assert after["status"]["updateRevision"] == before["status"]["updateRevision"]
        assert not cluster.restarted_since(pods) and not cluster.updates()
        return after

    masters = specs.masters()
    masters["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = "20Gi"
    cluster.edit(primaryMasters=masters)
    cluster.wait_for_state("Running")
    grown = assert_undisturbed()
    assert grown["metadata"]["uid"] != before["metadata"]["uid"] and grown["spec"]["revisionHistoryLimit"] == 3

    api.delete("statefulsets", "ms", propagationPolicy="Orphan")
    cluster.wait_for(
        lambda: (now := api.get("statefulsets", "ms")) and now["metadata"]["uid"] != grown["metadata"]["uid"]
    )
    assert_undisturbed()


def test_an_update_keeps_the_fields_of_others_and_drops_those_that_left_the_spec(cluster, running):
    running(specs.small(httpProxies=proxies(serviceType="ClusterIP", runtimeClassName="runc", podLabels={"a": "b"})))
    api = cluster.api
    api.patch("services", "http-proxies-lb", {"spec": {"type": "LoadBalancer"} | BALANCER})
    api.patch("services", "http-proxies-lb", [{"op": "add", "path": "/spec/ports/0/appProtocol", "value": "http"}])
    api.patch("statefulsets", "hp", {"spec": {"revisionHistoryLimit": 3}})
    api.patch("configmaps", "yt-http-proxy-config", {"data": {"README": "theirs"}})

    cluster.edit(httpProxies=proxies(httpPort=8080))
    cluster.wait_for_state("Running")
    service, workload = api.get("services", "http-proxies-lb")["spec"], api.get("statefulsets", "hp")["spec"]
    assert service.items() >= BALANCER.items()
    assert [(port["port"], port["appProtocol"]) for port in service["ports"]] == [(8080, "http")]
    assert workload["revisionHistoryLimit"] == 3
    assert (
        "runtimeClassName" not in workload["template"]["spec"] and "a" not in workload["template"]["metadata"]["labels"]
    )
    assert api.get("configmaps", "yt-http-proxy-config")["data"]["README"] == "theirs"

    # Kubernetes allows source ranges only on a load balancer.
    cluster.edit(httpProxies=proxies(httpPort=8080, serviceType="ClusterIP"))
    cluster.wait_for_state("Running")
    assert api.get("services", "http-proxies-lb")["spec"]["type"] == "ClusterIP"
