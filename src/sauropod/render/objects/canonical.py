"""Manifests in the form in which the API server stores them, so that a rendered object is a subset of the live one."""

import re
from decimal import ROUND_UP, Decimal
from typing import Any

from sauropod.model.quantity import parse_quantity
from sauropod.model.rendered import Manifest

Quantity = str | int | float

_TEXT_MAPS = {"labels", "annotations", "matchLabels", "nodeSelector", "volumeAttributes", "data", "stringData"}
_QUANTITY_MAPS = {"limits", "requests"}
_QUANTITIES = {"sizeLimit", "divisor"}
_DROPPED_WHEN_EMPTY = _TEXT_MAPS | _QUANTITY_MAPS | {"resources", "metadata"}

# Kubernetes drops a false, zero or empty scalar, except in these fields, where it differs from an absent one.
_ZERO_MATTERS = {
    *("privileged", "allowPrivilegeEscalation", "readOnlyRootFilesystem", "runAsNonRoot", "runAsUser", "runAsGroup"),
    *("replicas", "backoffLimit", "enableServiceLinks", "automountServiceAccountToken", "setHostnameAsFQDN"),
    *("terminationGracePeriodSeconds", "tolerationSeconds", "seconds", "hostProcess"),
    *("optional", "mode", "defaultMode", "lun", "storageClassName", "volumeAttributesClassName", "apiGroup"),
    *("csi.fsType", "grpc.service", "options.value", "httpHeaders.value"),
}

# What the API server fills into the parts of a pod that users write.
_DEFAULTS: dict[str, Manifest] = {
    "resourceFieldRef": {"divisor": "0"},
    "iscsi": {"iscsiInterface": "default"},
    "httpGet": {"path": "/"},
    "grpc": {"service": ""},
}

_DECIMAL_SUFFIXES = dict(zip(range(-9, 19, 3), ["n", "u", "m", "", *"kMGTPE"], strict=True))


def canonical(manifest: Manifest, parent: str = "") -> Manifest:
    """A copy that shares nothing with the original, without the empty values that Kubernetes would drop."""
    result: Manifest = {}
    for key, given in manifest.items():
        value = _canonical_value(key, given)
        if value or _kept_though_empty(parent, key, value):
            result[key] = value
    for key, value in _DEFAULTS.get(parent, {}).items():
        result.setdefault(key, value)
    if parent in ("containers", "initContainers") and _is_floating(result.get("image", "")):
        result.setdefault("imagePullPolicy", "Always")
    if parent == "volumes" and result.keys() == {"name"}:
        result["emptyDir"] = {}
    return result


def _canonical_value(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [canonical(item, key) if isinstance(item, dict) else item for item in value]
    if not isinstance(value, dict):
        return canonical_quantity(value) if key in _QUANTITIES and value is not None else value
    if key in _QUANTITY_MAPS:
        return {name: canonical_quantity(amount, finest=-3) for name, amount in value.items()}
    return dict(value) if key in _TEXT_MAPS else canonical(value, key)


def _kept_though_empty(parent: str, key: str, value: Any) -> bool:
    if value is None or isinstance(value, list):
        return False
    if isinstance(value, dict):
        return key not in _DROPPED_WHEN_EMPTY
    return key in _ZERO_MATTERS or f"{parent}.{key}" in _ZERO_MATTERS


def _is_floating(image: str) -> bool:
    """Whether Kubernetes takes the image to be `latest`."""
    name, _, digest = image.partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    return tag == "latest" or bool(name and not tag and not digest)


def canonical_quantity(quantity: Quantity, finest: int = -9) -> str:
    """The spelling that Kubernetes gives back: `1500m` for 1.5, `1536Mi` for `1.5Gi`. Rounds up to 10**finest."""
    return _spell(parse_quantity(quantity), str(quantity), finest)


def add_quantities(first: Quantity, second: Quantity) -> str:
    """The sum, in the notation of the first that is not zero."""
    amount = parse_quantity(first)
    return _spell(amount + parse_quantity(second), str(first if amount else second), -9)


def _spell(amount: Decimal, like: str, finest: int) -> str:
    digits, exponent = int(amount.scaleb(-finest).to_integral_value(ROUND_UP)), finest
    if digits == 0:
        return "0"
    whole, fraction = divmod(digits, 10**-finest)
    if like.endswith("i") and abs(whole) >= 1024 and not fraction:
        power = max(power for power in range(7) if whole % 1024**power == 0)
        return f"{whole // 1024**power}{['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'][power]}"
    while digits % 1000 == 0 and exponent < max(_DECIMAL_SUFFIXES):
        digits, exponent = digits // 1000, exponent + 3
    if re.search(r"[eE][+-]?\d", like):
        return f"{digits}e{exponent}" if exponent else str(digits)
    return f"{digits}{_DECIMAL_SUFFIXES[exponent]}"
