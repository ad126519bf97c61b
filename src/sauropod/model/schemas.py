"""Pydantic models to CustomResourceDefinitions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import NullableSchema

from sauropod.model.marks import OUR_CRD

Schema = dict[str, Any]

_ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
_KEPT = frozenset(
    {"type", "description", "enum", "pattern", "format", "required", "multipleOf", "minimum", "maximum"}
    | {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
)


@dataclass(frozen=True)
class Column:
    """A column of `kubectl get`."""

    name: str
    json_path: str
    description: str = ""
    type: str = "string"
    priority: int = 0
    """Above 0, it is shown only by `-o wide`."""


def custom_resource_definition(
    group: str,
    version: str,
    kind: str,
    plural: str,
    short_names: Sequence[str],
    spec_model: type[BaseModel],
    status_model: type[BaseModel] | None,
    columns: Sequence[Column],
    *,
    categories: Sequence[str] = (),
    description: str = "",
    status_default: Mapping[str, Any] | None = None,
    status_subresource: bool = True,
    nullable: bool = True,
) -> dict[str, Any]:
    """A namespaced CRD. A field or model adds CEL rules with `x-kubernetes-validations` in `json_schema_extra`.

    Optional fields can be stored as null. Without `nullable` they can only be absent, as in Kubernetes' own kinds.
    """
    properties: Schema = {
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
        "spec": structural_schema(spec_model, nullable=nullable),
    }
    if status_model:
        properties["status"] = structural_schema(status_model, nullable=nullable)
        if status_default is not None:
            properties["status"]["default"] = dict(status_default)
    names = {"kind": kind, "listKind": f"{kind}List", "plural": plural, "singular": kind.lower()}
    served = {
        "name": version,
        "served": True,
        "storage": True,
        "additionalPrinterColumns": [_column(column) for column in columns],
        "subresources": {"status": {}} if status_model and status_subresource else None,
        "schema": {"openAPIV3Schema": _given({"type": "object", "description": description, "properties": properties})},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": {OUR_CRD: "true"}},
        "spec": {
            "group": group,
            "names": _given({**names, "shortNames": list(short_names), "categories": list(categories)}),
            "scope": "Namespaced",
            "versions": [_given(served)],
        },
    }


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _column(column: Column) -> dict[str, Any]:
    optional = _given({"description": column.description, "priority": column.priority})
    return {"name": column.name, "type": column.type, "jsonPath": column.json_path, **optional}


def structural_schema(model: type[BaseModel], *, nullable: bool = True) -> Schema:
    """The model's JSON schema in the subset that the API server takes: no references and no unions."""
    schema = model.model_json_schema(by_alias=True, schema_generator=GenerateJsonSchema if nullable else _NeverNull)
    return _convert(schema, schema.get("$defs", {}), ())


def _convert(schema: Schema, definitions: Schema, enclosing: tuple[str, ...]) -> Schema:
    rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf", "oneOf")}
    if reference := schema.get("$ref"):
        # A structural schema cannot be recursive, so a model inside itself is left unchecked.
        target = {"type": "object"} if reference in enclosing else definitions[reference.rpartition("/")[2]]
        return _convert(target | rest, definitions, (*enclosing, reference))
    if union := schema.get("anyOf") or schema.get("oneOf"):
        options = [option for option in union if option.get("type") != "null"]
        if {option.get("type") for option in options} == {"integer", "string"}:
            rest["x-kubernetes-int-or-string"] = True
        converted = _convert(options[0] | rest if len(options) == 1 else rest, definitions, enclosing)
        return _nullable(converted) if len(options) < len(union) else converted
    result = _keywords(schema)
    if schema.get("type") == "array":
        result["items"] = _convert(schema.get("items", {}), definitions, enclosing)
    elif schema.get("type") == "object":
        result |= _members(schema, definitions, enclosing)
    elif "type" not in schema and "x-kubernetes-int-or-string" not in schema:
        result |= _ANYTHING
    return result


def _nullable(schema: Schema) -> Schema:
    """The schema with null allowed. A pattern replaces an `enum`, under which the API server refuses any null."""
    result = {key: value for key, value in schema.items() if key != "enum"} | {"nullable": True}
    if "enum" in schema and schema.get("type") == "string":
        result["pattern"] = f"^({'|'.join(map(re.escape, schema['enum']))})$"
    return result


class _NeverNull(GenerateJsonSchema):
    def nullable_schema(self, schema: NullableSchema) -> Schema:
        return self.generate_inner(schema["schema"])


def _members(schema: Schema, definitions: Schema, enclosing: tuple[str, ...]) -> Schema:
    others = schema.get("additionalProperties", "properties" not in schema)
    if isinstance(others, dict):
        return {"additionalProperties": _convert(others, definitions, enclosing)}
    properties = {key: _convert(each, definitions, enclosing) for key, each in schema.get("properties", {}).items()}
    return _given({"properties": properties}) | (_ANYTHING if others else {})


def _keywords(schema: Schema) -> Schema:
    result = {key: value for key, value in schema.items() if key in _KEPT or key.startswith("x-kubernetes-")}
    if schema.get("default") is not None:
        result["default"] = _without_nulls(schema["default"])
    if "const" in schema:
        result["enum"] = [schema["const"]]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if exclusive in schema:
            result |= {bound: schema[exclusive], exclusive: True}
    if result.get("format") == "duration":  # Kubernetes means Go's `1h30m` by this, and pydantic writes ISO 8601.
        del result["format"]
    for bits in (32, 64):
        if result.get("maximum") == 2 ** (bits - 1) - 1:
            del result["maximum"]
            result["format"] = f"int{bits}"
        if result.get("minimum") == -(2 ** (bits - 1)):
            del result["minimum"]
    return result


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
