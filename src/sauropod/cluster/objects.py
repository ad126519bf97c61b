"""Writes a component's objects. Each write carries the version that was read, so a stale writer loses."""

import asyncio
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sauropod.clients.kube import Kube, KubeError
from sauropod.cluster.graph_runner import advance
from sauropod.model import marks
from sauropod.model.blocker import Blocker, worst
from sauropod.model.drift import acceptance, template_matches
from sauropod.model.graph import Change, Graph
from sauropod.model.manifests import (
    WORKLOADS,
    contains,
    controller_uid,
    dig,
    identity,
    intent,
    is_alive,
    is_deleting,
    name_of,
    owned,
    owner_reference,
    selector_of,
)
from sauropod.model.merging import OWN_SPEC_FIELDS, merged, own_fields
from sauropod.model.rendered import TOKEN_PLACEHOLDER, Manifest
from sauropod.model.revision import Revision

_CONFLICT_RETRIES = 8
_ORPHANING_SECONDS = 10
_RESTARTING_FIELDS = ("template", "updateStrategy")
"""The fields of a workload whose change can replace its pods."""


def is_intact(wanted: Manifest, live: Manifest | None) -> bool:
    """Whether an object needs no repair. A workload's template and replica count are judged elsewhere."""
    if live is None or is_deleting(live):
        return False
    parts = ("metadata",) if wanted["kind"] in WORKLOADS else ("metadata", "spec", "data")
    return contains(*(intent({part: manifest.get(part) for part in parts}) for manifest in (live, own_fields(wanted))))


@dataclass(frozen=True)
class Writer:
    kube: Kube
    owner: Manifest

    async def read(self, manifest: Manifest, *, metadata_only: bool = False) -> Manifest | None:
        namespace = manifest["metadata"]["namespace"]
        return await self.kube.get(manifest["kind"], namespace, name_of(manifest), metadata_only=metadata_only)

    async def write_revision(
        self,
        revision: Revision,
        replaced: Sequence[Revision],
        replicas: int,
        *,
        on_delete: bool = False,
        keep_pods: bool = False,
    ) -> Blocker | None:
        """Makes the component's objects those of `revision`, and deletes those that only `replaced` have.

        With `keep_pods` the live pod template stays as it is, so no pod is replaced.
        """
        new = {identity(manifest): manifest for manifest in revision.objects}
        former = [manifest for old in replaced for manifest in old.objects]

        async def perform(change: Change[str, Manifest]) -> Blocker | None:
            manifest = change.action
            if change.name not in new:
                return await self.delete(manifest)
            earlier = [old for old in former if identity(old) == change.name]
            if manifest["kind"] in WORKLOADS:
                manifest = _scaled(manifest, replicas, on_delete)
            elif all(old == change.action for old in earlier) and is_intact(manifest, await self.read(manifest)):
                return None
            return await self.upsert(manifest, earlier, _RESTARTING_FIELDS if keep_pods else ())

        # Pods mount the ConfigMaps and take their host names from a Service, so those come first and go last.
        changes = [
            Change(name, m, groups=("workload",), after=("support",))
            if m["kind"] in WORKLOADS
            else Change(name, m, groups=("support",))
            for name, m in new.items()
        ]
        gone = {identity(manifest): manifest for manifest in former if identity(manifest) not in new}
        changes += [Change(name, manifest, after=("workload",)) for name, manifest in gone.items()]
        blocker = worst((await advance(Graph(changes), perform)).waiting.values())
        return blocker and blocker.model_copy(update={"component": revision.component})

    async def repair(self, manifest: Manifest, replicas: int) -> Blocker | None:
        """Restores one object. The spec of a workload that exists is left alone, so nothing restarts."""
        if manifest["kind"] not in WORKLOADS:
            return await self.upsert(manifest)
        return await self.upsert(_scaled(manifest, replicas), keep=OWN_SPEC_FIELDS)

    async def upsert(
        self, wanted: Manifest, earlier: Sequence[Manifest] = (), keep: Collection[str] = ()
    ) -> Blocker | None:
        """Writes our fields, drops those that only `earlier` versions had, and leaves what others have set.

        An object that exists keeps the fields of its spec that `keep` names.
        """
        for attempt in range(_CONFLICT_RETRIES):
            try:
                return await self._upsert(wanted, earlier, keep)
            except KubeError as error:
                if error.status not in (404, 409) or attempt == _CONFLICT_RETRIES - 1:
                    raise
        return None

    async def _upsert(self, wanted: Manifest, earlier: Sequence[Manifest], keep: Collection[str]) -> Blocker | None:
        live = await self.read(wanted)
        keeps_template = "template" in keep and live is not None
        if live is None:
            written = await self.kube.create(owned(await self._fitted_to_orphans(wanted, earlier), self.owner))
        elif is_deleting(live):
            return Blocker(reason="Terminating", message=f"the old {identity(live)} is still being deleted")
        elif controller_uid(live) not in (None, self.owner["metadata"]["uid"]):
            return Blocker(reason="NameTaken", message=f"{identity(live)} belongs to another resource", failing=True)
        elif controller_uid(live) is None and not await self._owner_exists():
            # Under an owner that is gone, the garbage collector would delete what `--cascade=orphan` has just kept.
            return Blocker(reason="Orphaned", message=f"{identity(live)} is left alone, since its resource was deleted")
        else:
            body = self._edited(live, wanted, earlier, keep)
            if _claim_templates(body) == _claim_templates(live):
                written = await self.kube.replace(_with_spec_of(live, body, "volumeClaimTemplates"))
            else:
                written = await self._recreate(live, body)
        if wanted["kind"] in WORKLOADS and not keeps_template and not template_matches(wanted, written):
            accepted = {"metadata": {"annotations": {marks.ACCEPTED: acceptance(wanted, written)}}}
            await self.kube.patch(written, accepted, strict=False)
        if not is_intact(wanted, written):
            message = f"the API server, or a webhook, does not store {identity(wanted)} as it is written"
            return Blocker(reason="Rewritten", message=message, failing=True)
        return None

    async def _owner_exists(self) -> bool:
        return is_alive(await self.read(self.owner, metadata_only=True), self.owner["metadata"]["uid"])

    def _edited(self, live: Manifest, wanted: Manifest, earlier: Sequence[Manifest], keep: Collection[str]) -> Manifest:
        body = merged(live, wanted, earlier)
        if controller_uid(live) is None:
            others = live["metadata"].get("ownerReferences", [])
            body["metadata"]["ownerReferences"] = [*others, owner_reference(self.owner)]
        # A strategy is written whole: someone's partition would keep a plan from reaching every pod.
        return _with_spec_of(live, _with_spec_of(wanted, body, "updateStrategy"), *keep)

    async def _recreate(self, live: Manifest, body: Manifest) -> Manifest:
        """Replaces a StatefulSet, whose claim templates are immutable. The new one adopts its pods and claims."""
        await self.kube.delete(live, "Orphan")
        for _ in range(_ORPHANING_SECONDS * 10):
            if await self.read(live) is None:
                break
            await asyncio.sleep(0.1)
        kept = ("name", "namespace", "labels", "annotations", "ownerReferences")
        return await self.kube.create(body | {"metadata": {key: body["metadata"].get(key) for key in kept}})

    async def _fitted_to_orphans(self, wanted: Manifest, earlier: Sequence[Manifest]) -> Manifest:
        """Adds what others had put in the template of the pods that a deleted StatefulSet left, lest they restart."""
        if wanted["kind"] != "StatefulSet":
            return wanted
        found = await self.kube.list("ControllerRevision", wanted["metadata"]["namespace"], selector_of(wanted))
        if not (
            orphaned := [
                each for each in found if controller_uid(each) is None and dig(each, "data", "spec", "template")
            ]
        ):
            return wanted
        template = max(orphaned, key=lambda each: each["revision"])["data"]["spec"]["template"]
        template.pop("$patch", None)
        return merged(wanted | {"spec": {"template": template}}, wanted, earlier)

    async def delete(self, manifest: Manifest) -> Blocker | None:
        live = await self.read(manifest)
        if live and controller_uid(live) == self.owner["metadata"]["uid"]:
            await self.kube.delete(live)
        return None

    async def scale(self, workload: Manifest, replicas: int, **annotations: str | None) -> None:
        """A workload that is gone has no pods to stop, and is made anew by whoever needs it."""
        for attempt in range(_CONFLICT_RETRIES):
            live = await self.read(workload)
            if live is None or (live["spec"]["replicas"] == replicas and not annotations):
                return
            try:
                await self.kube.patch(live, {"metadata": {"annotations": annotations}, "spec": {"replicas": replicas}})
                return
            except KubeError as error:
                if error.status not in (404, 409) or attempt == _CONFLICT_RETRIES - 1:
                    raise

    async def create_secret(self, manifest: Manifest) -> None:
        """A Secret is only ever created: its token is registered in the cluster."""
        token = secrets.token_hex(16)
        values = {key: text.replace(TOKEN_PLACEHOLDER, token) for key, text in manifest["stringData"].items()}
        if live := await self.read(manifest):
            await self.kube.patch(live, {"metadata": {"labels": manifest["metadata"]["labels"]}})
        else:
            await self.kube.create(owned(manifest, self.owner) | {"stringData": values})


def _claim_templates(workload: Manifest) -> Any:
    return intent(dig(workload, "spec", "volumeClaimTemplates", default=[]), "volumeClaimTemplates")


def _scaled(workload: Manifest, replicas: int, on_delete: bool = False) -> Manifest:
    # Without a partition, Kubernetes creates as many pods from the old template as its status still counts.
    strategy = {"type": "OnDelete"} if on_delete else {"type": "RollingUpdate", "rollingUpdate": {"partition": 0}}
    rolling = {"updateStrategy": strategy} if workload["kind"] == "StatefulSet" else {}
    return workload | {"spec": workload["spec"] | {"replicas": replicas} | rolling}


def _with_spec_of(source: Manifest, target: Manifest, *fields: str) -> Manifest:
    """`target`, with these fields of its spec exactly as in `source`."""
    if "spec" not in target:
        return target
    others = {key: value for key, value in target["spec"].items() if key not in fields}
    return target | {"spec": others | {key: value for key, value in source["spec"].items() if key in fields}}
