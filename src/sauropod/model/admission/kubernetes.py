"""Refuses, in the parts of a spec that are Kubernetes' own types, what no API server would accept.

What depends on a server's version, feature gates or policies is left to the server.
"""

from collections.abc import Callable, Iterator
from typing import Any

from sauropod.model.admission.names import check_annotations, check_labels, is_label_key
from sauropod.model.admission.parsing import repeats
from sauropod.model.admission.shapes import SHAPES
from sauropod.model.admission.values import VALUE_RULES
from sauropod.model.manifests import dig
from sauropod.model.problems import Problem
from sauropod.model.quantity import parse_quantity
from sauropod.model.spec import KubernetesObject

_Found = Iterator[Problem]

_ALSO_REQUIRED = {
    "ConfigMapVolumeSource": ("name",),
    "SecretVolumeSource": ("secretName",),
    "ImageVolumeSource": ("reference",),
    "EphemeralVolumeSource": ("volumeClaimTemplate",),
    "PersistentVolumeClaimSpec": ("accessModes",),
    "ExecAction": ("command",),
    "Container": ("image",),
    **dict.fromkeys(
        ("ConfigMapEnvSource", "SecretEnvSource", "ConfigMapKeySelector", "SecretKeySelector", "PodDNSConfigOption"),
        ("name",),
    ),
}
_MAY_BE_EMPTY = {"HTTPHeader.value", "ISCSIVolumeSource.lun", "SleepAction.seconds"}
_EXACTLY_ONE = {
    "Probe": ("exec", "grpc", "httpGet", "tcpSocket"),
    "LifecycleHandler": ("exec", "httpGet", "sleep", "tcpSocket"),
    "EnvFromSource": ("configMapRef", "secretRef"),
    "EnvVarSource": tuple(SHAPES["EnvVarSource"]),
    "DownwardAPIVolumeFile": ("fieldRef", "resourceFieldRef"),
    "FCVolumeSource": ("targetWWNs", "wwids"),
}
_AT_MOST_ONE = {
    "EnvVar": ("value", "valueFrom"),
    "VolumeMount": ("subPath", "subPathExpr"),
    "Volume": tuple(key for key in SHAPES["Volume"] if key != "name"),
}


def check_embedded(value: Any, shape: str, path: str) -> _Found:
    """Checks a value that `conform` has accepted. As in Go, an empty text or list, or a zero, is absent."""
    if shape.startswith("["):
        for at, item in enumerate(value):
            yield from check_embedded(item, shape[1:-1], f"{path}[{at}]")
    elif shape in SHAPES:
        given = {key: item for key, item in value.items() if item or item == {}}
        yield from _presence(given, shape, path)
        for key, item in given.items():
            yield from _field(item, f"{shape}.{key}", f"{path}.{key}")
            yield from check_embedded(item, SHAPES[shape][key].shape, f"{path}.{key}")
        if shape in _RELATIONS:
            yield from _RELATIONS[shape](value, path)


def _presence(given: KubernetesObject, shape: str, path: str) -> _Found:
    required = [key for key, member in SHAPES[shape].items() if member.required]
    for key in (*required, *_ALSO_REQUIRED.get(shape, ())):
        if key not in given and f"{shape}.{key}" not in _MAY_BE_EMPTY:
            yield Problem(f"{path}.{key}", "is required")
    if (choices := _EXACTLY_ONE.get(shape)) and sum(key in given for key in choices) != 1:
        yield Problem(path, f"needs exactly one of {', '.join(choices)}")
    if len(chosen := [key for key in _AT_MOST_ONE.get(shape, ()) if key in given]) > 1:
        yield Problem(f"{path}.{chosen[1]}", f"cannot be given together with {chosen[0]}")


def _field(value: Any, field: str, path: str) -> _Found:
    if rule := VALUE_RULES.get(field):
        items = {f"{path}[{at}]": item for at, item in enumerate(value)} if isinstance(value, list) else {path: value}
        yield from (Problem(where, message) for where, item in items.items() if (message := rule(item)))
    elif field.endswith((".labels", ".matchLabels")):
        yield from check_labels(path, value)
    elif field.endswith(".annotations"):
        yield from check_annotations(path, value)


def _resources(resources: KubernetesObject, path: str) -> _Found:
    requests, limits = (resources.get(bound, {}) for bound in ("requests", "limits"))
    for bound, amounts in (("requests", requests), ("limits", limits)):
        for name, amount in amounts.items():
            if message := _resource_fault(name, amount):
                yield Problem(f"{path}.{bound}.{name}", message)
    for name, request in requests.items():
        limit, where = limits.get(name), f"{path}.requests.{name}"
        if _is_exclusive(name) and (limit is None or parse_quantity(request) != parse_quantity(limit)):
            yield Problem(where, f"needs an equal limits.{name}, since this resource cannot be overcommitted")
        elif limit is not None and parse_quantity(request) > parse_quantity(limit):
            yield Problem(where, f"{request} is above the limit of {limit}; lower it, or raise limits.{name}")
    names = requests.keys() | limits.keys()
    if any(name.startswith("hugepages-") for name in names) and not names & {"cpu", "memory"}:
        yield Problem(path, "needs cpu or memory beside huge pages")
    if resources.get("claims"):
        yield Problem(f"{path}.claims", "cannot be used, since these pods have no resourceClaims")


def _is_exclusive(name: str) -> bool:
    return name.startswith("hugepages-") or ("/" in name and "kubernetes.io/" not in name)


def _resource_fault(name: str, written: str | int) -> str | None:
    amount = parse_quantity(written)
    if amount < 0:
        return "must not be negative"
    if name.startswith("hugepages-"):
        try:
            pages = amount / parse_quantity(name.removeprefix("hugepages-"))
        except (ValueError, ArithmeticError):
            return "names no size of page, as hugepages-2Mi does"
        return None if pages == int(pages) else "must be a whole number of pages"
    if name not in ("cpu", "memory", "ephemeral-storage") and not ("/" in name and is_label_key(name)):
        return "is no resource; use cpu, memory, ephemeral-storage, hugepages-SIZE or a name such as nvidia.com/gpu"
    return "must be a whole number" if _is_exclusive(name) and amount != int(amount) else None


def _toleration(toleration: KubernetesObject, path: str) -> _Found:
    exists = toleration.get("operator") == "Exists"
    if not exists and not toleration.get("key"):
        yield Problem(f"{path}.key", "is required unless operator is Exists")
    if exists and toleration.get("value"):
        yield Problem(f"{path}.value", "must be empty when operator is Exists")
    if "tolerationSeconds" in toleration and toleration.get("effect") != "NoExecute":
        yield Problem(f"{path}.tolerationSeconds", "needs the effect NoExecute")


def _requirement(requirement: KubernetesObject, path: str) -> _Found:
    operator, count = requirement.get("operator"), len(requirement.get("values", ()))
    if operator in ("In", "NotIn") and not count:
        yield Problem(f"{path}.values", f"is required with the operator {operator}")
    if operator in ("Exists", "DoesNotExist") and count:
        yield Problem(f"{path}.values", f"must be empty with the operator {operator}")
    if operator in ("Gt", "Lt") and count != 1:
        yield Problem(f"{path}.values", f"must hold exactly one value with the operator {operator}")


def _node_term(term: KubernetesObject, path: str) -> _Found:
    for at, field in enumerate(term.get("matchFields", ())):
        is_by_name = field.get("key") == "metadata.name" and field.get("operator") in ("In", "NotIn")
        if not is_by_name or len(field.get("values", ())) != 1:
            yield Problem(f"{path}.matchFields[{at}]", "can only match metadata.name, with In or NotIn and one value")


def _pod_term(term: KubernetesObject, path: str) -> _Found:
    for key in ("matchLabelKeys", "mismatchLabelKeys"):
        if term.get(key) and "labelSelector" not in term:
            yield Problem(f"{path}.{key}", "needs labelSelector")


def _claim(claim: KubernetesObject, path: str) -> _Found:
    modes, size = set(claim.get("accessModes", ())), dig(claim, "resources", "requests", "storage")
    if "ReadWriteOncePod" in modes and len(modes) > 1:
        yield Problem(f"{path}.accessModes", "cannot hold ReadWriteOncePod beside another mode")
    if size is None or parse_quantity(size) <= 0:
        yield Problem(f"{path}.resources.requests.storage", "is required" if size is None else "must be above zero")
    source = claim.get("dataSourceRef")
    if source and not source.get("apiGroup") and source.get("kind") != "PersistentVolumeClaim":
        yield Problem(f"{path}.dataSourceRef.apiGroup", "is required unless kind is PersistentVolumeClaim")


def _dns(config: KubernetesObject, path: str) -> _Found:
    for key, most in (("nameservers", 3), ("searches", 32)):
        if len(config.get(key, ())) > most:
            yield Problem(f"{path}.{key}", f"may have at most {most} items")


def _mount(mount: KubernetesObject, path: str) -> _Found:
    propagates = (mount.get("mountPropagation") or "None") != "None"
    if mount.get("recursiveReadOnly") in ("IfPossible", "Enabled") and (propagates or not mount.get("readOnly")):
        yield Problem(f"{path}.recursiveReadOnly", "needs readOnly, and no mountPropagation")


def _profile(profile: KubernetesObject, path: str) -> _Found:
    if (profile.get("type") == "Localhost") != bool(profile.get("localhostProfile")):
        yield Problem(f"{path}.localhostProfile", "must be given with the type Localhost, and with no other")


def _variable(variable: KubernetesObject, path: str) -> _Found:
    if dig(variable, "valueFrom", "fieldRef", "fieldPath") in ("metadata.labels", "metadata.annotations"):
        yield Problem(f"{path}.valueFrom.fieldRef.fieldPath", "must name one key, as metadata.labels['app'] does")


def _container(container: KubernetesObject, path: str) -> _Found:
    for field, key in (("ports", "name"), ("volumeMounts", "mountPath"), ("volumeDevices", "devicePath")):
        items = enumerate(container.get(field, ()))
        yield from repeats((f"{path}.{field}[{at}].{key}", item[key]) for at, item in items if item.get(key))
    for probe in ("livenessProbe", "startupProbe"):
        if dig(container, probe, "successThreshold", default=0) > 1:
            yield Problem(f"{path}.{probe}.successThreshold", "must be 1")
    if "terminationGracePeriodSeconds" in container.get("readinessProbe", {}):
        yield Problem(f"{path}.readinessProbe.terminationGracePeriodSeconds", "cannot be set on a readiness probe")


def check_init_container(container: KubernetesObject, path: str) -> _Found:
    if container.get("restartPolicy") != "Always":
        for key in ("lifecycle", "livenessProbe", "readinessProbe", "startupProbe"):
            if key in container:
                yield Problem(f"{path}.{key}", "needs restartPolicy: Always in an init container")


_RELATIONS: dict[str, Callable[[KubernetesObject, str], _Found]] = {
    "ResourceRequirements": _resources,
    "Toleration": _toleration,
    "NodeSelectorRequirement": _requirement,
    "LabelSelectorRequirement": _requirement,
    "NodeSelectorTerm": _node_term,
    "PodAffinityTerm": _pod_term,
    "PersistentVolumeClaimSpec": _claim,
    "PodDNSConfig": _dns,
    "VolumeMount": _mount,
    "SeccompProfile": _profile,
    "AppArmorProfile": _profile,
    "EnvVar": _variable,
    "Container": _container,
}
"""By type, the rules that relate its fields to each other."""
