"""Renders inputs once, however often a cluster is looked at."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sauropod.model.manifests import workload_of
from sauropod.model.rendered import Component, Inputs
from sauropod.model.revision import Revision, stored_inputs
from sauropod.render import yson
from sauropod.render.cluster import render_cluster


@dataclass(frozen=True)
class Rendering:
    """Shared between callers, so none may change it."""

    inputs: Inputs
    components: dict[str, Component]
    revisions: dict[str, Revision]
    """Of the components that have pods."""


def rendering_of(source: Inputs | Revision) -> Rendering:
    """Today's rendering of these inputs, or of those that a revision holds."""
    stored = source.inputs if isinstance(source, Revision) else stored_inputs(source)
    return _render(json.dumps(stored, sort_keys=True))


def inputs_of(revision: Revision) -> Inputs:
    return _parse(json.dumps(revision.inputs, sort_keys=True))


@lru_cache(maxsize=128)
def _parse(text: str) -> Inputs:
    return Inputs.model_validate(json.loads(text))


@lru_cache(maxsize=24)
def _render(text: str) -> Rendering:
    stored = json.loads(text)
    inputs = Inputs.model_validate(stored)
    components = render_cluster(inputs)
    revisions = {key: Revision.of(c, stored) for key, c in components.items() if workload_of(c.objects)}
    return Rendering(inputs, components, revisions)


@lru_cache(maxsize=64)
def parse_config(file: str, text: str) -> Any:
    """The tree of a config file, so that differences can be given by path; its lines, if it has no tree."""
    try:
        if file.endswith((".yson", ".json")):
            return yson.loads(text) if file.endswith(".yson") else json.loads(text)
    except ValueError:
        pass
    return {f"line {number}": line for number, line in enumerate(text.splitlines(), 1)}
