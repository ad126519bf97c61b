"""Limits on what is rendered. Kubernetes would refuse more only in mid-update, and the worker's memory is finite."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from sauropod.model.manifests import dig, identity
from sauropod.model.problems import Problem, SpecError
from sauropod.model.rendered import Component, Inputs, Manifest
from sauropod.render import yson
from sauropod.render.config.overrides import override_keys, override_problem, read_override

KIB, MIB = 2**10, 2**20
MAX_OVERRIDES = 512 * KIB
MAX_CONFIG_MAP = MIB
MAX_ANNOTATIONS = 256 * KIB
MAX_REVISION = 1400 * KIB
"""etcd takes 1.5 MiB in one request. The rest is left for what the API server adds."""
MAX_CONFIGS, MAX_OTHER_OBJECTS = 64 * MIB, 8 * MIB
"""For a whole cluster."""


def within_limits(inputs: Inputs, components: Iterable[Component]) -> Iterator[Component]:
    """Passes the components on as they are rendered, and raises `SpecError` at the first that is too large."""
    _refuse(_override_problems(inputs.overrides))
    configs = others = 0
    for component in components:
        _refuse(_component_problems(inputs, component))
        configs += sum(_text_size(each.get("data", {})) for each in component.objects)
        others += sum(_size(each | {"data": None}) for each in component.objects)
        if configs > MAX_CONFIGS:
            what = f"the configs of the groups up to {component.field_path} take"
            _refuse(
                [Problem("spec.configOverrides" if inputs.overrides else "spec", _past(what, configs, MAX_CONFIGS))]
            )
        if others > MAX_OTHER_OBJECTS:
            what = "the workloads and Services of the groups up to this one take"
            _refuse([Problem(component.field_path, _past(what, others, MAX_OTHER_OBJECTS))])
        yield component


def _refuse(problems: Iterable[Problem]) -> None:
    if found := list(dict.fromkeys(problems)):
        raise SpecError(found)


def _past(what: str, size: int, limit: int) -> str:
    allowed = f"{limit // MIB} MiB" if limit % MIB == 0 else f"{limit // KIB:,} KiB"
    return f"{what} {size:,} bytes, past the limit of {allowed}"


def _size(value: Any) -> int:
    """The length as the API server's JSON, in which `<`, `>` and `&` are escaped."""
    text = json.dumps(value, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&"))


def _text_size(texts: dict[str, str]) -> int:
    return sum(len(f"{key}{text}".encode(errors="replace")) for key, text in texts.items())


def _override_problems(overrides: dict[str, str]) -> Iterator[Problem]:
    if (size := _text_size(overrides)) > MAX_OVERRIDES:
        largest = max(overrides, key=lambda key: len(overrides[key]))
        yield override_problem(largest, _past("with the other keys, it takes", size, MAX_OVERRIDES))
        return
    for key, text in overrides.items():
        try:
            value = read_override(text)
        except yson.YsonError:
            continue  # it is refused where it is used
        if (size := _written_size(value, key.rpartition(".")[2])) > MAX_CONFIG_MAP:
            what = "laid out in a ConfigMap with one indented value a line, it takes at least"
            yield override_problem(key, _past(what, size, MAX_CONFIG_MAP))


def _written_size(value: Any, suffix: str) -> int:
    """What layout alone adds up to, without writing it: each line is indented, and a TOML table repeats its path."""
    indent, repeats_path = {"yson": 4, "yaml": 1}.get(suffix, 0), suffix in ("toml", "conf")
    size, left = 0, [(value, 1, 0)]
    while left and size <= MAX_CONFIG_MAP:
        node, depth, path = left.pop()
        if isinstance(node, yson.Attributed):
            left += [(node.attributes, depth, path), (node.value, depth, path)]
        elif isinstance(node, dict):
            size += len(node) * indent * depth + path * repeats_path
            left += [(item, depth + 1, path + len(key) + 1) for key, item in node.items()]
        elif isinstance(node, list):
            size += len(node) * (indent * depth + 2)
            left += [(item, depth + 1, path) for item in node]
    return size


def _component_problems(inputs: Inputs, component: Component) -> Iterator[Problem]:
    of_tasks = [each for task in component.tasks.values() for each in (task.config_map, task.job)]
    for manifest in (*component.objects, *of_tasks):
        if (size := _text_size(manifest.get("data", {}))) > MAX_CONFIG_MAP:
            yield _size_problem(
                inputs, component, [manifest], _past(f"{identity(manifest)} would hold", size, MAX_CONFIG_MAP)
            )
            return
        annotations = dig(manifest, "spec", "template", "metadata", "annotations") or dig(
            manifest, "metadata", "annotations", default={}
        )
        if (size := _text_size(annotations)) > MAX_ANNOTATIONS:
            what = "with spec.podAnnotations and spec.extraPodAnnotations, the annotations take"
            yield Problem(f"{component.field_path}.podAnnotations", _past(what, size, MAX_ANNOTATIONS))
            return
    if (size := _size(component.objects)) > MAX_REVISION:
        what = f"the revision of {component.key}, which holds its objects, would take"
        yield _size_problem(inputs, component, component.objects, _past(what, size, MAX_REVISION))


def _size_problem(inputs: Inputs, component: Component, objects: list[Manifest], message: str) -> Problem:
    """A problem that names the largest override that went into the objects, or else the group."""
    files = [(each["metadata"]["name"], file) for each in objects for file in each.get("data", {})]
    keys = [key for name, file in files for key in override_keys(name, file) if key in inputs.overrides]
    largest = max(keys, key=lambda key: len(inputs.overrides[key]), default=None)
    if largest and len(inputs.overrides[largest]) > KIB:
        return override_problem(largest, message)
    return Problem(component.field_path, message)
