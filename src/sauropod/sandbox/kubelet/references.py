"""The ConfigMaps, Secrets and claims without which a pod cannot start."""

from collections.abc import Iterator
from dataclasses import dataclass

from sauropod.sandbox.kube import Object

# A field of a volume, projection or environment entry: the kind that it refers to, and where it keeps the name.
_FIELDS = {
    "configMap": ("configmap", "name"),
    "configMapRef": ("configmap", "name"),
    "configMapKeyRef": ("configmap", "name"),
    "secret": ("secret", "secretName"),
    "secretRef": ("secret", "name"),
    "secretKeyRef": ("secret", "name"),
    "persistentVolumeClaim": ("persistentvolumeclaim", "claimName"),
}
KINDS = sorted({kind for kind, _ in _FIELDS.values()})


@dataclass(frozen=True)
class Reference:
    kind: str
    name: str
    keys: frozenset[str]
    volume: str | None
    """The volume that needs it; None for an environment variable."""

    def problem(self, present_keys: frozenset[str] | None) -> str | None:
        if present_keys is None:
            return f'{self.kind} "{self.name}" not found'
        if missing := self.keys - present_keys:
            return f"couldn't find key {min(missing)} in {self.kind} {self.name}"
        return None


def keys_of(obj: Object) -> frozenset[str]:
    return frozenset((*obj.get("data", ()), *obj.get("binaryData", ())))


def required_by(spec: Object) -> Iterator[Reference]:
    for volume in spec.get("volumes", []):
        for source in (volume, *volume.get("projected", {}).get("sources", [])):
            yield from _references(source, volume["name"])
    for container in (*spec.get("initContainers", []), *spec["containers"]):
        for source in (*container.get("envFrom", []), *(env.get("valueFrom", {}) for env in container.get("env", []))):
            yield from _references(source, None)


def _references(source: Object, volume: str | None) -> Iterator[Reference]:
    for field in source.keys() & _FIELDS.keys():
        (kind, name_field), target = _FIELDS[field], source[field]
        if not target.get("optional"):
            keys = frozenset(item["key"] for item in (target, *target.get("items", [])) if "key" in item)
            yield Reference(kind, target.get(name_field) or target.get("name", ""), keys, volume)
