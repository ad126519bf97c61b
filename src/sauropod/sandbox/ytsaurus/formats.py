"""YSON and JSON on the wire. In memory a value is plain JSON, with attributes under `$attributes`."""

import json
import re
from typing import Any

from yt import yson

_EMPTY_COLLECTION = re.compile(rb"(?<=[\[{])\n *(?=[\]}])")
"""The client's writer breaks the line there, and the server's does not (core/yson/writer.cpp)."""


def attributed(value: Any, attributes: dict[str, Any]) -> Any:
    return {"$value": value, "$attributes": attributes} if attributes else value


def split(value: Any) -> tuple[Any, dict[str, Any]]:
    """A value and its attributes."""
    if isinstance(value, dict) and "$value" in value:
        return value["$value"], value.get("$attributes", {})
    return value, {}


def parse_yson(data: bytes) -> Any:
    return _from_yson(yson.loads(data, always_create_attributes=False, encoding=None))


def _from_yson(node: Any) -> Any:
    """Converts YSON to a plain value. A string may hold any bytes, and an unsigned number stays unsigned."""
    value: Any
    match node:
        case dict():
            value = {_from_yson(key): _from_yson(item) for key, item in node.items()}
        case list():
            value = [_from_yson(item) for item in node]
        case bytes():
            value = node.decode(errors="surrogateescape")
        case yson.YsonUint64():
            value = yson.YsonUint64(int(node))
        case _:
            value = yson.yson_to_json(node, print_attributes=False)
    return attributed(value, _from_yson(node.attributes) if getattr(node, "attributes", None) else {})


def _to_yson(node: Any) -> Any:
    value, attributes = split(node)
    match value:
        case dict():
            value = {key: _to_yson(item) for key, item in value.items()}
        case list() | tuple():
            value = [_to_yson(item) for item in value]
        case str():
            value = value.encode(errors="surrogateescape")
    return yson.to_yson_type(value, attributes=_to_yson(attributes), encoding=None) if attributes else value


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


def decode_rows(data: bytes, data_format: Any) -> Any:
    """Reads rows: a list without its brackets in YSON, and one to a line in JSON."""
    joined = data if split(data_format)[0] == "yson" else b",".join(line for line in data.splitlines() if line.strip())
    return decode(b"[" + joined + b"]", data_format)


def encode_rows(rows: list[Any], data_format: Any) -> bytes:
    end = b";\n" if split(data_format)[0] == "yson" else b"\n"
    return b"".join(encode(row, data_format).rstrip(b"\n") + end for row in rows)


def encode(value: Any, data_format: Any) -> bytes:
    name, options = split(data_format)
    if name == "yson":
        style = options.get("format", "binary")
        data: bytes = yson.dumps(_to_yson(value), yson_format=style)
        return data if style == "binary" else _EMPTY_COLLECTION.sub(b"", data).rstrip(b"\n") + b"\n"
    if name != "json":
        raise ValueError(f"Unsupported format {name!r}")
    data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogateescape")
    return data.decode("latin-1").encode() if options.get("encode_utf8", True) else data
