"""Finds where two Kubernetes objects, or two config files, differ in meaning."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sauropod.model import marks
from sauropod.model.disclosure import Path, is_placement
from sauropod.model.manifests import dig

Difference = tuple[Path, Any, Any]
"""A place, with its old and its new value."""

ABSENT: Any = object()
"""Stands for a setting that a config file lacks, since None is a value there."""

_DERIVED = {"ytsaurus.tech/config-hash", marks.CONFIGS}
_CONTAINERS = {"containers", "initContainers"}
_BY_NAME = {*_CONTAINERS, "volumes", "env", "ports", "volumeClaimTemplates"}
_SETS = {"volumeMounts", "imagePullSecrets", "accessModes", "add", "drop", "items", "ports"}
_MADE_DIRECTORIES = (marks.PREPARE_LOCATIONS, "command")
_SETS_IN_CONFIGS = {"include_categories", "exclude_categories", "pool_trees"}


def compare_objects(path: Path, old: Any, new: Any) -> Iterator[Difference]:
    """The differences between parts of objects, as `intent` gives them. Order counts only if it changes what runs."""
    key = path[-1] if path else ""
    if old == new or key in _DERIVED:
        return
    if key == "resources" and _CONTAINERS.intersection(path[-3:-2]) and _in_effect(old) == _in_effect(new):
        return
    if is_placement(path):
        if _unordered(old) != _unordered(new):
            yield path, old, new
    elif isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        was, now = old or {}, new or {}
        for child in now | was:
            yield from compare_objects((*path, str(child)), was.get(child), now.get(child))
    elif key in _BY_NAME and (was := _named(old)) is not None and (now := _named(new)) is not None and (old or new):
        for child in now | was:
            yield from compare_objects((*path, child), was.get(child), now.get(child))
        if _order_matters(key, now) and [n for n in was if n in now] != [n for n in now if n in was]:
            yield (*path, "name"), list(was), list(now)
    elif (key not in _SETS and path[-2:] != _MADE_DIRECTORIES) or _unordered(old) != _unordered(new):
        yield path, old, new


def _in_effect(resources: dict[str, Any] | None) -> dict[str, Any]:
    """A container's resources after Kubernetes has filled in each missing request from its limit."""
    limits, requests = (dig(resources, key, default={}) for key in ("limits", "requests"))
    return (resources or {}) | {"limits": limits, "requests": limits | requests}


def _order_matters(key: str, items: dict[str, Any]) -> bool:
    """Whether a list's order counts: init containers run in turn, and a variable can refer only to earlier ones."""
    return key == "initContainers" or (key == "env" and any("$(" in each.get("value", "") for each in items.values()))


def _named(items: Any) -> dict[str, Any] | None:
    """The list as a map, if each item has a name of its own."""
    named = {dig(item, "name") or dig(item, "metadata", "name"): item for item in items or []}
    if len(named) != len(items or []) or None in named:
        return None
    return {name: {k: v for k, v in item.items() if k != "name"} or item for name, item in named.items()}


def _unordered(node: Any) -> Any:
    """Zones, selector terms and tolerations are sets: neither order nor repetition changes where a pod runs."""
    if isinstance(node, dict):
        return frozenset(
            (key, _unordered(value)) for key, value in node.items() if value != "Equal" or key != "operator"
        )
    return frozenset(map(_unordered, node)) if isinstance(node, list) else node


def compare_configs(path: Path, old: Any, new: Any) -> Iterator[Difference]:
    """The differences between configs, by file name. A server tells `1` from `1.0` and `%true`, and `{}` from `#`."""
    if old is new or (_is_set(path, old) and _frozen(path, old) == _frozen(path, new)):
        return
    if all(isinstance(side, dict) or side is ABSENT for side in (old, new)) and {*_keys(old), *_keys(new)}:
        was, now = _keys(old), _keys(new)
        for child in now | was:
            yield from compare_configs((*path, child), was.get(child, ABSENT), now.get(child, ABSENT))
    elif _holds_maps(old) and _holds_maps(new) and len(old) == len(new):
        for at, (was, now) in enumerate(zip(old, new, strict=True)):
            yield from compare_configs((*path, str(at)), was, now)
    elif _frozen(path, old) != _frozen(path, new):
        yield path, old, new


def _keys(side: Any) -> dict[str, Any]:
    return side if isinstance(side, dict) else {}


def _holds_maps(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _is_set(path: Path, value: Any) -> bool:
    """Whether this is a list without order: a node's tags, or the rules and categories of logs."""
    return isinstance(value, list) and (path[-1] in _SETS_IN_CONFIGS or path[1:] in (("tags",), ("logging", "rules")))


def _frozen(path: Path, value: Any) -> Any:
    """A comparable form of a value, equal for values that mean the same to a server."""
    if isinstance(value, dict):
        return frozenset((key, _frozen((*path, key), item)) for key, item in value.items())
    if isinstance(value, list):
        items = value if set(map(type, value)) <= {str, int} else [_frozen(path, item) for item in value]
        return ("set", frozenset(Counter(items).items())) if _is_set(path, value) else ("list", *items)
    if isinstance(value, bool | float):
        return type(value), "nan" if math.isnan(value) else value
    return value
