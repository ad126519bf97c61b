"""What no API server would accept is refused offline, by the name of the field. The real server is the judge."""

import json

import pytest

from sauropod.cluster.assessment import admit
from sauropod.model.admission import parse_spec
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Inputs
from sauropod.render.cluster import render_cluster
from tests.harness import specs
from tests.harness.api import ApiError

ABOVE = {"requests": {"memory": "8Gi"}, "limits": {"memory": "4096Mi"}}
GPU = "nvidia.com/gpu"
CRI = {"jobEnvironment": {"cri": {}}}
NODES, EXEC, SIDECAR = "spec.tabletNodes[0]", "spec.execNodes[0]", "spec.primaryMasters.sidecars[0]"
CLAIM = "spec.dataNodes[0].volumeClaimTemplates[0].spec"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
TERM = f"{NODES}.affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms[0].matchExpressions[0]"
TCP = {"tcpSocket": {"port": 80}}


def nodes(**fields):
    return {"tabletNodes": [{"instanceCount": 1, **fields}]}


def container(**fields):
    return [json.dumps({"name": "extra", "image": "extra:1"} | fields)]


def sidecar(**fields):
    return {"primaryMasters": specs.masters(sidecars=container(**fields))}


def executing(**fields):
    return specs.compute() | {"execNodes": [specs.exec_nodes(**fields)]}


def claim(**fields):
    group = specs.data_nodes()
    group["volumeClaimTemplates"][0]["spec"] |= fields
    return {"dataNodes": [group]}


def volume(mount=None, **source):
    return nodes(volumes=[{"name": "v", **source}], volumeMounts=[{"name": "v", "mountPath": "/v"} | (mount or {})])


def matching(**expression):
    term = {"matchExpressions": [{"key": "zone", **expression}]}
    return nodes(affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}})


def ui(**fields):
    return {"ui": {"instanceCount": 1, "image": "ui:1", "serviceType": "ClusterIP", **fields}}


def dividing(divisor):
    source = {"resourceFieldRef": {"resource": "limits.memory", "divisor": divisor}}
    return sidecar(env=[{"name": "A", "valueFrom": source}])


def avoiding(value):
    term = {"topologyKey": "zone", "labelSelector": {"matchExpressions": [{"key": "a", "operator": "In", **value}]}}
    return nodes(affinity={"podAntiAffinity": {REQUIRED: [term]}})


IMPOSSIBLE = [
    (sidecar(image="extra:1 "), f"{SIDECAR}.image"),
    (dividing("7"), f"{SIDECAR}.env[0].valueFrom.resourceFieldRef.divisor"),
    (volume(csi={"driver": "A B"}), f"{NODES}.volumes[0].csi.driver"),
    (
        avoiding({"values": ["b c"]}),
        f"{NODES}.affinity.podAntiAffinity.{REQUIRED}[0].labelSelector.matchExpressions[0].values[0]",
    ),
    (nodes(resources=ABOVE), f"{NODES}.resources.requests.memory"),
    (nodes(resources={"requests": {"cpu": "-1"}}), f"{NODES}.resources.requests.cpu"),
    (nodes(resources={"limits": {"mem": "1Gi"}}), f"{NODES}.resources.limits.mem"),
    (nodes(resources={"limits": {GPU: "500m"}}), f"{NODES}.resources.limits.{GPU}"),
    (nodes(resources={"requests": {GPU: 1}}), f"{NODES}.resources.requests.{GPU}"),
    (nodes(resources={"limits": {"hugepages-2Mi": "3Mi", "cpu": 1}}), f"{NODES}.resources.limits.hugepages-2Mi"),
    (nodes(resources={"limits": {"hugepages-2Mi": "4Mi"}}), f"{NODES}.resources"),
    (nodes(resources={"claims": [{"name": "gpu"}]}), f"{NODES}.resources.claims"),
    (ui(resources=ABOVE), "spec.ui.resources.requests.memory"),
    (sidecar(resources=ABOVE), f"{SIDECAR}.resources.requests.memory"),
    (executing(initContainers=container(resources=ABOVE)), f"{EXEC}.initContainers[0].resources.requests.memory"),
    (executing(jobResources=ABOVE, **CRI), f"{EXEC}.jobResources.requests.memory"),
    (
        executing(resources={"limits": {"cpu": 2}}, jobResources={"requests": {"cpu": 8}}),
        f"{EXEC}.jobResources.requests.cpu",
    ),
    (executing(resources={"limits": {GPU: 1}}, **CRI), f"{EXEC}.jobResources.requests.{GPU}"),
    (nodes(tolerations=[{"key": "a", "operator": "Exists", "value": "b"}]), f"{NODES}.tolerations[0].value"),
    (nodes(tolerations=[{"effect": "NoSchedule"}]), f"{NODES}.tolerations[0].key"),
    (nodes(tolerations=[{"key": "a", "tolerationSeconds": 0}]), f"{NODES}.tolerations[0].tolerationSeconds"),
    ({"tolerations": [{"key": "a", "effect": "NoShedule"}]}, "spec.tolerations[0].effect"),
    (matching(operator="In"), f"{TERM}.values"),
    (matching(operator="in", values=["a"]), f"{TERM}.operator"),
    (
        nodes(affinity={"podAntiAffinity": {REQUIRED: [{"topologyKey": ""}]}}),
        f"{NODES}.affinity.podAntiAffinity.{REQUIRED}[0].topologyKey",
    ),
    (nodes(dnsPolicy="None"), f"{NODES}.dnsConfig.nameservers"),
    ({"dnsConfig": {"nameservers": ["dns.example.com"]}}, "spec.dnsConfig.nameservers[0]"),
    (nodes(runtimeClassName="Kata"), f"{NODES}.runtimeClassName"),
    (nodes(readinessProbeParams={"periodSeconds": -1}), f"{NODES}.readinessProbeParams.periodSeconds"),
    (nodes(monitoringPort=0), f"{NODES}.monitoringPort"),
    (nodes(hostNetwork=True, monitoringPort=9022), NODES),
    (nodes(image=""), f"{NODES}.image"),
    (nodes(podAnnotations={"a": "x" * 140_000}) | {"podAnnotations": {"b": "x" * 140_000}}, f"{NODES}.podAnnotations"),
    (volume(emptyDir={}, hostPath={"path": "/a"}), f"{NODES}.volumes[0].hostPath"),
    (volume(hostPath={"path": "/a", "type": "Dir"}), f"{NODES}.volumes[0].hostPath.type"),
    (volume(secret={"secretName": "s", "defaultMode": 644}), f"{NODES}.volumes[0].secret.defaultMode"),
    (volume(configMap={"optional": True}), f"{NODES}.volumes[0].configMap.name"),
    (volume({"subPath": "../up"}), f"{NODES}.volumeMounts[0].subPath"),
    (volume({"mountPropagation": "Bidirectional"}), f"{NODES}.volumeMounts[0].mountPropagation"),
    (nodes(volumeMounts=[{"name": "https-secret", "mountPath": "/v"}]), f"{NODES}.volumeMounts[0].name"),
    ({"caBundle": {"key": "ca.crt"}}, "spec.caBundle.name"),
    (claim(accessModes=["ReadWrite"]), f"{CLAIM}.accessModes[0]"),
    (claim(accessModes=["ReadWriteOncePod", "ReadWriteOnce"]), f"{CLAIM}.accessModes"),
    (claim(resources={"requests": {"storage": "0Gi"}}), f"{CLAIM}.resources.requests.storage"),
    (claim(storageClassName="Fast SSD"), f"{CLAIM}.storageClassName"),
    (sidecar(name="Extra"), f"{SIDECAR}.name"),
    (sidecar(imagePullPolicy="always"), f"{SIDECAR}.imagePullPolicy"),
    (sidecar(ports=[{"name": "http"}]), f"{SIDECAR}.ports[0].containerPort"),
    (sidecar(ports=[{"name": "metrics-of-the-sidecar", "containerPort": 1}]), f"{SIDECAR}.ports[0].name"),
    (sidecar(ports=[{"containerPort": 1, "hostPort": 2}]) | {"hostNetwork": True}, f"{SIDECAR}.ports[0].hostPort"),
    (sidecar(volumeMounts=[{"name": "absent", "mountPath": "/a"}]), f"{SIDECAR}.volumeMounts[0].name"),
    (sidecar(livenessProbe={"periodSeconds": 5}), f"{SIDECAR}.livenessProbe"),
    (sidecar(livenessProbe=TCP | {"successThreshold": 2}), f"{SIDECAR}.livenessProbe.successThreshold"),
    (sidecar(env=[{"value": "a"}]), f"{SIDECAR}.env[0].name"),
    (executing(initContainers=container(readinessProbe=TCP)), f"{EXEC}.initContainers[0].readinessProbe"),
    (
        executing(sidecars=container(securityContext={"allowPrivilegeEscalation": False})),
        f"{EXEC}.sidecars[0].securityContext.allowPrivilegeEscalation",
    ),
    (
        ui(extraEnvVariables=[{"name": "A", "value": "b", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}]),
        "spec.ui.extraEnvVariables[0].valueFrom",
    ),
    (ui(podLabels={"yt_component": "other"}), "spec.ui.podLabels"),
]
POSSIBLE = [
    dividing("1024Ki"),
    volume(csi={"driver": "Disk.example.com"}),
    avoiding({"values": ["b", ""]}),
    nodes(resources={"requests": {"memory": "4Gi", "cpu": "0"}, "limits": {"memory": "4096Mi", GPU: 1}}),
    nodes(tolerations=[{"operator": "Exists"}, {"key": "a", "effect": "NoExecute", "tolerationSeconds": 0}]),
    nodes(dnsPolicy="None", runtimeClassName="") | {"dnsConfig": {"nameservers": ["2001:db8::1"], "searches": ["a."]}},
    executing(resources={"limits": {"cpu": 8}}, jobResources={"requests": {"cpu": 3}, "limits": {"cpu": 2}}),
    executing(initContainers=container(restartPolicy="Always", readinessProbe=TCP)),
    sidecar(volumeMounts=[{"name": "data", "mountPath": "/a"}], env=[{"name": "a.b", "value": ""}]),
    claim(storageClassName=""),
    volume(emptyDir={}),
]


def refused_fields(fields):
    try:
        admit({"metadata": {"name": "rex", "namespace": "yt"}, "spec": specs.small(**fields)}, {}, "cluster.local")
    except SpecError as error:
        return [problem.path for problem in error.problems]
    return []


@pytest.mark.parametrize(("fields", "path"), IMPOSSIBLE, ids=[path for _, path in IMPOSSIBLE])
def test_it_is_refused_by_field(fields, path):
    assert refused_fields(fields) == [path]


@pytest.mark.parametrize("fields", POSSIBLE)
def test_what_a_server_accepts_is_admitted(fields):
    assert refused_fields(fields) == []


def test_two_services_cannot_share_a_node_port():
    proxies = [{"instanceCount": 1, "role": role, "httpNodePort": 30080} for role in ("default", "other")]
    assert refused_fields({"httpProxies": proxies}) == ["spec.httpProxies[1]"]


def pods_and_claims(fields):
    """Rendered as stored inputs are, which nothing refuses."""
    inputs = Inputs(name="rex", namespace="yt", spec=parse_spec(specs.small(**fields)))
    usual = render_cluster(inputs.model_copy(update={"spec": parse_spec(specs.small())}))
    for key, component in render_cluster(inputs, was_admitted=True).items():
        workload = component.objects[0]
        if "spec" not in workload or (key in usual and usual[key].objects[0] == workload):
            continue
        template, claims = workload["spec"]["template"], workload["spec"].get("volumeClaimTemplates", [])
        names = [each["metadata"]["name"] for each in claims]
        volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in names]
        pod = template["spec"] | {"volumes": template["spec"]["volumes"] + volumes}
        yield "pods", {"metadata": template["metadata"] | {"name": "probe"}, "spec": pod}
        yield from (("persistentvolumeclaims", each) for each in claims)
        if workload["kind"] == "Deployment":
            yield "deployments", workload | {"metadata": {"name": "probe"}}


def test_the_api_server_agrees(api):
    def is_accepted(fields):
        try:
            for plural, body in pods_and_claims(fields):
                api.request("POST", plural, json=body, params={"dryRun": "All"})
        except ApiError as error:
            assert error.status == 422, error
            return False
        return True

    assert [path for fields, path in IMPOSSIBLE if is_accepted(fields)] == []
    assert [fields for fields in POSSIBLE if not is_accepted(fields)] == []
