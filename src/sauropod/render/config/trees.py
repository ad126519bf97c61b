"""Reads config files back, so that their differences can be given by path."""

import json
import tomllib
from collections.abc import Callable
from typing import Any

import yaml

from sauropod.render import yson

_READERS: dict[str, Callable[[str], Any]] = {
    "yson": lambda text: plain(yson.loads(text)),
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


def plain(value: Any) -> Any:
    """A YSON value with its attributes spelled as in YTsaurus's JSON."""
    if isinstance(value, yson.Attributed):
        inner = plain(value.value)
        return {"$attributes": plain(value.attributes), "$value": inner} if value.attributes else inner
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value
