"""JSON, TOML and YAML in the very bytes that the upstream operator's Go libraries give. All three sort their keys."""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml


class FormatError(ValueError):
    """The value has no spelling in this format."""


def _positional(number: float) -> str:
    return f"{Decimal(repr(number)).normalize():f}"


def _compact(number: float) -> str:
    """The shortest digits, with an exponent when they stand far from the point."""
    digits = Decimal(repr(number)).normalize()
    if -4 <= digits.adjusted() < 6:
        return f"{digits:f}"
    return f"{digits.scaleb(-digits.adjusted()):f}e{digits.adjusted():+03d}"


_UNSAFE_IN_HTML = re.compile("[<>&\u2028\u2029]")


def to_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(key)}:{to_json(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    if isinstance(value, float):
        if not math.isfinite(value):
            raise FormatError("infinite and undefined numbers cannot be written")
        return _positional(value) if abs(value) < 1e21 else _compact(value)
    return _UNSAFE_IN_HTML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def to_javascript(value: Any) -> str:
    return f"module.exports = {to_json(value)}"


_BARE_TOML_KEY = re.compile(r"[A-Za-z0-9_-]+")


def to_toml(table: dict[str, Any]) -> str:
    return "".join(f"{line}\n" for line in _toml_lines(table, [])).removeprefix("\n")


def _holds_tables(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, dict) for item in value)
    return isinstance(value, dict)


def _toml_order(table: dict[str, Any]) -> list[str]:
    """Sorts a table's keys with plain values first, since one after a nested table would belong to that table."""
    return sorted(table, key=lambda key: (_holds_tables(table[key]), key))


def _toml_lines(table: dict[str, Any], path: list[str]) -> Iterator[str]:
    indent = "  " * len(path)
    for key in _toml_order(table):
        value, inner = table[key], [*path, _toml_key(key)]
        if isinstance(value, dict):
            if not path:
                yield ""
            yield f"{indent}[{'.'.join(inner)}]"
            yield from _toml_lines(value, inner)
        elif _holds_tables(value):
            for item in value:
                yield from ("", f"{indent}[[{'.'.join(inner)}]]")
                yield from _toml_lines(item, inner)
        elif value is not None:
            yield f"{indent}{inner[-1]} = {_toml_value(value)}"


def _toml_key(key: str) -> str:
    return key if _BARE_TOML_KEY.fullmatch(key) else _toml_value(key)


def _toml_value(value: Any) -> str:
    if value is None:
        raise FormatError("a TOML list cannot hold '#'")
    if isinstance(value, dict):
        keys = [key for key in _toml_order(value) if value[key] is not None]
        return "{" + ", ".join(f"{_toml_key(key)} = {_toml_value(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if isinstance(value, float):
        text = _compact(value) if math.isfinite(value) else str(value)
        return f"{text}.0" if text.lstrip("-").isdigit() else text
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


_YAML_WORDS = frozenset(
    spelling
    for word in ("", "~", "y", "n", "yes", "no", "on", "off", "true", "false", "null")
    for spelling in (word, word.title(), word.upper())
)
_YAML_NUMBER = re.compile(
    r"\.(nan|NaN|NAN)|[-+]?(\.(inf|Inf|INF)|0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]+|0[bB][01]+"
    r"|(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[0-9]+(:[0-5]?[0-9])+(\.[0-9]*)?)"
)
_YAML_DATE = re.compile(
    r"\d{4}-\d\d?-\d\d?( \d\d?:\d\d?:\d\d?(\.\d+)?|[Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d))?"
)


def to_yaml(value: Any) -> str:
    """YAML as Go's port of libyaml writes it, with no end marker. `_yaml_style` decides all quoting."""
    text: str = yaml.serialize(_yaml_node(value), Dumper=yaml.CBaseDumper, allow_unicode=True)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


def _yaml_node(value: Any) -> yaml.Node:
    tags = yaml.resolver.BaseResolver
    if isinstance(value, dict):
        pairs = [(_yaml_node(key), _yaml_node(value[key])) for key in sorted(value, key=_natural_order)]
        return yaml.MappingNode(tags.DEFAULT_MAPPING_TAG, pairs, flow_style=False)
    if isinstance(value, list):
        return yaml.SequenceNode(tags.DEFAULT_SEQUENCE_TAG, [_yaml_node(item) for item in value], flow_style=False)
    if isinstance(value, str):
        return yaml.ScalarNode(tags.DEFAULT_SCALAR_TAG, value, style=_yaml_style(value))
    if isinstance(value, float) and math.isfinite(value):
        is_integer = value.is_integer() and -(2**63) <= value < 2**64
        return yaml.ScalarNode(tags.DEFAULT_SCALAR_TAG, _positional(value + 0) if is_integer else _compact(value))
    return yaml.ScalarNode(tags.DEFAULT_SCALAR_TAG, to_json(value))


def _yaml_style(text: str) -> str | None:
    if "\n" in text:
        return "|"
    numeric = not text.startswith("_") and _YAML_NUMBER.fullmatch(text.replace("_", ""))
    return '"' if numeric or text in _YAML_WORDS or _YAML_DATE.fullmatch(text) else None


def _natural_order(key: str) -> list[tuple[bool, int, int, str]]:
    """Sorts keys as Go's YAML library does: punctuation, then numbers by their value, then letters."""
    return [
        (False, int(part), len(part), part) if part.isdecimal() else (part.isalpha(), 0, 0, part)
        for part in re.findall(r"\d{1,18}|.", key, re.DOTALL)
    ]
