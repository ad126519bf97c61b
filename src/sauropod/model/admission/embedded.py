"""Checks the parts of a resource that are Kubernetes' own types, which the API server passes on unread."""

import json
from collections.abc import Collection
from typing import Any

from sauropod.model.admission.hints import field_hint
from sauropod.model.admission.shapes import SHAPES
from sauropod.model.documents import read_documents
from sauropod.model.problems import MOST_SHOWN, Problem, SpecError
from sauropod.model.quantity import parse_quantity

_SCALARS: dict[str, tuple[type, ...]] = {"str": (str,), "int": (int,), "bool": (bool,), "port": (int, str)}
_WANTED = {"str": "text", "int": "a whole number", "bool": "true or false", "port": "a port's number or name"}
_FOUND = {str: "text", int: "a number", float: "a fraction", bool: "a boolean", list: "a list", dict: "a mapping"}


def unknown_field(path: str, key: str, known: Collection[str], earlier: int = 0) -> Problem:
    """Refuses an unknown field. Hints are slow to find, so it has none after too many `earlier` problems."""
    hint = field_hint(path, key, known) if earlier < MOST_SHOWN else ""
    return Problem(f"{path}.{key}" if path else key, f"unknown field{hint}")


def wrong_type(path: str, wanted: str, value: Any) -> Problem:
    """Refuses a value of the wrong type without quoting it, since it could be a password."""
    hint = "; put it in quotes" if wanted == "text" and isinstance(value, int | float) else ""
    return Problem(path, f"must be {wanted}, not {_FOUND.get(type(value), 'empty')}{hint}")


def conform(value: Any, shape: str, path: str, problems: list[Problem], *, lenient: bool = False) -> Any:
    """The value without its null fields. What does not fit the shape is added to `problems`.

    `lenient` is how the upstream operator reads containers given as text: keys in any case, numbers for text.
    """
    if shape == "any":
        return value
    if shape == "quantity":
        return _quantity(value, path, problems, lenient)
    if shape in _SCALARS:
        if lenient and shape == "str" and isinstance(value, int | float):
            return json.dumps(value)
        if type(value) not in _SCALARS[shape]:
            problems.append(wrong_type(path, _WANTED[shape], value))
        return value
    container = list if shape.startswith("[") else dict
    if not isinstance(value, container):
        problems.append(wrong_type(path, _FOUND[container], value))
        return container()
    if isinstance(value, list):
        return [conform(item, shape[1:-1], f"{path}[{at}]", problems, lenient=lenient) for at, item in enumerate(value)]
    given = {key: item for key, item in value.items() if item is not None}
    if shape.startswith("{"):
        return {
            key: conform(item, shape[1:-1], f"{path}.{key}", problems, lenient=lenient) for key, item in given.items()
        }
    return _object(given, shape, path, problems, lenient)


def _object(given: dict[str, Any], shape: str, path: str, problems: list[Problem], lenient: bool) -> dict[str, Any]:
    members = SHAPES[shape]
    spellings = {key.lower(): key for key in members} if lenient else {}
    result = {}
    for written, item in given.items():
        key = spellings.get(written.lower(), written)
        if key in members:
            result[key] = conform(item, members[key].shape, f"{path}.{key}", problems, lenient=lenient)
        else:
            problems.append(unknown_field(path, key, members, len(problems)))
    if not lenient:
        missing = [key for key, member in members.items() if member.required and key not in result]
        problems += [Problem(f"{path}.{key}", "is required") for key in missing]
    return result


def _quantity(value: Any, path: str, problems: list[Problem], lenient: bool) -> Any:
    if lenient and isinstance(value, float):
        value = str(value)
    if type(value) not in (str, int):
        hint = f': write "{value}"' if isinstance(value, float) else ""
        problems.append(Problem(path, f"must be a whole number or a quantity as text{hint}"))
        return 0
    try:
        parse_quantity(value)
    except ValueError as error:
        problems.append(Problem(path, str(error)))
        return 0
    return value


def parse_container(text: str, path: str = "container") -> dict[str, Any]:
    """One entry of `sidecars` or `initContainers` as the JSON of a container. Raises SpecError."""
    try:
        documents = read_documents(text.encode(errors="replace"), embedded=True)
    except SpecError as error:
        raise SpecError(Problem(path, str(problem)) for problem in error.problems) from None
    if len(documents) != 1:
        raise SpecError([Problem(path, "must be the YAML of exactly one container")])
    problems: list[Problem] = []
    container: dict[str, Any] = conform(documents[0].value, "Container", path, problems, lenient=True)
    problems = problems or [
        Problem(f"{path}.{key}", "is required") for key in ("name", "image") if key not in container
    ]
    if problems:
        raise SpecError(problems)
    return container
