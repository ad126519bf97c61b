"""Renders inputs once, however often a cluster is looked at."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from sauropod.model.growth import with_growth
from sauropod.model.manifests import workload_of
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Component, Inputs, Manifest
from sauropod.model.revision import Revision, stored_inputs
from sauropod.model.spec import YtsaurusSpec
from sauropod.render.cluster import render_cluster
from sauropod.render.config.trees import config_tree
from sauropod.render.host_names import long_host_names
from sauropod.render.limits import MAX_CONFIGS
from sauropod.render.warnings import warnings_for

_MOST_KEPT, _KEPT_SIZE = 24, 3 * MAX_CONFIGS
_kept: dict[tuple[str, bool], "Rendering"] = {}


@dataclass(frozen=True)
class Rendering:
    """Shared between callers, so none may change it."""

    inputs: Inputs
    components: dict[str, Component]
    revisions: dict[str, Revision]
    """Of the components that have pods."""

    @cached_property
    def size(self) -> int:
        """The length of all its config files."""
        objects = (manifest for component in self.components.values() for manifest in component.objects)
        return sum(len(text) for manifest in objects for text in manifest.get("data", {}).values())

    @cached_property
    def warnings(self) -> list[str]:
        return [*map(str, warnings_for(self.inputs))]


def rendering_of(source: Inputs | Revision) -> Rendering:
    """Today's rendering of these inputs, or of those that a revision holds. Only the former are held to limits."""
    stored = source.inputs if isinstance(source, Revision) else stored_inputs(source)
    return _render(json.dumps(stored, sort_keys=True), isinstance(source, Revision))


def rendered_today(revision: Revision, spec: YtsaurusSpec) -> list[Manifest]:
    """The revision's objects as they would be with no edit since, but for growth that its servers can do without."""
    inputs = inputs_of(revision)
    grown = with_growth(inputs.spec, spec, revision.type)
    stored = revision.inputs if grown is inputs.spec else stored_inputs(inputs.model_copy(update={"spec": grown}))
    today = _render(json.dumps(stored, sort_keys=True), True).revisions.get(revision.component)
    return today.objects if today else revision.objects


def inputs_of(revision: Revision) -> Inputs:
    return _parse(json.dumps(revision.inputs, sort_keys=True))


@lru_cache(maxsize=128)
def _parse(text: str) -> Inputs:
    return Inputs.model_validate(json.loads(text))


def _render(text: str, was_admitted: bool) -> Rendering:
    """Keeps the latest renderings: fewer of them where they are large."""
    latest = _kept.pop((text, was_admitted), None) or _render_anew(text, was_admitted)
    while _kept and (len(_kept) >= _MOST_KEPT or sum(each.size for each in (latest, *_kept.values())) > _KEPT_SIZE):
        del _kept[next(iter(_kept))]
    _kept[text, was_admitted] = latest
    return latest


def _render_anew(text: str, was_admitted: bool) -> Rendering:
    stored = json.loads(text)
    inputs = Inputs.model_validate(stored)
    components = render_cluster(inputs, was_admitted=was_admitted)
    if not was_admitted and (problems := [*long_host_names(inputs, components.values())]):
        raise SpecError(problems)
    revisions = {key: Revision.of(c, stored) for key, c in components.items() if workload_of(c.objects)}
    return Rendering(inputs, components, revisions)


@lru_cache(maxsize=16)
def parse_config(file: str, text: str) -> Any:
    return config_tree(file, text)
