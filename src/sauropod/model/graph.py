"""The change graph: changes declare what they wait for, and whatever is unblocked may start."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

N = TypeVar("N", bound=Hashable)
T = TypeVar("T")


class GraphError(Exception):
    pass


@dataclass(frozen=True)
class Change(Generic[N, T]):
    name: N
    """Unique in the graph, and also a group of one."""
    action: T
    groups: tuple[Hashable, ...] = ()
    after: tuple[Hashable, ...] = ()
    """The groups that it waits for. A group may have no members."""
    before: tuple[Hashable, ...] = ()
    """The groups that wait for it."""
    is_done: bool = False
    """It stays in the graph, and keeps its place in the order, only if a change that is not done depends on it."""


class Graph(Generic[N, T]):
    def __init__(self, changes: Iterable[Change[N, T]]) -> None:
        self.changes: dict[N, Change[N, T]] = {}
        members: dict[Hashable, list[N]] = {}
        for change in changes:
            if self.changes.setdefault(change.name, change) is not change:
                raise GraphError(f"two changes are named {change.name}")
            for group in (change.name, *change.groups):
                members.setdefault(group, []).append(change.name)
        self._waits = {
            name: dict.fromkeys(awaited for group in change.after for awaited in members.get(group, ()))
            for name, change in self.changes.items()
        }
        for name, change in self.changes.items():
            for waiter in (waiter for group in change.before for waiter in members.get(group, ())):
                self._waits[waiter][name] = None
        self._with_prerequisites(self.changes)  # refuses a cycle even among changes that are done
        kept = self._with_prerequisites(name for name, change in self.changes.items() if not change.is_done)
        self.changes = {name: change for name, change in self.changes.items() if name in kept}

    def unblocked(self, finished: Collection[N]) -> list[Change[N, T]]:
        """The unfinished changes whose prerequisites have all finished."""
        return [
            change
            for name, change in self.changes.items()
            if name not in finished and all(awaited in finished for awaited in self._waits[name])
        ]

    def why_blocked(self, finished: Collection[N]) -> dict[N, list[N]]:
        """Each change that cannot start, with its unfinished direct prerequisites."""
        missing = {name: [each for each in self._waits[name] if each not in finished] for name in self.changes}
        return {name: awaited for name, awaited in missing.items() if awaited and name not in finished}

    def _with_prerequisites(self, names: Iterable[N]) -> set[N]:
        """These changes and all that they wait for, directly or not. Raises GraphError for a cycle."""
        found: set[N] = set()

        def visit(name: N, path: list[N]) -> None:
            if name in path:
                cycle = [*path[path.index(name) :], name]
                raise GraphError(f"changes wait for each other: {' -> '.join(map(str, cycle))}")
            if name not in found:
                for awaited in self._waits[name]:
                    visit(awaited, [*path, name])
                found.add(name)

        for name in names:
            visit(name, [])
        return found
