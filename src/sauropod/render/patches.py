"""Cypress patches: the few that keep the cluster connection current, and the user's from `configOverrides`.

A patch set maps Cypress paths to lists of operations in the manner of JSON Patch. Its paths are applied in sorted
order, in which those that start with `<>` come last.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from sauropod.model import ypath
from sauropod.model.components import Group, groups
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Inputs, Manifest
from sauropod.model.spec import MastersSpec, YtsaurusSpec
from sauropod.render import names as n
from sauropod.render import pods, yson
from sauropod.render.config import cluster_connection
from sauropod.render.config.overrides import override_problem

PATCH_FILE = "cypress-patch.yson"
CONNECTION = "//sys/@cluster_connection"

Operation = dict[str, Any]
PatchSet = dict[str, list[Operation]]

_OPERATIONS = ("add", "replace", "remove", "test", "copy", "move")
_HEATER_LABEL = "yt-image-heater"


def patch_config_map(inputs: Inputs, applied: Mapping[str, Inputs] | None = None) -> Manifest:
    """Each component's patch set, and under `cypress-patch.yson` all of them merged.

    `applied` gives the inputs that components currently run, by key. Such a component's patch comes from those, and
    what `inputs` would make of it is only shown, as pending. Raises `SpecError` for a malformed override.
    """
    parts = {_HEATER_LABEL: _override(inputs, f"{_HEATER_LABEL}-{PATCH_FILE}")} if _heats(inputs.spec) else {}
    pending = {}
    for group in sorted(groups(inputs.spec), key=_merge_position):
        label = n.names_for(inputs, group).label
        wanted = _component_patches(inputs, group)
        parts[label] = wanted
        if (running := (applied or {}).get(group.key)) and running is not inputs:
            before = next((each for each in groups(running.spec) if each.key == group.key), None)
            with suppress(SpecError):  # a correction replaces a malformed patch at once
                parts[label] = _component_patches(running, before) if before else wanted
            if _text(parts[label]) != _text(wanted):
                pending[f"{label}-pending-{PATCH_FILE}"] = _text(wanted)

    data = {f"{label}-{PATCH_FILE}": _text(patches) for label, patches in parts.items()} | pending
    data[PATCH_FILE] = _text(_merged(*parts.values(), _override(inputs, PATCH_FILE)))
    client = n.names_of(inputs, "YtsaurusClient")
    metadata = pods.metadata(client, client.patch_config_map)
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def replace(path: str, value: Any) -> Operation:
    return {"op": "replace", "path": path, "value": value}


def publish_connection(inputs: Inputs) -> PatchSet:
    """Lists the cluster in its own directory of clusters, once the other patches have changed its connection."""
    return {"<>//sys/clusters": [{"op": "copy", "path": f"/{inputs.name}", "from": CONNECTION}]}


def _master_addresses(inputs: Inputs, group: Group) -> PatchSet:
    assert isinstance(group.spec, MastersSpec)
    connection = cluster_connection(inputs)
    cells = {f"/secondary_masters/{index}": cell for index, cell in enumerate(connection.get("secondary_masters", ()))}
    cells["/primary_master"] = connection["primary_master"]
    operations: list[Operation] = []
    for path, cell in cells.items():
        if cell["cell_id"] == n.cell_id(group.spec.cell_tag):
            operations.append({"op": "test", "path": f"{path}/cell_id", "value": cell["cell_id"]})
            operations += [replace(f"{path}/{key}", cell[key]) for key in ("addresses", "peers")]
    if not group.group:
        bus = connection.get("bus_client")
        operations.append({"op": "remove", "path": "/bus_client"} if bus is None else replace("/bus_client", bus))
    return {CONNECTION: operations}


def _yql_addresses(inputs: Inputs, group: Group) -> PatchSet:
    addresses = n.names_for(inputs, group).addresses(group.instance.instance_count)
    return {CONNECTION: [replace("/yql_agent/stages/production/channel/addresses", addresses)]}


_BUILT_IN: dict[str, Callable[[Inputs, Group], PatchSet]] = {
    "Master": _master_addresses,
    "YqlAgent": _yql_addresses,
    "YtsaurusClient": lambda inputs, _: publish_connection(inputs),
}


def _component_patches(inputs: Inputs, group: Group) -> PatchSet:
    built_in = _BUILT_IN[group.type](inputs, group) if group.type in _BUILT_IN else {}
    return _merged(built_in, _override(inputs, f"{n.names_for(inputs, group).label}-{PATCH_FILE}"))


def _merge_position(group: Group) -> tuple[int, bool]:
    """Orders the patch sets by rank, with the secondary masters before the primary ones."""
    return group.kind.patch_rank, group.type == "Master" and not group.group


def _heats(spec: YtsaurusSpec) -> bool:
    planned = any(entry.component and entry.component.type == "ImageHeater" for entry in spec.update_plan or ())
    return planned or bool(spec.cluster_features and spec.cluster_features.enable_image_heater)


def _merged(*patch_sets: PatchSet) -> PatchSet:
    merged: PatchSet = {}
    for patch_set in patch_sets:
        for path, operations in patch_set.items():
            merged.setdefault(path, []).extend(operations)
    return merged


def _text(patch_set: PatchSet) -> str:
    return yson.dumps(dict(sorted(patch_set.items())))


def _override(inputs: Inputs, key: str) -> PatchSet:
    if key not in inputs.overrides:
        return {}
    try:
        parsed = yson.loads(inputs.overrides[key])
        if not isinstance(parsed, dict | None):
            raise ValueError("it must map Cypress paths to lists of operations")
        return {path: _operations(path, operations) for path, operations in (parsed or {}).items()}
    except ValueError as error:
        raise SpecError([override_problem(key, f"is not a Cypress patch: {error}")]) from error


def _operations(path: str, given: Any) -> list[Operation]:
    """The user's operations, checked, and with their fields in the order in which they are written."""
    _check_length(path)
    if not isinstance(given, list | None):
        raise ValueError(f"{path} needs a list of operations")
    operations, has_valid_base = [], ypath.is_path(path)
    for index, each in enumerate(given or ()):
        where = f"operation {index} of {path}"
        if not isinstance(each, dict) or each.get("op") not in _OPERATIONS:
            raise ValueError(f"{where} needs an op, one of {', '.join(_OPERATIONS)}")
        if unknown := each.keys() - {"op", "path", "from", "value"}:
            raise ValueError(f"{where} has the unknown field {min(unknown)}")
        target, source, value = each.get("path", ""), each.get("from", ""), each.get("value")
        if not isinstance(target, str) or not isinstance(source, str):
            raise ValueError(f"{where} needs strings for path and from")
        for base, rest in dict.fromkeys([(path, target), ("" if source.startswith("//") else path, source or target)]):
            _check_length(whole := base + rest)
            if not (base and has_valid_base and ypath.is_relative(rest)) and not ypath.is_path(whole):
                raise ValueError(f"in {where}, {whole!r} is not a valid path: {ypath.RULE}")
        operation: Operation = {"op": each["op"], "path": target}
        if source:
            operation["from"] = source
        if value is not None:
            operation["value"] = _with_sorted_keys(value)
        operations.append(operation)
    return operations


def _check_length(path: str) -> None:
    if len(path) > ypath.MAX_LENGTH:
        size = f"{len(path):,} characters, past the limit of {ypath.MAX_LENGTH:,}"
        raise ValueError(f"the path that begins with {path[:40]!r} has {size}")


def _with_sorted_keys(value: Any) -> Any:
    if isinstance(value, yson.Attributed):
        return yson.Attributed(_with_sorted_keys(value.attributes), _with_sorted_keys(value.value))
    if isinstance(value, dict):
        return {key: _with_sorted_keys(value[key]) for key in sorted(value)}
    return [_with_sorted_keys(item) for item in value] if isinstance(value, list) else value
