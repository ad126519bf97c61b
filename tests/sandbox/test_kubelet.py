"""The simulated kubelet, seen through the real API server and controllers."""

import time

import pytest

from sauropod.sandbox.kubelet.nodes import NODES, quantity
from tests.harness import ApiError, specs, stays, wait_until

FOREVER = 3600


def container(image="app:1", name="main", **fields):
    return {"name": name, "image": image, **fields}


def pod(name="pod", image="app:1", **spec):
    return {"metadata": {"name": name, "labels": {"app": "test"}}, "spec": {"containers": [container(image)], **spec}}


def workload(template, **spec):
    return {
        "metadata": {"name": "test"},
        "spec": {"selector": {"matchLabels": {"app": "test"}}, "template": template, **spec},
    }


def job(template, **spec):
    return {"metadata": {"name": "test"}, "spec": {"template": template, **spec}}


def condition(obj, name, status="True"):
    found = (c for c in obj["status"].get("conditions", []) if (c["type"], c["status"]) == (name, status))
    return next(found, None)


def wait_ready(api, name="pod"):
    return wait_until(lambda: (found := api.get("pods", name)) and condition(found, "Ready") and found)


def wait_waiting(api, reason, name="pod", statuses="containerStatuses"):
    """The status of the pod's first container, once it waits for this reason."""

    def check():
        status = api.get("pods", name)["status"].get(statuses, [{"state": {}}])[0]
        return status["state"].get("waiting", {}).get("reason") == reason and status

    return wait_until(check, reason)


def test_a_stateful_set_gets_ready_pods_that_return_to_their_nodes(api):
    def placement():
        return {each["metadata"]["name"]: each["spec"]["nodeName"] for each in api.list("pods")}

    def scale(count):
        api.patch("statefulsets", "test", {"spec": {"replicas": count}})
        wait_until(lambda: len(api.list("pods")) == count and all(condition(p, "Ready") for p in api.list("pods")))

    api.create("statefulsets", workload(pod(), replicas=0, podManagementPolicy="Parallel"))
    scale(6)
    before = placement()
    scale(0)
    scale(6)
    assert placement() == before
    assert len(set(before.values())) > 1


def test_a_daemon_set_runs_on_every_node(api):
    api.create("daemonsets", workload(pod()))
    wait_until(lambda: api.get("daemonsets", "test")["status"]["numberReady"] == len(NODES))
    assert {each["spec"]["nodeName"] for each in api.list("pods")} == set(NODES)


def test_placement_rules_are_honoured(api):
    rule = {"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["node-1", "node-2"]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}}
    rules = {
        "node-1": {"nodeName": "node-1"},
        "node-2": {"nodeSelector": {"topology.kubernetes.io/zone": "zone-b"}},
        "node-3": {"affinity": {"nodeAffinity": required}},
    }
    for node, spec in rules.items():
        api.create("pods", pod(f"for-{node}", **spec))
        assert wait_ready(api, f"for-{node}")["spec"]["nodeName"] == node


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"nodeSelector": {"disk": "none"}}, "3 node(s) didn't match Pod's node affinity/selector"),
        ({"containers": [container(resources={"requests": {"cpu": "1000"}})]}, "3 Insufficient cpu"),
        ({"containers": [container(resources={"limits": {"memory": "1Pi"}})]}, "3 Insufficient memory"),
    ],
)
def test_a_pod_that_fits_nowhere_stays_pending(api, spec, reason):
    api.create("pods", pod(**spec))
    refusal = wait_until(lambda: condition(api.get("pods", "pod"), "PodScheduled", "False"))
    assert (refusal["reason"], refusal["message"]) == ("Unschedulable", f"0/3 nodes are available: {reason}.")


@pytest.mark.exclusive
def test_a_pending_pod_starts_once_a_node_fits(sandbox, namespace, api):
    def refusal():
        return (condition(api.get("pods", "pod"), "PodScheduled", "False") or {}).get("message", "")

    api.create("pods", pod(nodeSelector={"for": namespace}))
    wait_until(refusal)
    sandbox.api.patch("nodes", "node-1", {"metadata": {"labels": {"for": namespace}}, "spec": {"unschedulable": True}})
    try:
        wait_until(lambda: "1 node(s) were unschedulable" in refusal())
    finally:
        sandbox.api.patch("nodes", "node-1", {"spec": {"unschedulable": None}})
    assert "message" not in condition(wait_ready(api), "PodScheduled")


@pytest.mark.parametrize(("text", "value"), [("500m", 0.5), ("2", 2), ("1k", 1000), ("1Ki", 1024), ("12e3", 12000)])
def test_quantities(text, value):
    assert quantity(text) == value


def test_an_image_is_pulled_once_for_each_node(sandbox, namespace, api):
    api.create("pods", pod("first", nodeName="node-1"))
    wait_ready(api, "first")
    sandbox.set_delays(namespace, image_pull=FOREVER)
    api.create("pods", pod("other-node", nodeName="node-2"))
    api.create("pods", pod("other-image", "app:2", nodeName="node-1"))
    api.create("pods", pod("second", nodeName="node-1"))
    wait_ready(api, "second")
    wait_waiting(api, "ContainerCreating", "other-node")
    wait_waiting(api, "ContainerCreating", "other-image")


def test_starting_and_stopping_take_their_delays(sandbox, namespace, api):
    sandbox.set_delays(namespace, pod_start=0.5, pod_stop=FOREVER, job=FOREVER)
    began = time.monotonic()
    api.create("pods", pod())
    api.create("pods", pod("once", restartPolicy="Never"))
    wait_ready(api)
    assert time.monotonic() - began >= 0.5
    wait_waiting(api, "ContainerCreating", "once")
    api.delete("pods", "pod", gracePeriodSeconds=2)
    stays(lambda: api.get("pods", "pod"), 0.3)
    wait_until(lambda: api.get("pods", "pod") is None)


def test_a_missing_image_is_never_pulled(api):
    api.create("pods", pod(image=specs.MISSING))
    api.create("pods", pod("early", initContainers=[container(specs.MISSING, "init")]))
    api.create("pods", pod("only-the-tag-counts", "missing.example:5000/missing/crash:1"))
    assert specs.MISSING in wait_waiting(api, "ImagePullBackOff")["state"]["waiting"]["message"]
    assert api.get("pods", "pod")["status"]["phase"] == "Pending"
    wait_waiting(api, "ImagePullBackOff", "early", "initContainerStatuses")
    wait_waiting(api, "PodInitializing", "early")
    wait_ready(api, "only-the-tag-counts")


def test_a_crashing_image_loops_as_a_server(api):
    api.create("pods", pod(image=specs.CRASHING))
    status = wait_waiting(api, "CrashLoopBackOff")
    assert status["restartCount"] >= 1
    assert "message" not in status["lastState"]["terminated"]
    assert specs.CRASHING in api.request("GET", "pods", "pod/log", params={"previous": "true"}).text
    assert condition(api.get("pods", "pod"), "Ready", "False")


def test_a_one_shot_pod_says_what_its_commands_would(api):
    master, mount = "/usr/bin/ytserver-master", {"volumeMounts": [{"name": "config", "mountPath": "/config"}]}
    commands = {
        "bare": [master, "--compatibility-info"],
        "reign": [master, "--config", "/config/a.yson", "--compatibility-info"],
        "quiet": ["sh", "-c", f"{master} --version | grep -oE '^[0-9]+'; {master} --version >/dev/null"],
    }
    api.create("configmaps", {"metadata": {"name": "config"}, "data": {"a.yson": "{}"}})
    containers = [container(specs.OLD, name, command=command, **mount) for name, command in commands.items()]
    volumes = [{"name": "config", "configMap": {"name": "config"}}]
    api.create("pods", pod(containers=containers, volumes=volumes, restartPolicy="Never"))
    ended = wait_until(lambda: (status := api.get("pods", "pod")["status"])["phase"] == "Failed" and status)
    assert [each["state"]["terminated"]["exitCode"] for each in ended["containerStatuses"]] == [2, 0, 0]
    bare, reign, quiet = (api.request("GET", "pods", "pod/log", params={"container": each}).text for each in commands)
    assert 'Missing "config" option' in bare and '"current_reign" = 2502' in reign and quiet == "25\n"


def test_a_claim_is_on_one_node_at_a_time(api):
    api.create("persistentvolumeclaims", specs.storage()["volumeClaimTemplates"][0])
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    api.create("pods", pod("owner", nodeName="node-1", volumes=volumes))
    wait_ready(api, "owner")
    api.create("pods", pod("far", nodeName="node-2", volumes=volumes))
    assert "Multi-Attach" in wait_until(lambda: api.list("events"))[0]["message"]
    api.delete("pods", "owner")
    wait_ready(api, "far")


@pytest.mark.parametrize(("policy", "where"), [("Never", "state"), ("OnFailure", "lastState")])
def test_a_failed_init_job_carries_its_message(api, cluster, policy, where):
    cluster.configure(failing_jobs=["test"])
    quoting = container(specs.OLD, terminationMessagePolicy="FallbackToLogsOnError")
    template = pod(containers=[quoting], restartPolicy=policy)
    template["metadata"] = {
        "annotations": {"ytsaurus.tech/init-job-reason": "WaitingForMasterExitReadOnly"},
        "labels": {"ytsaurus.tech/cluster-name": "yt", "app.kubernetes.io/name": "yt-master-init-job"},
    }
    api.create("jobs", job(template, backoffLimit=3))

    def failure():
        statuses = [status for each in api.list("pods") for status in each["status"].get("containerStatuses", [])]
        return statuses and statuses[0][where].get("terminated")

    ended = wait_until(failure)
    assert ended["exitCode"] == 1
    assert "was told to fail" in ended["message"]
    assert api.list("pods")[0]["status"]["phase"] == ("Failed" if policy == "Never" else "Running")


def test_a_pod_waits_for_its_config_map_and_secret(api):
    volumes = [
        {"name": "a", "configMap": {"name": "config"}},
        {"name": "b", "secret": {"secretName": "x", "optional": True}},
    ]
    env = [{"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "secret", "key": "token"}}}]
    api.create("pods", pod(volumes=volumes, containers=[container(env=env)]))
    wait_waiting(api, "ContainerCreating")
    (event,) = wait_until(lambda: api.list("events"))
    assert 'configmap "config" not found' in event["message"]
    api.create("configmaps", {"metadata": {"name": "config"}})
    assert wait_waiting(api, "CreateContainerConfigError")["state"]["waiting"]["message"] == 'secret "secret" not found'
    api.create("secrets", {"metadata": {"name": "secret"}})
    wait_until(lambda: "key token" in wait_waiting(api, "CreateContainerConfigError")["state"]["waiting"]["message"])
    api.patch("secrets", "secret", {"stringData": {"token": "t"}})
    wait_ready(api)


def test_evictions_respect_a_disruption_budget(api):
    def evict(name):
        api.create(
            "pods", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}, f"{name}/eviction"
        )

    budget = {"minAvailable": 1, "selector": {"matchLabels": {"app": "test"}}}
    api.create("poddisruptionbudgets", {"metadata": {"name": "test"}, "spec": budget})
    api.create("pods", pod("a"))
    api.create("pods", pod("b"))
    wait_until(lambda: api.get("poddisruptionbudgets", "test")["status"]["disruptionsAllowed"] == 1)
    evict("a")
    wait_until(lambda: api.get("pods", "a") is None)
    with pytest.raises(ApiError, match="disruption budget"):
        evict("b")


def test_a_claim_is_bound_and_can_grow(api):
    def has(size):
        status = api.get("persistentvolumeclaims", "data")["status"]
        return status["phase"] == "Bound" and status["capacity"] == {"storage": size}

    api.create("persistentvolumeclaims", specs.storage()["volumeClaimTemplates"][0])
    wait_until(lambda: has("10Gi"))
    api.patch("persistentvolumeclaims", "data", {"spec": {"resources": {"requests": {"storage": "1Ti"}}}})
    wait_until(lambda: has("1Ti"))
