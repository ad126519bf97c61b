"""Cypress: the tree of nodes and attributes, addressed by YPath."""

from __future__ import annotations

import builtins
import copy
import re
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.formats import attributed, split
from sauropod.sandbox.ytsaurus.ypath import Step, parse_steps

Keys = list[str]
_SCALARS = {str: "string_node", bool: "boolean_node", int: "int64_node", float: "double_node", list: "list_node"}


def new_id() -> str:
    digits = uuid.uuid4().hex
    return "-".join(f"{int(digits[start : start + 8], 16):x}" for start in range(0, 32, 8))


@dataclass(eq=False)
class Node:
    """A directory when it has `children`, a view of a running server when it has `orchid`, else a value.

    `computed` attributes are read from the simulation and are read-only unless they have a setter. One that gives
    `...` is absent for now.
    """

    type: str
    attributes: dict[str, Any] = field(default_factory=dict)
    children: dict[str, Node] | None = None
    value: Any = None
    orchid: Callable[[], Any] | None = None
    computed: dict[str, Callable[[], Any]] = field(default_factory=dict)
    setters: dict[str, Callable[[Any, str], None]] = field(default_factory=dict)
    on_remove: Callable[[bool], None] | None = None
    id: str = field(default_factory=new_id)

    @property
    def entries(self) -> dict[str, Node]:
        if self.children is None:
            raise YtError(Code.GENERIC, f"A node of type {self.type} cannot have children")
        return self.children

    def describe(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """The named attributes that the node has, or all of them."""
        stored = {"id": self.id, "type": self.type, "acl": [], "inherit_acl": True, **self.attributes}
        if self.children is not None:
            stored.setdefault("count", len(self.children))
        found = {
            name: self.computed[name]() if name in self.computed else stored[name]
            for name in ([*stored, *self.computed] if names is None else names)
            if name in self.computed or name in stored
        }
        return {name: value for name, value in found.items() if value is not ...}

    def content(self, names: Keys, top: bool = True) -> Any:
        if self.children is not None:
            value: Any = {key: child.content(names, top=False) for key, child in self.children.items()}
        else:
            value = self.orchid() if self.orchid and top else self.value
        return attributed(value, self.describe(names)) if names else value


def directory(**attributes: Any) -> Node:
    return Node("map_node", attributes, children={})


def _from_value(value: Any) -> Node:
    value, attributes = split(value)
    if isinstance(value, dict):
        return Node("map_node", attributes, {key: _from_value(item) for key, item in value.items()})
    return Node(_SCALARS.get(type(value), "entity"), attributes, value=value)


def _missing(key: str) -> YtError:
    return YtError(Code.RESOLVE, f'Node has no child or attribute with key "{key}"')


def _index(container: Any, key: str) -> Any:
    """The key or index under which a plain value holds an item."""
    if isinstance(container, dict) and key in container:
        return key
    if isinstance(container, list) and re.fullmatch(r"-?\d+", key) and -len(container) <= int(key) < len(container):
        return int(key)
    raise _missing(key)


def _item_at(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = split(value)[0]
        value = value[_index(value, key)]
    return value


def _put(container: Any, keys: Keys, value: Any, recursive: bool) -> None:
    for key in keys[:-1]:
        if recursive and isinstance(container, dict):
            container.setdefault(key, {})
        container = _item_at(container, [key])
    if isinstance(container, dict):
        container[keys[-1]] = value
    elif isinstance(container, list) and keys[-1] in ("begin", "end"):
        container.insert(0 if keys[-1] == "begin" else len(container), value)
    else:
        container[_index(container, keys[-1])] = value


@dataclass
class ResolvedPath:
    """Where a path leads: the nodes on the way, the keys that name no node, and the keys after `@`."""

    nodes: list[Node]
    key: str
    rest: Keys
    attribute: Keys | None

    @property
    def node(self) -> Node:
        return self.nodes[-1]


class Cypress:
    def __init__(self) -> None:
        self.root = directory()
        self.by_id: dict[str, Node] = {}

    def ensure(self, path: str) -> Node:
        """The directory at a path, made if it is missing."""
        return self.create(path, directory(), recursive=True, ignore_existing=True)

    def resolve(self, path: str, *, follow_last: bool = True) -> ResolvedPath:
        start, steps = self._parse(path)
        if steps and not follow_last:
            steps[-1] = steps[-1]._replace(follows_link=False)
        resolved = ResolvedPath([start], "", [], None)
        for key, at, follows_link in steps:
            if resolved.attribute is not None:
                if at or not resolved.attribute:
                    raise YtError(Code.GENERIC, f"Malformed YPath {path!r}: expected a literal after an attribute")
                resolved.attribute.append(key)
            elif at:
                resolved.attribute = [key] if key else []
            elif not resolved.rest and (child := (resolved.node.children or {}).get(key)):
                follow = child.type == "link" and follows_link
                resolved.nodes.append(self.node(child.attributes["target_path"]) if follow else child)
                resolved.key = key
            else:
                resolved.rest.append(key)
        if resolved.rest and resolved.attribute is not None:
            raise _missing(resolved.rest[0])
        return resolved

    def _parse(self, path: str) -> tuple[Node, builtins.list[Step]]:
        if path.startswith("#"):
            object_id, slash, tail = path[1:].partition("/")
            if object_id not in self.by_id:
                raise YtError(Code.RESOLVE, f"No such object {object_id}")
            start, tail = self.by_id[object_id], slash + tail
        else:
            start, tail = self.root, path[1:]
        if not path.startswith(("/", "#")):
            raise YtError(Code.GENERIC, f"Malformed YPath {path!r}")
        return start, parse_steps(tail)

    def node(self, path: str) -> Node:
        resolved = self.resolve(path)
        if resolved.rest:
            raise _missing(resolved.rest[0])
        return resolved.node

    def get(self, path: str, names: Keys | None = None) -> Any:
        resolved = self.resolve(path)
        node = resolved.node
        if resolved.attribute is not None:
            return _item_at(node.describe(resolved.attribute[:1] or names or None), resolved.attribute)
        if resolved.rest:
            return _item_at(node.orchid() if node.orchid else node.value, resolved.rest)
        return node.content(names or [])

    def list(self, path: str, names: Keys | None = None) -> builtins.list[Any]:
        resolved = self.resolve(path)
        if resolved.node.children is not None and not resolved.rest and resolved.attribute is None:
            return [attributed(key, child.describe(names or [])) for key, child in resolved.node.children.items()]
        value = self.get(path)
        if not isinstance(value, dict):
            raise YtError(Code.GENERIC, f'"List" method is not supported by {path}')
        return [*value]

    def exists(self, path: str) -> bool:
        try:
            resolved = self.resolve(path)
            if resolved.rest or resolved.attribute:
                self.get(path)
        except YtError as error:
            if error.code != Code.RESOLVE:
                raise
            return False
        return True

    def set(self, path: str, value: Any, *, recursive: bool = False, user: str = "root") -> None:
        resolved = self.resolve(path)
        node = resolved.node
        if resolved.attribute is not None:
            self._set_attribute(node, resolved.attribute, value, user)
        elif node.orchid or node.on_remove:
            raise YtError(Code.GENERIC, f'"Set" method is not supported by {path}')
        elif resolved.rest and node.children is None:
            _put(node.value, resolved.rest, value, recursive)
        elif resolved.rest:
            self.create(path, _from_value(value), recursive=recursive)
        elif node.children is None:
            node.value = value
        else:
            node.children = _from_value(value).entries

    def _set_attribute(self, node: Node, keys: Keys, value: Any, user: str) -> None:
        """Sets an attribute. `recursive` makes no parents inside an attribute (core/ytree/ypath_detail.cpp)."""
        if not keys:
            for name, item in value.items():
                self._set_attribute(node, [name], item, user)
            return
        name = keys[0]
        if name in ("id", "type") or (name in node.computed and name not in node.setters):
            raise YtError(Code.GENERIC, f'Builtin attribute "{name}" cannot be set')
        draft = copy.deepcopy(node.describe([name]))
        _put(draft, keys, value, recursive=False)
        if name in node.setters:
            node.setters[name](draft[name], user)
        else:
            node.attributes[name] = draft[name]

    def create(
        self, path: str, node: Node, *, recursive: bool = False, ignore_existing: bool = False, force: bool = False
    ) -> Node:
        resolved = self.resolve(path, follow_last=node.type != "link")
        if resolved.attribute is not None:
            raise YtError(Code.GENERIC, "A node cannot be created inside an attribute")
        if resolved.rest:
            if len(resolved.rest) > 1 and not recursive:
                raise _missing(resolved.rest[0])
            parent, key = resolved.node, resolved.rest[-1]
            for step in resolved.rest[:-1]:
                parent = parent.entries.setdefault(step, directory())
        elif ignore_existing and resolved.node.type == node.type:
            return resolved.node
        elif force and len(resolved.nodes) > 1:
            parent, key = resolved.nodes[-2], resolved.key
        else:
            raise YtError(Code.ALREADY_EXISTS, f"Node {path} already exists")
        parent.entries[key] = self.by_id[node.id] = node
        return node

    def remove(self, path: str, *, recursive: bool = True, force: bool = False, user: str = "root") -> None:
        try:
            self._remove(self.resolve(path, follow_last=False), recursive, force, user)
        except YtError as error:
            if not (force and error.code == Code.RESOLVE):
                raise

    def _remove(self, resolved: ResolvedPath, recursive: bool, force: bool, user: str) -> None:
        node = resolved.node
        if keys := resolved.attribute:
            if len(keys) > 1:
                draft = copy.deepcopy(node.describe(keys[:1]))
                container = _item_at(draft, keys[:-1])
                del container[_index(container, keys[-1])]
                self._set_attribute(node, keys[:1], draft[keys[0]], user)
            elif keys[0] in node.computed:
                raise YtError(Code.GENERIC, f'Builtin attribute "{keys[0]}" cannot be removed')
            else:
                del node.attributes[_index(node.attributes, keys[0])]
        elif resolved.rest:
            container = _item_at(node.value, resolved.rest[:-1])
            del container[_index(container, resolved.rest[-1])]
        elif node.on_remove:
            node.on_remove(force)
        elif len(resolved.nodes) == 1 or resolved.attribute is not None:
            raise YtError(Code.GENERIC, "Only a node named by its parent and key can be removed")
        elif node.children and not recursive:
            raise YtError(Code.GENERIC, "Cannot remove non-empty composite node")
        else:
            del resolved.nodes[-2].entries[resolved.key]
            self.by_id.pop(node.id, None)
