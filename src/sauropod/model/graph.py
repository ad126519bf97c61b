"""The change graph: changes declare what they wait for, and whatever is unblocked may start."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

T = TypeVar("T")


class Op(StrEnum):
    UPSERT = "upsert"
    DELETE = "delete"
    NOOP = "noop"
    """Already written. It keeps its place in the order, and is waited on if a later change depends on it."""
    EXISTS = "exists"
    """Someone else writes it; it is only waited for."""


class GraphError(Exception):
    pass


@dataclass(frozen=True)
class Rule:
    """`upsert|delete before|after upserting|deleting GROUP`."""

    owner_deletes: bool
    after: bool
    target_deletes: bool
    group: str
    optional: bool = False
    """Dropped where it would close a cycle."""

    @classmethod
    def parse(cls, text: str, *, optional: bool = False) -> "Rule":
        match text.split():
            case ["upsert" | "delete" as own, "before" | "after" as when, "upserting" | "deleting" as other, group]:
                return cls(own == "delete", when == "after", other == "deleting", group, optional)
        raise GraphError(f"rule {text!r} is not 'upsert|delete before|after upserting|deleting GROUP'")


def after(*groups: str) -> tuple[Rule, ...]:
    return tuple(Rule.parse(f"upsert after upserting {group}") for group in groups)


@dataclass(frozen=True)
class Change(Generic[T]):
    name: str
    """Unique in the graph, and also a group of one."""
    op: Op
    action: T
    groups: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    unconverged: bool = False
    """A no-op that is waited on even if nothing depends on it."""


class Graph(Generic[T]):
    def __init__(self, changes: Iterable[Change[T]]) -> None:
        self.changes: dict[str, Change[T]] = {}
        for change in changes:
            if self.changes.setdefault(change.name, change) is not change:
                raise GraphError(f"two changes are named {change.name}")
        self._waits: dict[str, dict[str, None]] = {name: {} for name in self.changes}
        edges = list(self._edges())
        for waiter, awaited, rule in edges:
            if not rule.optional:
                self._waits[waiter][awaited] = None
        self._refuse_cycles()
        for waiter, awaited, rule in reversed(edges):
            if rule.optional and waiter not in self._reachable([awaited]):
                self._waits[waiter][awaited] = None
        self._prune()

    def waits_for(self, name: str) -> list[str]:
        return list(self._waits[name])

    def unblocked(self, finished: Collection[str]) -> list[Change[T]]:
        """The unfinished changes whose prerequisites have all finished."""
        return [
            change
            for name, change in self.changes.items()
            if name not in finished and all(awaited in finished for awaited in self._waits[name])
        ]

    def why_blocked(self, finished: Collection[str]) -> dict[str, list[str]]:
        """Each change that cannot start, with its unfinished direct prerequisites."""
        missing = {name: [a for a in awaited if a not in finished] for name, awaited in self._waits.items()}
        return {name: awaited for name, awaited in missing.items() if awaited and name not in finished}

    def _edges(self) -> Iterator[tuple[str, str, Rule]]:
        members: dict[tuple[str, bool], list[str]] = {}
        for change in self.changes.values():
            for group in (change.name, *change.groups):
                members.setdefault((group, change.op is Op.DELETE), []).append(change.name)
        for change in self.changes.values():
            for rule in change.rules:
                if rule.owner_deletes == (change.op is Op.DELETE):
                    for other in members.get((rule.group, rule.target_deletes), ()):
                        yield (change.name, other, rule) if rule.after else (other, change.name, rule)

    def _refuse_cycles(self) -> None:
        clear: set[str] = set()

        def visit(name: str, path: list[str]) -> None:
            if name in path:
                raise GraphError("changes wait for each other: " + " -> ".join([*path[path.index(name) :], name]))
            if name not in clear:
                for awaited in self._waits[name]:
                    visit(awaited, [*path, name])
                clear.add(name)

        for name in self.changes:
            visit(name, [])

    def _reachable(self, starts: Iterable[str]) -> set[str]:
        seen, queue = set[str](), list(starts)
        while queue:
            if (name := queue.pop()) not in seen:
                seen.add(name)
                queue.extend(self._waits[name])
        return seen

    def _prune(self) -> None:
        """Drops the no-ops that nothing waits for. No remaining change has an edge to one of them."""
        kept = self._reachable(c.name for c in self.changes.values() if c.op is not Op.NOOP or c.unconverged)
        self.changes = {name: change for name, change in self.changes.items() if name in kept}
        self._waits = {name: self._waits[name] for name in self.changes}
