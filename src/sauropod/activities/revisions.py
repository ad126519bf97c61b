"""Stores revisions as ControllerRevisions, and marks them applied or held."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from sauropod.activities.context import concurrently
from sauropod.activities.kube import Kube, KubeError
from sauropod.activities.objects import controller_uid, owned
from sauropod.model import marks
from sauropod.model.manifests import name_of
from sauropod.model.rendered import Manifest
from sauropod.model.revision import Revision, RevisionIndex

KIND = "ControllerRevision"
_CACHED = 160


@dataclass(frozen=True)
class Revisions:
    """The revisions of one cluster."""

    kube: Kube
    owner: Manifest
    _cache: ClassVar[OrderedDict[tuple[str, str], Revision]] = OrderedDict()

    async def index(self) -> RevisionIndex:
        selector = f"{marks.CLUSTER}={name_of(self.owner)},{marks.COMPONENT}"
        found = await self.kube.list(KIND, self.owner["metadata"]["namespace"], selector, metadata_only=True)
        return RevisionIndex(each for each in found if controller_uid(each) == self.owner["metadata"]["uid"])

    async def load(self, name: str) -> Revision:
        if revision := self._cache.get((self.owner["metadata"]["uid"], name)):
            return self._remember(revision)
        if (manifest := await self.kube.get(KIND, self.owner["metadata"]["namespace"], name)) is None:
            raise KubeError(f"revision {name}", 404, "it has been deleted")
        return self._remember(Revision.model_validate(manifest["data"]))

    async def store(self, revision: Revision, *, number: int = 0) -> Manifest:
        """Creates it, unless it exists. With a number, a new one is applied from the start."""
        manifest = owned(revision.manifest(), self.owner, {marks.APPLIED: str(number)} if number else None)
        try:
            created = await self.kube.create(manifest | {"revision": number})
        except KubeError as error:
            existing = await self.kube.get(KIND, manifest["metadata"]["namespace"], revision.name)
            if error.status != 409 or existing is None or controller_uid(existing) != self.owner["metadata"]["uid"]:
                raise
            return existing
        self._remember(revision)
        return created

    async def apply(self, revisions: Iterable[Revision]) -> None:
        """Records that these revisions' objects are written."""
        index = await self.index()
        number = index.next_number

        async def mark(revision: Revision) -> None:
            manifest = index.by_name.get(revision.name) or await self.store(revision, number=number)
            if index.number(manifest) != number:
                patch = {"metadata": {"annotations": {marks.APPLIED: str(number)}}, "revision": number}
                await self.kube.patch(manifest, patch)

        await concurrently(mark(each) for each in revisions if index.applied.get(each.component) != each.name)

    async def hold(self, index: RevisionIndex, names: Iterable[str], update: str | None) -> None:
        """Holds these revisions on behalf of an update; None releases them."""
        patch = {"metadata": {"labels": {marks.HELD_BY: update}}}
        changing = [name for name in names if name in index.by_name and index.held.get(name) != update]
        await concurrently(self.kube.patch(index.by_name[name], patch) for name in changing)

    async def prune(self, index: RevisionIndex, limit: int) -> None:
        """Keeps each component's latest `limit`, and whatever is applied or held."""
        by_component = defaultdict(list)
        for manifest in index.by_name.values():
            by_component[index.component(manifest)].append(manifest)
        needed = {*index.applied.values(), *index.held}
        for manifests in by_component.values():
            manifests.sort(key=lambda each: (index.number(each), each["metadata"]["creationTimestamp"]))
            await concurrently(self.kube.delete(each) for each in manifests[:-limit] if name_of(each) not in needed)

    def _remember(self, revision: Revision) -> Revision:
        key = (self.owner["metadata"]["uid"], revision.name)
        self._cache[key] = revision
        self._cache.move_to_end(key)
        if len(self._cache) > _CACHED:
            self._cache.popitem(last=False)
        return revision
