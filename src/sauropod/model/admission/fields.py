"""Rules that hold for a field wherever in the spec it stands, because Kubernetes gets its value as it is."""

from collections.abc import Iterator

from pydantic import BaseModel

from sauropod.model.admission.kubernetes import check_embedded
from sauropod.model.admission.shapes import EMBEDDED
from sauropod.model.admission.values import MAX_PORT, VALUE_RULES, label_key, object_name
from sauropod.model.problems import Problem
from sauropod.model.spec import CRIJobEnvironmentSpec, FileObjectReference, HealthcheckProbeParams, LocalObjectReference

_NAMES = {"runtimeClassName": object_name, "hostAddressLabel": label_key, "hostAddressesLabel": label_key}
_CONTAINER_PORTS = ("httpPort", "httpsPort", "monitoringPort")
_NOT_CHECKED_HERE = ("jobResources", "imagePullSecrets")
"""The first may be added to `resources`, and only the sum has to be valid. The API server takes any of the second."""
_MAY_BE_UNNAMED = ("adminCredentials", "configOverrides")


def check_fields(model: BaseModel, path: str) -> Iterator[Problem]:
    for name, info in type(model).model_fields.items():
        key, value = info.alias or name, getattr(model, name)
        where = f"{path}.{key}"
        if value is None or key in _NOT_CHECKED_HERE or (key in _MAY_BE_UNNAMED and not value.name):
            continue
        if key in EMBEDDED:
            yield from check_embedded(value, EMBEDDED[key], where)
        elif isinstance(value, LocalObjectReference | FileObjectReference) and not value.name:
            yield Problem(f"{where}.name", "is required")
        elif isinstance(value, BaseModel):
            yield from check_fields(value, where)
        elif isinstance(value, list):
            for at, item in enumerate(value):
                yield from check_fields(item, f"{where}[{at}]") if isinstance(item, BaseModel) else ()
        elif message := _fault(model, key, value):
            yield Problem(where, message)


def _fault(model: BaseModel, key: str, value: object) -> str | None:
    if isinstance(model, HealthcheckProbeParams):
        return VALUE_RULES[f"Probe.{key}"](value)
    if isinstance(model, LocalObjectReference | FileObjectReference) and key == "name":
        return object_name(value)
    if isinstance(value, int) and (key in _CONTAINER_PORTS or key.lower().endswith("nodeport")):
        # Zero asks for any node port, and turns the metrics of the jobs' runtime off.
        lowest = 0 if key not in _CONTAINER_PORTS or isinstance(model, CRIJobEnvironmentSpec) else 1
        return None if lowest <= value <= MAX_PORT else f"must be between {lowest} and {MAX_PORT}"
    return _NAMES[key](value) if key in _NAMES and value else None
