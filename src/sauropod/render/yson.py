"""Text YSON, YTsaurus's data format, laid out byte for byte as the upstream operator lays it out.

Values are Python's own, with `None` for the entity `#`, plus `Unsigned` and `Attributed`. A YSON string is bytes:
those that are not UTF-8 travel in a `str` as surrogate escapes.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

MAX_DEPTH = 100
"""How deep `loads` lets containers nest, which keeps every walk of a value inside Python's recursion limit."""


class Unsigned(int):
    """A uint64, written `1u`."""


@dataclass(frozen=True)
class Attributed:
    """A value with attributes, written `<key=1>value`."""

    attributes: dict[str, Any]
    value: Any


class YsonError(ValueError):
    """The text is not YSON. The message gives line and column, and never quotes the text, which may be private."""


def dumps(value: Any, *, sort_keys: bool = False) -> str:
    """Write one item a line, indented by four spaces, with no newline at the end."""
    return _write(value, "\n", sort_keys)


def loads(text: str) -> Any:
    """Read one value, or raise `YsonError`."""
    return _Parser(text).document()


def _write(value: Any, newline: str, sort_keys: bool) -> str:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, dict):
        return f"{{{_write_pairs(value, newline, sort_keys)}}}"
    if isinstance(value, list | tuple):
        inner = newline + "    "
        return f"[{''.join([f'{inner}{_write(item, inner, sort_keys)};' for item in value])}{newline}]"
    if isinstance(value, Attributed):
        return (
            f"<{_write_pairs(value.attributes, newline, sort_keys)}>{newline}{_write(value.value, newline, sort_keys)}"
        )
    return _scalar(value)


def _write_pairs(pairs: Mapping[str, Any], newline: str, sort_keys: bool) -> str:
    inner = newline + "    "
    keys = sorted(pairs) if sort_keys else pairs
    return "".join([f"{inner}{_string(key)}={_write(pairs[key], inner, sort_keys)};" for key in keys]) + newline


def _scalar(value: Any) -> str:
    if value is None:
        return "#"
    if isinstance(value, bool):
        return "%true" if value else "%false"
    if isinstance(value, int):
        return f"{value:d}u" if isinstance(value, Unsigned) else f"{value:d}"
    if isinstance(value, float):
        return f"{value:f}" if math.isfinite(value) else f"%{value}"
    raise TypeError(f"YSON cannot hold a {type(value).__name__}")


_BARE = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f\udc80-\udcff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_OCTAL_DIGITS = frozenset("01234567")
_HEX_DIGITS = frozenset("0123456789abcdefABCDEF")


@lru_cache(maxsize=8192)
def _string(text: str) -> str:
    if _BARE.fullmatch(text):
        return text
    # Upstream takes the replacement character for broken UTF-8, and escapes its three bytes.
    return '"' + _NEEDS_ESCAPE.sub(_escape, text.replace("\ufffd", "\udcef\udcbf\udcbd")) + '"'


def _escape(match: re.Match[str]) -> str:
    """Pick the shortest escape that the next character cannot be mistaken for a part of."""
    if match[0] in _ESCAPES:
        return _ESCAPES[match[0]]
    byte, following = ord(match[0]) & 0xFF, match.string[match.end() : match.end() + 1]
    if byte < 8 and following not in _OCTAL_DIGITS:
        return f"\\{byte}"
    return f"\\{byte:03o}" if following in _HEX_DIGITS else f"\\x{byte:02X}"


_SPACE = re.compile(r"[ \t\n\v\f\r]*")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"|[A-Za-z_][A-Za-z0-9_.-]*', re.DOTALL)
_NUMBER = re.compile(r"(?P<unsigned>[0-9]+)u|[+-]?(?:[0-9]+|(?=\.[0-9]))(?P<real>(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)?)")
_KEYWORDS = {
    "#": None,
    "%true": True,
    "%false": False,
    "%nan": math.nan,
    "%inf": math.inf,
    "%+inf": math.inf,
    "%-inf": -math.inf,
}
_ESCAPED = re.compile(
    rb"\\(?:(?P<octal>[0-3][0-7]{0,2}|[4-7][0-7]?)|x(?P<hex>[0-9a-fA-F]{2})"
    rb"|(?P<point>u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(?P<other>.))",
    re.DOTALL,
)
_CONTROLS = {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}


def _unescape(match: re.Match[bytes]) -> bytes:
    if match["octal"]:
        return bytes([int(match["octal"], 8)])
    if match["hex"]:
        return bytes([int(match["hex"], 16)])
    if match["point"]:
        point = int(match["point"][1:], 16)
        return ("\ufffd" if 0xD800 <= point <= 0xDFFF or point > 0x10FFFF else chr(point)).encode()
    return _CONTROLS.get(match["other"], match["other"])


class _Parser:
    """Recursive descent; between calls, `position` is never on white space."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.advance(0)

    def document(self) -> Any:
        value = self.value(0)
        if self.position < len(self.text):
            raise self.error("expected the end of the text")
        return value

    def advance(self, position: int) -> None:
        space = _SPACE.match(self.text, position)
        assert space
        self.position = space.end()

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        if found:
            self.advance(self.position + len(token))
        return found

    def error(self, message: str) -> YsonError:
        line = self.text.count("\n", 0, self.position) + 1
        column = self.position - self.text.rfind("\n", 0, self.position)
        if self.text.startswith("\ufeff", self.position):
            message += ", found a byte order mark"
        return YsonError(f"line {line}, column {column}: {message}")

    def value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise self.error(f"nested deeper than {MAX_DEPTH} levels")
        attributes = self.pairs(">", depth) if self.take("<") else None
        if self.take("{"):
            value: Any = self.pairs("}", depth)
        elif self.take("["):
            value = self.items(depth)
        else:
            value = self.scalar()
        return value if attributes is None else Attributed(attributes, value)

    def pairs(self, closer: str, depth: int) -> dict[str, Any]:
        pairs = {}
        while not self.take(closer):
            key = self.string()
            if key is None:
                raise self.error(f"expected a key or '{closer}'")
            if not self.take("="):
                raise self.error("expected '='")
            pairs[key] = self.value(depth + 1)
            self.separator(closer)
        return pairs

    def items(self, depth: int) -> list[Any]:
        items = []
        while not self.take("]"):
            items.append(self.value(depth + 1))
            self.separator("]")
        return items

    def separator(self, closer: str) -> None:
        if not self.take(";") and not self.text.startswith(closer, self.position):
            raise self.error(f"expected ';' or '{closer}'")

    def string(self) -> str | None:
        match = _STRING.match(self.text, self.position)
        if not match:
            return None
        self.advance(match.end())
        if match[1] is None:
            return match[0]
        return _ESCAPED.sub(_unescape, match[1].encode(errors="surrogateescape")).decode(errors="surrogateescape")

    def scalar(self) -> Any:
        if (string := self.string()) is not None:
            return string
        if match := _NUMBER.match(self.text, self.position):
            return self.number(match)
        for keyword, value in _KEYWORDS.items():
            if self.take(keyword):
                return value
        raise self.error("a string is never closed" if self.text.startswith('"', self.position) else "expected a value")

    def number(self, match: re.Match[str]) -> int | float:
        digits = match["unsigned"] or match[0]
        rounded = float(digits)
        if match["real"] and math.isfinite(rounded):
            self.advance(match.end())
            return rounded
        allowed = range(2**64) if match["unsigned"] else range(-(2**63), 2**63)
        if match["real"] or len(digits) > 100 or int(digits) not in allowed:
            raise self.error("the number does not fit in 64 bits")
        self.advance(match.end())
        return Unsigned(digits) if match["unsigned"] else int(digits)
