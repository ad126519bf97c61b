"""Revisions: a component's rendered objects, with the inputs that gave them."""

from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import version
from typing import Any, Self

from pydantic import ConfigDict

from sauropod.model import marks
from sauropod.model.manifests import WORKLOADS, annotation, images_of, label, name_of, workload_of
from sauropod.model.rendered import Component, Inputs, Manifest
from sauropod.model.wire import Wire, digest

OPERATOR_VERSION = version("sauropod")


class Revision(Wire):
    """The data of a ControllerRevision. Its name depends on its objects alone, so an unrelated edit keeps it."""

    model_config = ConfigDict(frozen=True)

    format: int = 1
    component: str
    type: str
    group: str
    objects: list[Manifest]
    """Without replica counts. Empty for a component that is removed."""
    inputs: dict[str, Any]
    operator_version: str = OPERATOR_VERSION

    @classmethod
    def of(cls, component: Component, inputs: dict[str, Any]) -> Self:
        objects = [_as_revised(manifest, component.objects) for manifest in component.objects]
        return cls(component=component.key, type=component.type, group=component.group, objects=objects, inputs=inputs)

    def with_objects(self, objects: list[Manifest]) -> "Revision":
        return Revision(component=self.component, type=self.type, group=self.group, objects=objects, inputs=self.inputs)

    @cached_property
    def name(self) -> str:
        return f"{self.inputs['name']}-{self.component.lower()}-{digest(self.objects)}"

    @property
    def workload(self) -> Manifest | None:
        return workload_of(self.objects)

    @property
    def image(self) -> str:
        """The server's image."""
        return next(iter(images_of(self.workload)), "")

    def manifest(self) -> Manifest:
        labels = {marks.CLUSTER: self.inputs["name"], marks.COMPONENT: self.component}
        return {
            "apiVersion": "apps/v1",
            "kind": "ControllerRevision",
            "metadata": {"name": self.name, "namespace": self.inputs["namespace"], "labels": labels},
            "revision": 0,
            "data": self.model_dump(by_alias=True),
        }


def stored_inputs(inputs: Inputs) -> dict[str, Any]:
    """The form in which a revision holds its inputs; `Inputs.model_validate` reads it back."""
    return inputs.model_dump(mode="json", by_alias=True, exclude_unset=True)


class RevisionIndex:
    """What the metadata of a cluster's ControllerRevisions says: which are applied and which are held.

    As with a StatefulSet, the revision with the highest number is the applied one. One that was never applied has 0.
    """

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        self.by_name = {name_of(manifest): manifest for manifest in manifests}
        ranked = sorted(self.by_name.values(), key=self.number)
        self.applied = {self.component(m): name_of(m) for m in ranked if self.number(m)}
        self.known = {self.component(manifest) for manifest in ranked}
        self.held = {name: by for name, m in self.by_name.items() if (by := label(m, marks.HELD_BY))}
        """The name of each held revision, and of the update that was cancelled or rolled back."""
        self.next_number = self.number(ranked[-1]) + 1 if ranked else 1

    @staticmethod
    def number(manifest: Manifest) -> int:
        return int(annotation(manifest, marks.APPLIED) or 0)

    @staticmethod
    def component(manifest: Manifest) -> str:
        return label(manifest, marks.COMPONENT) or ""


def _as_revised(manifest: Manifest, siblings: list[Manifest]) -> Manifest:
    if manifest["kind"] not in WORKLOADS:
        return manifest
    spec = {key: value for key, value in manifest["spec"].items() if key != "replicas"}
    configs = [sibling.get("data") for sibling in siblings if sibling["kind"] == "ConfigMap"]
    if len(configs) > 1:
        # The usual hash covers the server's config alone, and a roll must see a change in any of them.
        metadata = spec["template"].get("metadata", {})
        annotations = metadata.get("annotations", {}) | {marks.CONFIGS: digest(configs)}
        spec["template"] = spec["template"] | {"metadata": metadata | {"annotations": annotations}}
    return manifest | {"spec": spec}
