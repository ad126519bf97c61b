"""YSON and JSON on the wire. In memory a value is plain JSON, with attributes under `$attributes`."""

import json
from typing import Any

from yt import yson


def attributed(value: Any, attributes: dict[str, Any]) -> Any:
    return {"$value": value, "$attributes": attributes} if attributes else value


def split(value: Any) -> tuple[Any, dict[str, Any]]:
    """A value and its attributes."""
    if isinstance(value, dict) and "$value" in value:
        return value["$value"], value.get("$attributes", {})
    return value, {}


def parse_yson(data: bytes) -> Any:
    return yson.yson_to_json(yson.loads(data, always_create_attributes=False))


def decode(data: bytes, data_format: Any) -> Any:
    name, options = split(data_format)
    if name == "yson":
        return parse_yson(data)
    if name != "json":
        raise ValueError(f"Unsupported format {name!r}")
    value = json.loads(data)
    if options.get("encode_utf8", True):  # YTsaurus's JSON carries one byte in each character.
        return json.loads(json.dumps(value, ensure_ascii=False).encode("latin-1"))
    return value


def encode(value: Any, data_format: Any) -> bytes:
    name, options = split(data_format)
    if name == "yson":
        style = options.get("format", "binary")
        data: bytes = yson.dumps(yson.json_to_yson(value), yson_format=style)
        return data if style == "binary" else data.rstrip(b"\n") + b"\n"
    if name != "json":
        raise ValueError(f"Unsupported format {name!r}")
    data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
    return data.decode("latin-1").encode() if options.get("encode_utf8", True) else data
