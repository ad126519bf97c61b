"""Small pieces that every config is built from.

A config is a plain dict, and its keys are written in the order in which they were put in. That order is part of the
contract, since one changed byte restarts a component.
"""

import math
import posixpath
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, TypeVar

from sauropod.model.components import Group, locations_of
from sauropod.model.problems import Problem, SpecError
from sauropod.model.quantity import parse_quantity
from sauropod.model.rendered import Inputs
from sauropod.model.spec import ClusterFeatures, InstanceSpec, LocationSpec

Config = dict[str, Any]
T = TypeVar("T")

_NO_FEATURES = ClusterFeatures()


def present(**pairs: Any) -> Config:
    """A dict without the values that are None. `key=value or None` leaves out zero and emptiness too."""
    return {key: value for key, value in pairs.items() if value is not None}


def by_key(pairs: Mapping[str, T]) -> dict[str, T]:
    """Maps whose keys come from the user are written sorted."""
    return {key: pairs[key] for key in sorted(pairs)}


def given(value: T | None, default: T) -> T:
    """The value unless it is absent; zero, false and the empty string count as given."""
    return default if value is None else value


def whole(quantity: str | int | None) -> int | None:
    """A Kubernetes quantity, rounded up."""
    return None if quantity is None else math.ceil(parse_quantity(quantity))


def resource(resources: Mapping[str, Any] | None, name: str) -> Decimal:
    """How much of a resource a container may count on: its request, else its limit, else zero."""
    for bound in ("requests", "limits"):
        amounts = (resources or {}).get(bound) or {}
        if amount := parse_quantity(amounts.get(name, 0)):
            return amount
    return Decimal(0)


def join_path(directory: str, name: str) -> str:
    path = posixpath.normpath(f"{directory}/{name}" if directory else name)
    return path[1:] if path.startswith("//") else path


def features(inputs: Inputs) -> ClusterFeatures:
    return inputs.spec.cluster_features or _NO_FEATURES


def spec_of(group: Group, expected: type[T]) -> T:
    """The group's spec, as the type that its kind implies."""
    assert isinstance(group.spec, expected)
    return group.spec


def required_locations(group: Group, location_type: str) -> list[LocationSpec]:
    locations = locations_of(group.instance, location_type)
    if not locations:
        raise SpecError([Problem(f"{group.field_path}.locations", f"needs a location of type {location_type}")])
    return locations


def location_paths(spec: InstanceSpec, location_type: str) -> list[str]:
    return [location.path or "" for location in locations_of(spec, location_type)]
