"""A Kubernetes client that keeps objects in memory, for code that only reads and creates."""

import re
from copy import deepcopy

from sauropod.clients.kube import KubeError
from sauropod.model.manifests import identity, label


class MemoryKube:
    def __init__(self, *objects):
        self.objects, self.forbidden, self.unreadable = {}, set(), set()
        for each in objects:
            self._put(each)

    async def create(self, manifest):
        return self._put(manifest)

    async def get(self, kind, namespace, name, metadata_only=False):
        return None if name in self.unreadable else deepcopy(self.objects.get(f"{kind}/{name}"))

    async def list(self, kind, namespace, selector="", metadata_only=False):
        if kind in self.forbidden:
            raise KubeError(f"list {kind}", 403, "forbidden")
        return [deepcopy(each) for each in self.objects.values() if each["kind"] == kind and _matches(each, selector)]

    def _put(self, manifest):
        assigned = {"generation": 1, "creationTimestamp": "2020-01-01T00:00:00Z"}
        stored = self.objects[identity(manifest)] = manifest | {"metadata": assigned | manifest["metadata"]}
        return stored


def _matches(manifest, selector):
    return all(
        (label(manifest, key) == value if value else label(manifest, key) is not None) != bool(negated)
        for negated, key, value in re.findall(r"(!?)([^,=]+)=?([^,]*)", selector)
    )
