"""Status conditions, with the meaning that Flux, Helm and `kubectl wait` give them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal

from sauropod.model.wire import StoredModel

READY, RECONCILING, STALLED = "Ready", "Reconciling", "Stalled"
CREDENTIALS, OLD_TOKEN_IN_USE = "CredentialsApplied", "OldTokenInUse"
"""A type, and its reason while pods may hold a token that has been replaced."""
NEGATIVE = frozenset({RECONCILING, STALLED})
"""The types for which True is bad news."""
MESSAGE_LIMIT = 32768

Status = Literal["True", "False", "Unknown"]
_FIRST = (STALLED, RECONCILING, READY)
_OPPOSITE: dict[Status, Status] = {"True": "False", "False": "True", "Unknown": "Unknown"}


class Condition(StoredModel):
    type: str
    status: Status
    reason: str
    message: str = ""
    observed_generation: int | None = None
    last_transition_time: datetime


class Conditions:
    """The conditions of one object, being edited at one generation and one moment."""

    def __init__(self, existing: Iterable[Condition], generation: int, now: datetime) -> None:
        self._by_type = {condition.type: condition for condition in existing}
        self._generation = generation
        self._now = now.replace(microsecond=0)

    def __iter__(self) -> Iterator[Condition]:
        return iter(sorted(self._by_type.values(), key=_order))

    def get(self, type: str) -> Condition | None:
        return self._by_type.get(type)

    def is_true(self, type: str) -> bool:
        return type in self._by_type and self._by_type[type].status == "True"

    def set(self, type: str, status: bool | Status, reason: str, message: str = "") -> None:
        """Sets a condition at this generation. Its time moves only when the status, reason or message does."""
        text: Status = status if isinstance(status, str) else "True" if status else "False"
        if len(encoded := message.encode()) > MESSAGE_LIMIT:
            message = encoded[: MESSAGE_LIMIT - 3].decode(errors="ignore") + "..."
        old = self.get(type)
        unchanged = old if old and (old.status, old.reason, old.message) == (text, reason, message) else None
        self._by_type[type] = Condition(
            type=type,
            status=text,
            reason=reason,
            message=message,
            observed_generation=self._generation,
            last_transition_time=unchanged.last_transition_time if unchanged else self._now,
        )

    def delete(self, *types: str) -> None:
        for type in types:
            self._by_type.pop(type, None)

    def mark_reconciling(self, reason: str, message: str) -> None:
        self.delete(STALLED)
        self.set(RECONCILING, True, reason, message)

    def mark_stalled(self, reason: str, message: str) -> None:
        self.delete(RECONCILING)
        self.set(STALLED, True, reason, message)

    def summarize(self, target: str, types: Sequence[str]) -> None:
        """Sets `target` from the worst of this object's own `types`; earlier types win ties."""
        self._merge(target, [("", self._by_type[type]) for type in types if type in self._by_type])

    def aggregate(self, target: str, sources: Mapping[str, Condition | None]) -> None:
        """Sets `target` from the worst of one condition per named source, and counts those that are well.

        A source without a condition counts as Unknown rather than being passed over.
        """
        members = [(name, condition or self._unknown(target)) for name, condition in sources.items()]
        well = sum(_health(condition) == "True" for _, condition in members)
        self._merge(target, members, f"{well} of {len(members)} ready")

    def mirror(self, target: str, source: Iterable[Condition], fallback: tuple[bool, str, str] | None = None) -> None:
        """Copies another object's Ready under the type `target`."""
        if ready := next((condition for condition in source if condition.type == READY), None):
            self.set(target, ready.status, ready.reason, ready.message)
        elif fallback:
            self.set(target, *fallback)

    def _unknown(self, type: str) -> Condition:
        return Condition(
            type=type, status="Unknown", reason="Unknown", message="not observed", last_transition_time=self._now
        )

    def _merge(self, target: str, members: list[tuple[str, Condition]], counter: str = "") -> None:
        if not members:
            return
        name, worst = min(members, key=lambda member: _severity(member[1]))
        health = _health(worst)
        # The source goes into the message: the schema of a reason allows no spaces.
        detail = f"{name}: {worst.message}" if name else worst.message
        message = detail if not counter else counter if health == "True" else f"{counter}; {detail}"
        self.set(target, _OPPOSITE[health] if target in NEGATIVE else health, worst.reason, message)


def _order(condition: Condition) -> tuple[int, str]:
    return (_FIRST.index(condition.type) if condition.type in _FIRST else len(_FIRST), condition.type)


def _health(condition: Condition) -> Status:
    return _OPPOSITE[condition.status] if condition.type in NEGATIVE else condition.status


def _severity(condition: Condition) -> tuple[int, bool]:
    """Sorts conditions worst first: unhealthy, then Unknown, then healthy."""
    health, negative = _health(condition), condition.type in NEGATIVE
    return (("False", "Unknown", "True").index(health), negative if health == "True" else not negative)
