"""Reads config files back, so that their differences can be given by path."""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import yaml

from sauropod.render import yson

_NEXT_SECTION = re.compile(r"(?<=;)\n(?= {4}[^ ])")
_READERS: dict[str, Callable[[str], Any]] = {
    "yson": lambda text: _yson_tree(text),
    "json": json.loads,
    "js": lambda text: json.loads(text.removeprefix("module.exports = ")),
    "toml": tomllib.loads,
    "conf": tomllib.loads,
    "yaml": lambda text: json.loads(json.dumps(yaml.load(text, yaml.CSafeLoader), default=str)),
}


def config_tree(file: str, text: str) -> Any:
    """The file's values as maps, lists and scalars. A file that cannot be read so gives a map of its lines."""
    try:
        return _READERS[file.rpartition(".")[2]](text)
    except (KeyError, ValueError, yaml.YAMLError):
        return {f"line {number}": line for number, line in enumerate(text.splitlines(), 1)}


def _yson_tree(text: str) -> Any:
    """Reads a file in our layout by its top-level keys, since most of them recur from one group to the next."""
    if text.startswith("{") and text.endswith("}"):
        with contextlib.suppress(yson.YsonError):
            return {key: item for part in _NEXT_SECTION.split(text[1:-1]) for key, item in _section(part).items()}
    return _plain(yson.loads(text))


@lru_cache(maxsize=64)
def _section(text: str) -> Any:
    return _plain(yson.loads(f"{{{text}}}"))


def _plain(value: Any) -> Any:
    """A YSON value with its attributes spelled as in YTsaurus's JSON."""
    if isinstance(value, yson.Attributed):
        inner = _plain(value.value)
        return {"$attributes": _plain(value.attributes), "$value": inner} if value.attributes else inner
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
