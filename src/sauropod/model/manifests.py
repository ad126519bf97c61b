"""Reading and comparing Kubernetes objects as plain JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

from sauropod.model.quantity import parse_quantity
from sauropod.model.rendered import Manifest

WORKLOADS = ("StatefulSet", "Deployment")

# What the API server fills in. To state one of these is to say nothing.
_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "allocateLoadBalancerNodePorts": (True,),
    "defaultMode": (0o644,),
    "dnsPolicy": ("ClusterFirst",),
    "externalTrafficPolicy": ("Cluster",),
    "failureThreshold": (3,),
    "hostNetwork": (False,),
    "initialDelaySeconds": (0,),
    "internalTrafficPolicy": ("Cluster",),
    "ipFamilyPolicy": ("SingleStack",),
    "mountPropagation": ("None",),
    "periodSeconds": (10,),
    "persistentVolumeClaimRetentionPolicy": ({"whenDeleted": "Retain", "whenScaled": "Retain"},),
    "progressDeadlineSeconds": (600,),
    "protocol": ("TCP",),
    "readOnly": (False,),
    "recursiveReadOnly": ("Disabled",),
    "revisionHistoryLimit": (10,),
    "schedulerName": ("default-scheduler",),
    "scheme": ("HTTP",),
    "sessionAffinity": ("None",),
    "strategy": ({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}},),
    "successThreshold": (1,),
    "terminationGracePeriodSeconds": (30,),
    "terminationMessagePath": ("/dev/termination-log",),
    "terminationMessagePolicy": ("File",),
    "timeoutSeconds": (1,),
    "type": ("ClusterIP", ""),
    "value": ("",),
    "volumeMode": ("Filesystem",),
}
_NOT_INTENT = {"status", "creationTimestamp", "clusterIPs", "ipFamilies", "updateStrategy", "replicas"}
_TEXT_MAPS = {"data", "labels", "annotations", "nodeSelector", "matchLabels", "selector", "volumeAttributes"}
_MEANINGFUL_WHEN_EMPTY = {"emptyDir", "labelSelector", "namespaceSelector"}


def dig(node: Any, *path: str, default: Any = None) -> Any:
    for key in path:
        if not isinstance(node, dict) or (node := node.get(key)) is None:
            return default
    return node


def name_of(manifest: Manifest) -> str:
    return str(manifest["metadata"]["name"])


def identity(manifest: Manifest) -> str:
    return f"{manifest['kind']}/{name_of(manifest)}"


def label(manifest: Manifest | None, key: str) -> str | None:
    value: str | None = dig(manifest, "metadata", "labels", key)
    return value


def annotation(manifest: Manifest | None, key: str) -> str | None:
    value: str | None = dig(manifest, "metadata", "annotations", key)
    return value


def is_deleting(manifest: Manifest) -> bool:
    return "deletionTimestamp" in manifest["metadata"]


def workload_of(objects: Iterable[Manifest]) -> Manifest | None:
    return next((manifest for manifest in objects if manifest["kind"] in WORKLOADS), None)


def images_of(workload: Manifest | None) -> list[str]:
    """Each image of a workload once, the server's first."""
    pod = dig(workload, "spec", "template", "spec", default={})
    containers = [*pod.get("containers", []), *pod.get("initContainers", [])]
    return list(dict.fromkeys(container["image"] for container in containers if container.get("image")))


def secrets_of(pod: Manifest) -> Iterator[str]:
    """The Secrets that a pod's spec takes files or variables from."""
    sources = [*pod.get("volumes", ())]
    sources += [each for volume in sources for each in dig(volume, "projected", "sources", default=())]
    for container in (*pod.get("initContainers", ()), *pod["containers"]):
        sources += [*container.get("envFrom", ()), *(each.get("valueFrom", {}) for each in container.get("env", ()))]
    for source in sources:
        if reference := source.get("secret") or source.get("secretRef") or source.get("secretKeyRef"):
            yield reference.get("secretName") or reference.get("name")


def claims_of(pod: Manifest) -> list[str]:
    claims = (dig(volume, "persistentVolumeClaim", "claimName") for volume in pod["spec"].get("volumes", ()))
    return [*filter(None, claims)]


def uid_of(manifest: Manifest) -> str:
    return str(manifest["metadata"]["uid"])


def pod_names(stateful_set: Manifest, start: int, stop: int) -> set[str]:
    return {f"{name_of(stateful_set)}-{ordinal}" for ordinal in range(start, stop)}


def selector_of(workload: Manifest) -> str:
    return ",".join(f"{key}={value}" for key, value in workload["spec"]["selector"]["matchLabels"].items())


def intent(node: Any, parent: str = "") -> Any:
    """What an object asks for: no defaults, empty values or replica counts, and one spelling per quantity."""
    if isinstance(node, list):
        return [intent(item, parent) for item in node]
    if not isinstance(node, dict):
        return node
    if parent in ("limits", "requests"):
        return {key: Quantity(value) for key, value in node.items()}
    if parent in _TEXT_MAPS and all(isinstance(value, str) for value in node.values()):
        return node
    kept = {key: intent(value, key) for key, value in node.items() if not _is_filled_in(node, parent, key)}
    if "sizeLimit" in kept:
        kept["sizeLimit"] = Quantity(kept["sizeLimit"])
    return {key: value for key, value in kept.items() if value not in (None, {}, []) or key in _MEANINGFUL_WHEN_EMPTY}


def contains(live: Any, wanted: Any) -> bool:
    """Whether `live` has everything in `wanted`. Keys that others have added do not count against it."""
    if isinstance(wanted, dict):
        return isinstance(live, dict) and all(contains(live.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(live, list) and len(live) == len(wanted) and all(map(contains, live, wanted))
    return bool(live == wanted)


class Quantity(str):
    """Reads as it was written and compares by value, so that `1000m` equals `1`."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quantity) and (
            str(self) == str(other) or parse_quantity(self) == parse_quantity(other)
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(parse_quantity(self))


def _is_filled_in(node: Manifest, parent: str, key: str) -> bool:
    value = node[key]
    match key:
        case "imagePullPolicy":
            tag = node.get("image", "").partition("@")[0].rpartition("/")[2].partition(":")[2]
            floating = tag == "latest" or (not tag and "@" not in node.get("image", ""))
            return bool(value == ("Always" if floating else "IfNotPresent"))
        case "restartPolicy":
            return parent == "spec" and value == "Always"
        case "targetPort":
            return value in (0, node.get("port"))
        case "clusterIP":
            return bool(value != "None")
        case "apiVersion" | "kind":
            return parent in ("fieldRef", "volumeClaimTemplates")
    return key in _NOT_INTENT or value in _DEFAULTS.get(key, ())


def is_alive(found: Manifest | None, uid: str) -> bool:
    """Whether this is the object with that uid, as opposed to a later one of its name, and is not being deleted."""
    return bool(found and not is_deleting(found) and found["metadata"]["uid"] == uid)


def owner_reference(owner: Manifest) -> Manifest:
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name_of(owner)}
    return reference | {"uid": owner["metadata"]["uid"], "controller": True}


def controller_uid(manifest: Manifest) -> str | None:
    references = dig(manifest, "metadata", "ownerReferences", default=[])
    return next((reference["uid"] for reference in references if reference.get("controller")), None)


def owned(manifest: Manifest, owner: Manifest, annotations: dict[str, str] | None = None) -> Manifest:
    metadata = manifest["metadata"] | {"ownerReferences": [owner_reference(owner)]}
    if annotations:
        metadata["annotations"] = metadata.get("annotations", {}) | annotations
    return manifest | {"metadata": metadata}
