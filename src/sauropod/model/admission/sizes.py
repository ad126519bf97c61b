"""Limits on the size of a spec, checked before any work that grows with it."""

import json
from collections.abc import Iterator
from typing import Any

from sauropod.model.components import Group
from sauropod.model.problems import Problem

MAX_SPEC_BYTES = 512 * 1024
MAX_GROUPS = 256
MAX_LISTED_INSTANCES = 255
MAX_ITEMS = 500
MAX_PATH_BYTES = 4095
"""Linux opens no longer path, and configs repeat a location's path for each log."""

_LISTS = (
    *("volumes", "volumeMounts", "volumeClaimTemplates", "locations", "sidecars", "initContainers"),
    *("loggers", "structuredLoggers", "jobProxyLoggers"),
)


def check_spec_size(raw: Any) -> Iterator[Problem]:
    if (size := _size(raw)) > MAX_SPEC_BYTES:
        largest = f".{max(raw, key=lambda key: _size(raw[key]))}" if isinstance(raw, dict) else ""
        limit = f"{MAX_SPEC_BYTES // 1024} KiB"
        yield Problem(f"spec{largest}", f"is the largest part of a spec of {size:,} bytes, past the limit of {limit}")


def _size(value: Any) -> int:
    return len(json.dumps(value, separators=(",", ":"), default=str))


def check_counts(groups: list[Group]) -> Iterator[Problem]:
    with_pods = [group for group in groups if group.spec]
    if len(with_pods) > MAX_GROUPS:
        paths = [group.field_path.partition("[")[0] for group in with_pods]
        message = f"brings the cluster to {len(with_pods):,} groups of pods, past the limit of {MAX_GROUPS}"
        yield Problem(max(set(paths), key=paths.count), message)
        return
    for group in (group for group in groups if group.kind.is_server):
        if group.kind.is_listed and group.instance.instance_count > MAX_LISTED_INSTANCES:
            message = f"must be at most {MAX_LISTED_INSTANCES}, since configs list these pods one by one"
            yield Problem(f"{group.field_path}.instanceCount", message)
        for name, info in type(group.instance).model_fields.items():
            if info.alias in _LISTS and len(getattr(group.spec, name)) > MAX_ITEMS:
                yield Problem(f"{group.field_path}.{info.alias}", f"may have at most {MAX_ITEMS} items")
        for at, location in enumerate(group.instance.locations):
            if len((location.path or "").encode()) > MAX_PATH_BYTES:
                yield Problem(f"{group.field_path}.locations[{at}].path", f"may have at most {MAX_PATH_BYTES:,} bytes")
