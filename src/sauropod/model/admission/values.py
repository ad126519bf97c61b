"""The values that the API server accepts in single fields of a pod or claim, whatever its version and settings."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any

from sauropod.model.admission.hints import suggestion
from sauropod.model.admission.names import DNS_LABEL, SUBDOMAIN, is_image, is_label_key, is_label_value
from sauropod.model.quantity import parse_quantity

Rule = Callable[[Any], str | None]
"""Says what is wrong with a value, if anything is."""

MAX_PORT = 65535


def _that(holds: Callable[[Any], object], message: str) -> Rule:
    return lambda value: None if holds(value) else message


def _one_of(words: str) -> Rule:
    known = words.split()
    return lambda value: None if value in known else f"unknown value {value!r}{suggestion(value, known)}"


def _between(low: int, high: int) -> Rule:
    return _that(lambda value: low <= value <= high, f"must be between {low} and {high}")


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _is_port(port: int | str) -> bool:
    if isinstance(port, int):
        return 1 <= port <= MAX_PORT
    return bool(re.fullmatch(r"(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*", port))


def _stays_inside(path: str) -> bool:
    return ".." not in path.split("/")


_POD_FIELDS = r"metadata\.(name|namespace|uid|(labels|annotations)(\['.+'\])?)"
_POD_FIELDS += r"|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?"
_DIVISORS = {0, *(parse_quantity(f"1{unit}") for unit in ("m", "", *"kMGTPE", *(f"{each}i" for each in "KMGTPE")))}
_NAME = "must be a name of lower-case letters, digits and '-'"

object_name = _that(SUBDOMAIN.fullmatch, f"{_NAME} or '.', with a letter or digit at each end")
label_key = _that(is_label_key, "must be a label's key, such as kubernetes.io/hostname")

_RULES: dict[str, Rule] = {
    "Container.name PodAffinityTerm.namespaces": _that(DNS_LABEL.fullmatch, _NAME),
    "ConfigMapEnvSource.name SecretEnvSource.name ConfigMapKeySelector.name SecretKeySelector.name"
    " PersistentVolumeClaimSpec.storageClassName PersistentVolumeClaimSpec.volumeAttributesClassName": object_name,
    "Toleration.key NodeSelectorRequirement.key LabelSelectorRequirement.key PodAffinityTerm.topologyKey"
    " PodAffinityTerm.matchLabelKeys PodAffinityTerm.mismatchLabelKeys": label_key,
    "Toleration.value LabelSelectorRequirement.values": _that(is_label_value, "must be a label's value"),
    "Toleration.operator": _one_of("Equal Exists Lt Gt"),
    "Toleration.effect": _one_of("NoSchedule PreferNoSchedule NoExecute"),
    "NodeSelectorRequirement.operator": _one_of("In NotIn Exists DoesNotExist Gt Lt"),
    "LabelSelectorRequirement.operator": _one_of("In NotIn Exists DoesNotExist"),
    "PreferredSchedulingTerm.weight WeightedPodAffinityTerm.weight": _between(1, 100),
    "Container.image": _that(is_image, "must hold no white space or non-ASCII character"),
    "Container.imagePullPolicy ImageVolumeSource.pullPolicy": _one_of("Always IfNotPresent Never"),
    "Container.terminationMessagePolicy": _one_of("File FallbackToLogsOnError"),
    "Container.restartPolicy": _one_of("Always OnFailure Never"),
    "ContainerResizePolicy.resourceName": _one_of("cpu memory"),
    "ContainerResizePolicy.restartPolicy": _one_of("NotRequired RestartContainer"),
    "ContainerPort.containerPort ContainerPort.hostPort ContainerPort.name HTTPGetAction.port TCPSocketAction.port"
    " GRPCAction.port": _that(
        _is_port,
        f"must be a port from 1 to {MAX_PORT}, or a port's name of up to 15 lower-case letters, digits and '-'",
    ),
    "ContainerPort.protocol": _one_of("TCP UDP SCTP"),
    "HTTPGetAction.scheme": _one_of("HTTP HTTPS"),
    "HTTPHeader.name": _that(re.compile("[-A-Za-z0-9]+").fullmatch, "must be letters, digits and '-'"),
    "Probe.initialDelaySeconds Probe.timeoutSeconds Probe.periodSeconds Probe.successThreshold Probe.failureThreshold"
    " Probe.terminationGracePeriodSeconds SleepAction.seconds SecurityContext.runAsUser"
    " SecurityContext.runAsGroup": _between(0, 2**31 - 1),
    "EnvVar.name EnvFromSource.prefix": _that(re.compile("[ -<>-~]+").fullmatch, "must be printable ASCII without '='"),
    "ConfigMapKeySelector.key SecretKeySelector.key": _that(
        re.compile(r"[-._A-Za-z0-9]{1,253}").fullmatch, "must be letters, digits, '-', '_' and '.'"
    ),
    "ObjectFieldSelector.apiVersion": _one_of("v1"),
    "ObjectFieldSelector.fieldPath": _that(
        re.compile(_POD_FIELDS).fullmatch, "must be a field that a pod may read, such as metadata.name or status.podIP"
    ),
    "ResourceFieldSelector.resource": _that(
        re.compile(r"(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.+)").fullmatch,
        "must be a request or limit, such as limits.memory",
    ),
    "ResourceFieldSelector.divisor": _that(
        lambda divisor: parse_quantity(divisor) in _DIVISORS, "must be one unit, such as 1m, 1, 1k or 1Mi"
    ),
    "SecurityContext.procMount": _one_of("Default Unmasked"),
    "SeccompProfile.type AppArmorProfile.type": _one_of("RuntimeDefault Localhost Unconfined"),
    "VolumeMount.mountPropagation": _one_of("None HostToContainer Bidirectional"),
    "VolumeMount.recursiveReadOnly": _one_of("Disabled IfPossible Enabled"),
    "VolumeMount.subPath VolumeMount.subPathExpr KeyToPath.path DownwardAPIVolumeFile.path": _that(
        lambda path: _stays_inside(path) and not path.startswith("/"), "must be a relative path without '..'"
    ),
    "HostPathVolumeSource.path VolumeDevice.devicePath": _that(_stays_inside, "must be a path without '..'"),
    "HostPathVolumeSource.type": _one_of("DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice"),
    "CSIVolumeSource.driver": _that(
        lambda name: len(name) <= 63 and SUBDOMAIN.fullmatch(name.lower()), "must be a DNS name of up to 63 characters"
    ),
    "NFSVolumeSource.path": _that(lambda path: path.startswith("/"), "must be an absolute path"),
    "KeyToPath.mode DownwardAPIVolumeFile.mode ConfigMapVolumeSource.defaultMode SecretVolumeSource.defaultMode"
    " DownwardAPIVolumeSource.defaultMode": _that(
        lambda mode: 0 <= mode <= 0o777, "must be a file mode up to 0777; write it in octal, with the leading 0"
    ),
    "EmptyDirVolumeSource.sizeLimit": _that(lambda size: not str(size).startswith("-"), "must not be negative"),
    "ISCSIVolumeSource.lun FCVolumeSource.lun": _between(0, 255),
    "PersistentVolumeClaimSpec.accessModes": _one_of("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod"),
    "PersistentVolumeClaimSpec.volumeMode": _one_of("Filesystem Block"),
    "PodDNSConfig.nameservers": _that(_is_address, "must be an IP address"),
    "PodDNSConfig.searches": _that(
        lambda name: name == "." or SUBDOMAIN.fullmatch(name.removesuffix(".").replace("_", "x")),
        "must be a DNS name in lower case",
    ),
}

VALUE_RULES = {field: rule for fields, rule in _RULES.items() for field in fields.split()}
"""By type and field. The rule for a list applies to each of its items."""
