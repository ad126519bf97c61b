"""What every part of the spec is made from."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema

from sauropod.model.quantity import parse_quantity

NO_EFFECT = "Has no effect."
"""Opens the description of a field that is accepted only so that existing resources stay valid."""


def json_name(attribute: str) -> str:
    first, *rest = attribute.rstrip("_").split("_")
    return first + "".join(word.capitalize() for word in rest)


class SpecModel(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=json_name,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )


def field(description: str, default: Any = None, *, schema: dict[str, Any] | None = None, **bounds: Any) -> Any:
    """A field with its help text. A default of `...` makes it required; `list` or `dict` makes it empty.

    `schema` holds keywords for the CRD alone. `minItems` belongs there: an absent list reads as an empty one,
    which must still load after it has been stored.
    """
    if default in (list, dict):
        return Field(default_factory=default, description=description, json_schema_extra=schema, **bounds)
    return Field(default, description=description, json_schema_extra=schema, **bounds)


def rule(expression: str, message: str) -> dict[str, Any]:
    """A CEL rule that the API server enforces, to be given as a field's `schema`."""
    return {"x-kubernetes-validations": [{"rule": expression, "message": message}]}


def _checked_quantity(value: str | int) -> str | int:
    parse_quantity(value)
    return value


_QUANTITY_PATTERN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+\.?[0-9]*|\.[0-9]+))?$"

Quantity = Annotated[
    str | int,
    AfterValidator(_checked_quantity),
    WithJsonSchema({"x-kubernetes-int-or-string": True, "pattern": _QUANTITY_PATTERN}),
]
Int32 = Annotated[int, Field(ge=-(2**31), le=2**31 - 1)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Int64 = Annotated[int, Field(ge=-(2**63), le=2**63 - 1)]

KubernetesObject = dict[str, Any]
"""A type of Kubernetes' own, kept as the JSON that the user wrote."""

SET = {"x-kubernetes-list-type": "set"}


class LocalObjectReference(SpecModel):
    name: str = field("Name of an object in the cluster's namespace.", "")
