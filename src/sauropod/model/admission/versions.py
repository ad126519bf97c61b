"""Version ranges in the syntax that Helm uses: `~0.36`, `>=0.30, <1`, `0.30 - 0.40 || 1.x`."""

import re
from itertools import takewhile

UPSTREAM_VERSION = (0, 36, 0)
"""The release of the upstream operator whose behaviour Sauropod matches."""

_PART = r"(?:[0-9]{1,18}|[xX*])"
_TAIL = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_TERM = re.compile(rf"(!=|>=|=>|<=|=<|~>|[=<>~^]|)v?({_PART}(?:\.{_PART}){{0,2}})(-{_TAIL})?(?:\+{_TAIL})?")


def satisfies(version: tuple[int, int, int], constraint: str) -> bool:
    """Whether the version is in the range. Raises ValueError if the constraint is malformed."""
    # Lists, not generators, so that a malformed term is found even where the answer is already known.
    results = [[_holds(version, term) for term in _terms(option)] for option in constraint.split("||")]
    return any(map(all, results))


def _terms(option: str) -> list[str]:
    text = re.sub(r"(?<![^ ,])([^ ,]+) - ([^ ,]+)", r">=\1 <=\2", " ".join(option.split()))
    return re.split(r" ?, ?| ", re.sub(r"(?<=[=<>~^]) ", "", text))


def _holds(version: tuple[int, int, int], term: str) -> bool:
    match = _TERM.fullmatch(term)
    if match is None:
        raise ValueError(f"{term!r} is not a version constraint")
    operator, numbers, prerelease = match.groups()
    given = tuple(map(int, takewhile(str.isdigit, numbers.split("."))))
    lowest = (*given, 0, 0, 0)[:3]

    def shares(parts: int) -> bool:
        return version[: len(given)][:parts] == given[:parts]

    # A partial version stands for all that start with it; a prerelease lies just below its release.
    below = version < lowest
    within = shares(3) and not (prerelease and len(given) == 3)
    above = not below and not within
    match operator:
        case "" | "=":
            return within
        case "!=":
            return not within
        case "<":
            return below
        case ">":
            return above
        case "<=" | "=<":
            return not above
        case ">=" | "=>":
            return not below
        case "^":
            return not below and shares(next((at + 1 for at, part in enumerate(given) if part), 3))
        case _:
            return not below and (shares(2) or given == (0, 0, 0))
