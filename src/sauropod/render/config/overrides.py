"""Turns a config into its file's text, with the user's `configOverrides` merged in."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sauropod.model.problems import Problem, SpecError
from sauropod.model.rendered import Inputs
from sauropod.render import yson
from sauropod.render.config import formats
from sauropod.render.config.values import Config

_FORMAT_BY_SUFFIX: dict[str, Callable[[Any], str]] = {
    "json": formats.to_json,
    "js": formats.to_javascript,
    "toml": formats.to_toml,
    "conf": formats.to_toml,
    "yaml": formats.to_yaml,
}


def override_keys(config_map: str, file: str) -> tuple[str, str]:
    """The key for this file in every ConfigMap, then the key for this ConfigMap alone, which wins."""
    return file, f"{config_map}--{file}"


def override_problem(key: str, message: str) -> Problem:
    return Problem("spec.configOverrides", f"key {key}: {message}")


@lru_cache(maxsize=8)
def read_override(text: str) -> Any:
    """Reads an override once for all the groups that take it, so none may change the result."""
    return yson.loads(text)


def file_text(inputs: Inputs, config_map: str, file: str, config: Config) -> str:
    keys = [key for key in override_keys(config_map, file) if key in inputs.overrides]
    for key in keys:
        config = _merged(config, _parsed(key, inputs.overrides[key]))
    if file.endswith(".yson"):
        return yson.dumps(config, sort_keys=bool(keys))
    encode = _FORMAT_BY_SUFFIX[file.rpartition(".")[2]]
    try:
        return encode(_plain(config) if keys else config)
    except formats.FormatError as error:
        raise SpecError([override_problem(" or ".join(keys), f"does not fit {file}: {error}")]) from error


def _parsed(key: str, text: str) -> Config:
    try:
        value = read_override(text)
    except yson.YsonError as error:
        raise SpecError([override_problem(key, f"is not YSON: {error}")]) from error
    if isinstance(value, yson.Attributed):
        value = value.value
    if not isinstance(value, dict | None):
        raise SpecError([override_problem(key, "must be a YSON map, such as {logging={flush_period=1000}}")])
    return value or {}


def _merged(base: Any, override: Any) -> Any:
    """Maps merge, and anything else is replaced. Nothing is changed in place, since configs share their parts."""
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {key: _merged(base.get(key), value) for key, value in override.items()}
    return override


def _plain(value: Any) -> Any:
    """What is left of a YSON value in another format. Upstream gets there through YSON text, with its six decimals."""
    if isinstance(value, yson.Attributed):
        return {"Attrs": _plain(value.attributes), "Value": _plain(value.value)}
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, str) and any("\udc80" <= character <= "\udcff" for character in value):
        raise formats.FormatError("a string is not UTF-8")
    return round(value, 6) if isinstance(value, float) else value
