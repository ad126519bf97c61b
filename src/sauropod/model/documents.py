"""YAML or JSON bytes to the JSON values that kubectl would send for them.

PyYAML's own loader reads `1:30`, `1e3`, `y` and dates differently from kubectl, refuses a reused anchor name and
accepts a repeated key, so values are built here from the parser's events.
"""

import codecs
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from sauropod.model.problems import Problem, SpecError

MAX_BYTES = 4 * 2**20
"""Limits the file, and also its text once aliases are expanded."""
MAX_VALUES = 200_000
MAX_DEPTH = 100
MAX_EXPANSION = 8

_WORDS: dict[str, bool | None] = {
    spelling: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"), (None, "~ null"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_OCTAL = re.compile(r"[-+]?0[0-7]{1,22}")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]{1,22}|0[bB][01]{1,64})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
_JSON_ESCAPE = re.compile(rb"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})")


class Document(NamedTuple):
    line: int
    value: Any


def read_documents(data: bytes, *, embedded: bool = False) -> list[Document]:
    """Every document that is not empty. Raises SpecError with the line of the first fault.

    A spec can hold many `embedded` texts, so their aliases are limited in proportion to each text.
    """
    if len(data) > MAX_BYTES:
        raise SpecError([Problem("", f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB")])
    if data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        data = _JSON_ESCAPE.sub(_joined_surrogates, data)
    try:
        documents = list(
            _Builder(yaml.parse(data, Loader=yaml.CSafeLoader), len(data) if embedded else None).documents()
        )
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, data) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise _refusal(line, f"not text in UTF-8, or in UTF-16 with a byte order mark ({error.reason})") from None
    # Aliases share their value until here. Callers get trees that they can edit and print.
    return [Document(line, json.loads(json.dumps(value))) for line, value in documents if value is not None]


def _joined_surrogates(escape: re.Match[bytes]) -> bytes:
    """Joins each character that JSON escapes as a surrogate pair, which a YAML parser does not read."""
    return str(json.loads(b'"%b"' % escape[1])).encode() if escape[1] else escape[0]


def _refusal(line: int, message: str) -> SpecError:
    return SpecError([Problem(f"line {line}", message)])


def _syntax_error(error: yaml.MarkedYAMLError, data: bytes) -> SpecError:
    line = error.problem_mark.line if error.problem_mark else 0
    message = f"not valid YAML: {error.problem}"
    if error.context_mark and error.context_mark.line != line:
        message += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    text = b"".join(data.splitlines()[line : line + 1])
    if text.lstrip(b" ").startswith(b"\t"):
        message += "; indent with spaces, not tabs"
    return _refusal(line + 1, message)


def _plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    digits = text.replace("_", "") if text[0] in "+-0123456789" else text
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        # JSON has one kind of number: kubectl sends `1e3` and `2.0` as `1000` and `2`.
        return int(number) if number.is_integer() and abs(number) < 1e21 else number
    return text


def _scalar(event: yaml.ScalarEvent, line: int) -> Any:
    tag = (event.tag or "").removeprefix(_TAG)
    if tag in ("str", "timestamp", "!") or (not tag and event.style):
        return event.value
    if _NOT_FINITE.fullmatch(event.value):
        raise _refusal(line, f"{event.value} is not a number that Kubernetes accepts; quote it if it is text")
    value = _plain_scalar(event.value)
    if tag and type(value) not in _TAGGED_TYPES.get(tag, ()):
        raise _refusal(line, "cannot read a value with this tag; quote it if it is text that starts with !")
    return value


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


@dataclass(frozen=True)
class _Anchored:
    value: Any
    values: int
    characters: int
    height: int


class _Builder:
    """Builds values from YAML. An alias counts at its full size, so nothing is expanded before it is refused."""

    def __init__(self, events: Iterator[yaml.Event], embedded_size: int | None) -> None:
        self._events, self._embedded_size = events, embedded_size
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0

    def documents(self) -> Iterator[Document]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                self._anchors.clear()
                yield Document(_line(event), self._node(event, 1))

    def _charge(self, line: int, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise _refusal(line, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._embedded_size and self._values + self._characters > MAX_EXPANSION * self._embedded_size:
            raise _refusal(line, f"its aliases expand the text past the limit of {MAX_EXPANSION} times its length")
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            limit = f"{MAX_VALUES:,} values" if self._values > MAX_VALUES else f"{MAX_BYTES // 2**20} MiB"
            raise _refusal(line, f"with its aliases expanded, the file is past the limit of {limit}")

    def _node(self, event: yaml.NodeEvent, depth: int) -> Any:
        line = _line(event)
        if isinstance(event, yaml.AliasEvent):
            target = self._anchors.get(event.anchor or "")
            if target is None:
                raise _refusal(
                    line, "this alias has no complete anchor before it; quote it if it is text that starts with *"
                )
            self._charge(line, target.values, target.characters, depth + target.height)
            return target.value
        self._anchors.pop(event.anchor or "", None)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        value = self._content(event, line, depth)
        if event.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = _Anchored(value, *size)
        self._deepest = max(self._deepest, deepest)
        return value

    def _content(self, event: yaml.NodeEvent, line: int, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self._charge(line, 1, len(event.value), depth)
            return _scalar(event, line)
        self._charge(line, 1, 0, depth)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._node(item, depth + 1) for item in self._children()]
        return self._mapping(depth + 1)

    def _children(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        lines: dict[str, int] = {}
        children = self._children()
        for event in children:
            line = _line(event)
            key = self._node(event, depth)
            value = self._node(next(children), depth)
            if key == "<<" and isinstance(event, yaml.ScalarEvent) and not event.style:
                _merge(mapping, lines, value, line)
                continue
            if key is None or isinstance(key, list | dict):
                raise _refusal(line, "a key must be text; is this a template that has not been filled in?")
            key = key if isinstance(key, str) else json.dumps(key)
            if key in lines:
                raise _refusal(line, f"duplicate key {key!r}, first given on line {lines[key]}")
            mapping[key], lines[key] = value, line
        return mapping


def _merge(mapping: dict[str, Any], lines: dict[str, int], value: Any, line: int) -> None:
    merged: dict[str, Any] = {}
    for source in reversed(value if isinstance(value, list) else [value]):
        if not isinstance(source, dict):
            raise _refusal(line, "the merge key << takes a mapping or a list of mappings")
        merged |= source
    for key, item in merged.items():
        # Here kubectl lets the merged value win and YAML says the opposite, so either reading would mislead someone.
        if key in lines and mapping[key] != item:
            raise _refusal(line, f"kubectl would let this merge overwrite {key!r} of line {lines[key]}; put << first")
    mapping |= merged
