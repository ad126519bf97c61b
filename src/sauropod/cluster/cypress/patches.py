"""Applies Cypress patches, writing only what differs, so that they can be applied again at any time."""

import re
from copy import deepcopy
from typing import Any

from sauropod.clients.yt import NOT_FOUND, Yt, YtFailure, plain
from sauropod.model import ypath
from sauropod.model.disclosure import free_text_in, without_text
from sauropod.model.rendered import Manifest
from sauropod.render import yson
from sauropod.render.patches import PATCH_FILE, Operation, PatchSet

_ABSENT: Any = ...  # unlike a bare object, it survives a deep copy
_ACE_DEFAULTS = {"inheritance_mode": "object_and_descendants"}
_MAP_KEYS = re.compile(r"(/[^/@&*\\]+)+")
_LIST_INSERTION = re.compile(r"begin|end|(before|after):-?\d+")


async def apply_patches(yt: Yt, config_map: Manifest) -> None:
    """Applies the merged patch set of a patch ConfigMap. A failed `test` is a `YtFailure` that is not retryable."""
    patch_set = yson.loads(config_map["data"][PATCH_FILE])
    try:
        await apply_patch_set(yt, patch_set)
    except YtFailure as failure:
        message = without_text(str(failure), free_text_in(plain(patch_set)))  # masters quote a value that they refuse
        raise YtFailure(message, failure.codes, failure.retryable) from None


async def apply_patch_set(yt: Yt, patch_set: PatchSet) -> None:
    for key in sorted(patch_set):
        draft = _Draft(yt)
        for operation in patch_set[key]:
            await _apply(draft, key.removeprefix("<>"), operation)
        await draft.flush()


async def _apply(draft: "_Draft", base: str, operation: Operation) -> None:
    kind, path, value = operation["op"], base + operation["path"], plain(operation.get("value"))
    if kind in ("add", "replace"):
        await draft.write(path, value)
    elif kind == "remove":
        await draft.write(path, _ABSENT)
    elif kind == "test":
        if await draft.read(path) != value:
            raise YtFailure(f"Cypress patch: {path} does not have the value that its test expects")
    else:
        source = operation.get("from", "")
        source = source if source.startswith("//") else base + source
        value = await draft.read(source)
        if value is not _ABSENT:
            await draft.write(path, value)
            if kind == "move":
                await draft.write(source, _ABSENT)
        elif kind == "copy" or await draft.read(path) is _ABSENT:  # otherwise it was moved by an earlier run
            raise YtFailure(f"Cypress patch: cannot {kind} {source}, which does not exist", [NOT_FOUND])


class _Draft:
    """Holds writes back, so that a value which one operation sets and a later one amends is judged as a whole.

    Otherwise every run would undo the amendment for a moment.
    """

    def __init__(self, yt: Yt) -> None:
        self._yt = yt
        self._held: dict[str, Any] = {}

    async def read(self, path: str) -> Any:
        if path in self._held:
            return deepcopy(self._held[path])
        if place := self._place_in_held_map(path):
            return deepcopy(place[0].get(place[1], _ABSENT))
        await self._flush_if_related(path)
        return await self._yt.get(path, default=_ABSENT)

    async def write(self, path: str, value: Any) -> None:
        if place := self._place_in_held_map(path):
            holder, key = place
            if value is _ABSENT:
                holder.pop(key, None)
            else:
                holder[key] = value
        elif path in self._held and _is_in_attribute(path) and not _is_list_position(path):
            self._held[path] = value  # a node, unlike an attribute, must be removed before it is set anew
        else:
            await self._flush_if_related(path)
            self._held[path] = value

    async def flush(self) -> None:
        held, self._held = self._held, {}
        for path, value in held.items():
            if value is _ABSENT:
                if await self._yt.exists(path):
                    await self._yt.remove(path, recursive=True)
            elif not await _is_in_place(self._yt, path, value):
                await _set_with_parents(self._yt, path, value)

    def _place_in_held_map(self, path: str) -> tuple[dict[str, Any], str] | None:
        for root, holder in self._held.items():
            if path.startswith(root) and _MAP_KEYS.fullmatch(path, len(root)):
                *steps, key = path[len(root) + 1 :].split("/")
                for step in steps:
                    holder = holder.get(step) if isinstance(holder, dict) else None
                if isinstance(holder, dict) and "$value" not in holder:
                    return holder, key
        return None

    async def _flush_if_related(self, path: str) -> None:
        # A change to a list moves its other items, so it cannot wait either.
        if any(path.startswith(held) or held.startswith(path) or _is_list_position(held) for held in self._held):
            await self.flush()


def _is_list_position(path: str) -> bool:
    step = ypath.split(path)[1]
    return bool(_LIST_INSERTION.fullmatch(step)) or step.removeprefix("-").isdigit()


async def _is_in_place(yt: Yt, path: str, value: Any) -> bool:
    parent, step = ypath.split(path)
    if _LIST_INSERTION.fullmatch(step) and isinstance(items := await yt.get(parent, default=None), list):
        return any(_covers(item, value) for item in items)
    current = await yt.get(path, default=_ABSENT)
    if step == "@acl" and isinstance(current, list) and isinstance(value, list) and len(current) == len(value):
        return all(map(_covers, current, value))
    # Python holds 1, 1.0 and True to be equal; their YSON differs.
    return bool(current == value) and yson.dumps(current, sort_keys=True) == yson.dumps(value, sort_keys=True)


def _covers(stored: Any, given: Any) -> bool:
    """Whether a list's item is the given one. Masters add defaults to an ACL's entries, and reorder their lists."""
    if isinstance(stored, dict) and isinstance(given, dict) and "subjects" in given:
        stored, given = _ACE_DEFAULTS | stored, _ACE_DEFAULTS | given
        return all(_unordered(stored.get(key)) == _unordered(item) for key, item in given.items())
    return bool(stored == given)


def _unordered(value: Any) -> Any:
    return sorted(map(str, value)) if isinstance(value, list) else value


async def _set_with_parents(yt: Yt, path: str, value: Any) -> None:
    """Writes the value and its missing parents at once, since masters validate some attributes whole at each write.

    `recursive` does that for nodes, but cannot be relied on for an attribute (YTsaurus's bug 1729).
    """
    try:
        await yt.set(path, value, recursive=not _is_in_attribute(path))
    except YtFailure as failure:
        parent, step = ypath.split(path)
        if NOT_FOUND not in failure.codes or not _is_in_attribute(path) or await yt.exists(parent):
            raise
        if step.startswith("@"):
            attributes = {ypath.unescape(step[1:]): value} if step != "@" else value
            await yt.create("map_node", parent, attributes, recursive=True)
        else:
            holder = [value] if _LIST_INSERTION.fullmatch(step) else {ypath.unescape(step): value}
            await _set_with_parents(yt, parent, holder)


def _is_in_attribute(path: str) -> bool:
    return any(step.startswith("@") for step in ypath.steps(path))
