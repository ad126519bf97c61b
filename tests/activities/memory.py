"""A Kubernetes client that keeps objects in memory, for tests of logic that need no API server."""

import itertools
import re
from copy import deepcopy

from sauropod.clients.kube import KubeError
from sauropod.model.manifests import identity, label


class MemoryKube:
    def __init__(self, *objects):
        self.objects, self.forbidden, self.unreadable = {}, set(), set()
        self._versions = itertools.count(1)
        for each in objects:
            self._put(each)

    def guarded(self, _):
        return self

    async def create(self, manifest):
        return self._put(manifest)

    async def get(self, kind, namespace, name, metadata_only=False):
        return None if name in self.unreadable else deepcopy(self.objects.get(f"{kind}/{name}"))

    async def list(self, kind, namespace, selector="", metadata_only=False):
        if kind in self.forbidden:
            raise KubeError(f"list {kind}", 403, "forbidden")
        return [deepcopy(each) for each in self.objects.values() if each["kind"] == kind and _matches(each, selector)]

    async def replace(self, manifest, subresource=""):
        if (live := self.objects.get(identity(manifest))) is None:
            raise KubeError("replace", 404, "not found")
        if manifest["metadata"].get("resourceVersion") not in (None, live["metadata"]["resourceVersion"]):
            raise KubeError("replace", 409, "conflict")
        return self._put(manifest)

    async def patch(self, live, patch, strict=True):
        stored = self.objects[identity(live)]
        return self._put(stored | {key: stored[key] | part for key, part in patch.items()})

    async def delete(self, manifest):
        self.objects.pop(identity(manifest), None)

    def _put(self, manifest):
        assigned = {"generation": 1, "creationTimestamp": "2020-01-01T00:00:00Z", "uid": identity(manifest)}
        metadata = assigned | manifest["metadata"] | {"resourceVersion": str(next(self._versions))}
        self.objects[identity(manifest)] = deepcopy(manifest) | {"metadata": metadata}
        return deepcopy(self.objects[identity(manifest)])


def _matches(manifest, selector):
    return all(
        (label(manifest, key) == value if value else label(manifest, key) is not None) != bool(negated)
        for negated, key, value in re.findall(r"(!?)([^,=]+)=?([^,]*)", selector)
    )
