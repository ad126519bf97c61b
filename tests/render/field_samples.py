"""For each field of the resource: a cluster in which it can matter, and valid values to try."""

import json
import re
from copy import deepcopy

from tests.render.job_specs import server

LOGGED = ("Logs",)
TLS = {"tlsSecret": {"name": "server"}, "tlsClientSecret": {"name": "client"}, "tlsRequired": True}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
RESOURCES = [{"requests": {"cpu": 3, "memory": "5Gi"}, "limits": {"cpu": 4, "memory": "6Gi"}}]

EMBEDDED = {
    "affinity": [{"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}}],
    "dnsConfig": [{"searches": ["example.com"]}],
    "extraEnvVariables": [[{"name": "A", "value": "b"}]],
    "items": [[{"key": "a", "path": "b"}]],
    "jobResources": RESOURCES,
    "resources": RESOURCES,
    "tolerations": [[{"key": "storage", "operator": "Exists"}]],
    "volumeClaimTemplates": [[{"metadata": {"name": "more"}, "spec": CLAIM}]],
    "volumeMounts": [[{"name": "disk", "mountPath": "/yt", "subPath": "part"}]],
    "volumes": [[{"name": "disk", "hostPath": {"path": "/mnt"}}]],
}
"""Kubernetes' own types, which are changed as a whole."""

VALUES = EMBEDDED | {
    "directoryPath": ["//changed"],
    "dnsPolicy": ["Default"],
    "gpuInfoProvider": ["nv_gpu_manager"],
    "hostAddresses": [["host-a"]],
    "initContainers": [["{name: first, image: 'first:1'}"]],
    "locationType": ["ChunkStore", "InitJobLogs"],
    "maxTrashMilliseconds": [70000],
    "minReadyInstanceCount": [0, 2],
    "path": ["/yt/elsewhere"],
    "requiresOperatorVersion": [">=1"],
    "roles": [["cypress_node_host"]],
    "serviceType": ["LoadBalancer"],
    "sidecars": [["{name: extra, image: 'extra:1'}"]],
    "type": ["Discovery"],
}
"""By a field's name, where its type alone does not give a valid value."""

_MASTERS = server("MasterChangelogs", "MasterSnapshots", *LOGGED)
_COMPUTE = {"schedulers": server(*LOGGED), "controllerAgents": server(*LOGGED)}
_TABLETS = {"tabletNodes": [server(*LOGGED)]}
_QUERIES = _COMPUTE | _TABLETS | {"queryTrackers": server(*LOGGED)}
_DATA = {"dataNodes": [server("ChunkStore", *LOGGED)]}
_EXEC = _COMPUTE | {"execNodes": [server("ChunkCache", "Slots", *LOGGED)]}

LEAST = {
    "coreImage": "ytsaurus:25.2",
    "ephemeralCluster": True,
    "timbertruck": {"image": "sidecars:1"},
    "primaryMasters": _MASTERS | {"cellTag": 1},
    "httpProxies": [server(*LOGGED)],
}
NEEDED = {
    "bootstrap": _DATA | _TABLETS,
    "controllerAgents": _COMPUTE,
    "dataNodes": _DATA,
    "execNodes": _EXEC,
    "queryTrackers": _QUERIES,
    "queueAgents": _TABLETS | {"queueAgents": server(*LOGGED)},
    "schedulers": _COMPUTE,
    "secondaryMasters": {"secondaryMasters": [_MASTERS | {"cellTag": 2}]},
    "strawberry": _COMPUTE | {"strawberry": {"image": "strawberry:1"}},
    "ui": {"ui": {"image": "ui:1"}},
    "uiImage": {"ui": {}, "uiImage": "ui:1"},
    "updatePlan": {"dataNodes": [server("ChunkStore", instanceCount=2), server("ChunkStore", name="cold")]},
    "yqlAgents": _QUERIES | {"yqlAgents": server(*LOGGED)},
    **{name: {name: [server(*LOGGED)]} for name in ("rpcProxies", "tcpProxies", "kafkaProxies", "tabletNodes")},
    **{
        name: {name: server(*LOGGED)}
        for name in ("discovery", "masterCaches", "cypressProxies", "bundleController", "tabletBalancers")
    },
}
"""By top-level field, what is added to `LEAST`."""

STARTS = {
    "caBundle": {"name": "ca", "key": "ca.crt"},
    "caRootBundle": {"name": "roots", "key": "ca.crt"},
    "categoriesFilter": {"type": "include", "values": ["Bus"]},
    "clusterMaintenance": {"shutdown": "Compute"},
    "component": {"type": "DataNode"},
    "configOverrides": {"name": "absent"},
    "gatewayDefaultSettings": {"name": "a", "value": "b"},
    "hydraPersistenceUploader": {"image": "sidecars:1"},
    "jobProxyLoggers": {"name": "log", "writerType": "file"},
    "loggers": {"name": "log", "writerType": "file"},
    "nativeTransport": TLS,
    "oauthService": {"host": "oauth.example.com"},
    "structuredLoggers": {"name": "log", "category": "Access"},
    "tracing": {"collectorAddress": "collector:1"},
    "updatePlan": {"component": {"type": "DataNode"}},
    **{name: {"name": "tls"} for name in ("httpsSecret", "imagePullSecret", "tlsClientSecret", "tlsSecret")},
    "urls": {"icon": "a", "icon2x": "b"},
}
"""By an object's name, what it holds before one of its fields is changed."""

_GROUP = r"^(\w+(?:\.0)?)"
_HTTPS = {"httpProxies.0.transport.httpsSecret.name": "https"}
_DELIVERY = [{"name": "log", "category": "Access", "enableDelivery": True}]
CIRCUMSTANCES = {
    rf"{_GROUP}\.structuredLoggers\.0\.categoriesFilter": {r"\1.structuredLoggers.0.category": None},
    rf"{_GROUP}\.hostAddresses(MasterCaches)?$": {"hostNetwork": True},
    rf"{_GROUP}\.hostAddress(es)?Label": {"hostNetwork": True, r"\1.hostAddresses": ["host-a"]},
    rf"{_GROUP}\.timbertruck": {r"\1.structuredLoggers": _DELIVERY},
    r"^timbertruck": {"primaryMasters.structuredLoggers": _DELIVERY},
    r"^caBundle": {"nativeTransport": TLS},
    r"^(jobImage|usePorto)": _EXEC,
    r"^jobImage": {"execNodes.0.jobEnvironment.cri": {}},
    r"^clusterFeatures\.rpcProxy": NEEDED["rpcProxies"],
    r"^(clusterFeatures\.httpProxyHaveHttps|ui\.secure|httpProxies.*\.(https|disableHttp))": _HTTPS,
    r"^httpProxies\.0\.chytProxy": {"clusterFeatures.httpProxyHaveChytAddress": True},
    r"^rpcProxies\.0\.nodePort": {"rpcProxies.0.serviceType": "NodePort"},
    r"^rpcProxies\.0\.transport": {"rpcProxies.0.transport": TLS},
    r"^httpProxies\.0\.role": {"httpProxies": [server(role="other"), server()]},
    r"\.cri\.imagePullSecret": {"execNodes.0.jobEnvironment.cri.criService": "crio"},
    r"\.jobEnvironment\.(isolated|runtime|useArtifactBinds|doNotSetUserId)": {"execNodes.0.jobEnvironment.cri": {}},
    r"\.cri\.(image|always)|SymlinksPath": {
        "execNodes.0.locations": server("ChunkCache", "Slots", "ImageCache", "JobProxyLogs")["locations"]
    },
    rf"{_GROUP}\.locations\.0\.locationType": {
        r"\1.locations": server("Logs", "MasterChangelogs", "MasterSnapshots", "ChunkStore", "ChunkCache", "Slots")[
            "locations"
        ]
    },
    rf"{_GROUP}\.nativeTransport\.tlsInsecure": {r"\1.nativeTransport.tlsRequired": False},
    rf"{_GROUP}\.nativeTransport\.tlsRequired": {r"\1.nativeTransport.tlsInsecure": True},
    r"^clusterFeatures\.enableAnchor": {"primaryMasters.loggers.0.name": "log"},
    r"^clusterFeatures\.httpProxyHaveHttps": NEEDED["ui"],
    r"^tcpProxies\.0\.(minPort|portCount)": {"tcpProxies.0.serviceType": "NodePort"},
    r"^useIpv4": {"useIpv6": True},
    r"\.jobProxyLogManager\.(?!mode)": {"execNodes.0.jobProxyLogManager.mode": "per_job_directory"},
    r"^updatePlan\.0\.class": {"updatePlan": [{"class": "Nothing"}]},
    r"^updatePlan\.0\.strategy": {"updatePlan.0.concurrency": 2, "updatePlan.0.strategy": {}},
}
"""By a pattern for a field's path, the other fields that let it matter."""


def parent_of(spec, path):
    """What holds the field at a dotted path; whatever is missing on the way is made."""
    node, steps = spec, path.split(".")
    for at, step in enumerate(steps[:-1]):
        name = steps[at - 1] if step.isdigit() else step
        fresh = [] if steps[at + 1].isdigit() else deepcopy(STARTS.get(name, {}))
        if isinstance(node, list):
            node += [fresh] * (int(step) == len(node))
            node = node[int(step)]
        else:
            node = node.setdefault(step, fresh)
    return node


def put(spec, path, value):
    parent_of(spec, path)[path.rpartition(".")[2]] = deepcopy(value)
    return spec


def cluster_for(path):
    """An admitted spec that already holds the field's parent, so that a change is the field's alone."""
    spec = json.loads(json.dumps(LEAST | NEEDED.get(path.partition(".")[0], {})))
    for pattern, fields in CIRCUMSTANCES.items():
        if found := re.search(pattern, path):
            for other, value in fields.items():
                put(spec, found.expand(other), value)
    parent_of(spec, path)
    return spec
