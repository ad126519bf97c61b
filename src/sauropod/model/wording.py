"""Components, times and durations as a person reads them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from sauropod.model.components import KINDS

_PLURALS = {kind.short: kind.plural or f"{kind.slug.replace('-', ' ')}s" for kind in KINDS.values()}


def kind_of(key: str) -> str:
    """The kind of a component in words: `exec nodes` for the key `end-gpu`."""
    return _PLURALS.get(key.partition("-")[0], key)


def named(*keys: str) -> str:
    """Components in words, with the keys that their pods bear: `masters (ms), data nodes (dnd, dnd-ssd)`."""
    by_kind = defaultdict(list)
    for key in keys:
        by_kind[kind_of(key)].append(key)
    return ", ".join(kind if own == [kind.lower()] else f"{kind} ({', '.join(own)})" for kind, own in by_kind.items())


def kinds_of(keys: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(map(kind_of, keys)))


def duration(seconds: float) -> str:
    """A duration in its two largest units: `45s`, `3m 5s`, `2d 4h`."""
    left = round(abs(seconds))
    parts: list[str] = []
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count}{unit}")
    return " ".join(part for part in parts[:2] if part[0] != "0") or "0s"


def moment(at: datetime, now: datetime) -> str:
    """A time and how far off it is: `06:10:02 UTC (3m 5s ago)`. Another day's has its date."""
    at, seconds = at.astimezone(UTC), (at - now).total_seconds()
    day = "" if at.date() == now.astimezone(UTC).date() else f"{at:%Y-%m-%d} "
    return f"{day}{at:%H:%M:%S} UTC ({f'in {duration(seconds)}' if seconds > 0 else f'{duration(seconds)} ago'})"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """A list that may be long: `dnd-9, dnd-8, dnd-7 and 5 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
