"""The `Ytsaurus` resources in a file that a user would give to `kubectl apply`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sauropod.model import marks
from sauropod.model.admission import check_spec, parse_spec
from sauropod.model.admission.embedded import conform, unknown_field
from sauropod.model.admission.names import DNS_LABEL
from sauropod.model.documents import MAX_BYTES, Document, read_documents
from sauropod.model.marks import API_VERSION
from sauropod.model.policy import Policy
from sauropod.model.problems import Problem, SpecError
from sauropod.model.rendered import Inputs, Manifest

__all__ = ["MAX_BYTES", "Resource", "load_resources"]

_TOP_LEVEL = ("apiVersion", "kind", "metadata", "spec", "status")


@dataclass(frozen=True)
class Resource:
    manifest: Manifest
    """The document as it was written."""
    inputs: Inputs
    missing_overrides: str | None = None
    """The name of the `configOverrides` ConfigMap if the file does not hold it; `inputs.overrides` is then empty."""


def load_resources(data: bytes, namespace: str = "default", cluster_domain: str = "cluster.local") -> list[Resource]:
    """The admitted resources, at least one. `namespace` is for the documents that name none. Raises SpecError."""
    objects = list(_objects(read_documents(data)))
    clusters = [each for each in objects if each.value["kind"].lower() == "ytsaurus"]
    if not clusters:
        kinds = ", ".join(sorted({each.value["kind"] for each in objects})[:10]) or "nothing"
        raise SpecError([Problem("", f"the file has no resource of kind Ytsaurus; it holds {kinds}")])
    resources: dict[str, Resource] = {}
    problems: list[Problem] = []
    for line, manifest in clusters:
        try:
            resource = _resource(manifest, objects, namespace, cluster_domain)
        except SpecError as error:
            where = f" (in the resource on line {line})" if len(clusters) > 1 else ""
            problems += [Problem(each.path, each.message + where) for each in error.problems]
            continue
        home = resource.inputs.namespace
        if resources.setdefault(home, resource) is not resource:
            message = f"line {line} starts a second Ytsaurus in {home!r}; a namespace can hold only one"
            problems.append(Problem("metadata.namespace", message))
    if problems:
        raise SpecError(problems)
    return list(resources.values())


def _objects(documents: Iterable[Document]) -> Iterator[Document]:
    for line, value in documents:
        # Passing over a document without a kind would hide a resource that a stray `---` has cut in two.
        if not isinstance(value, dict) or not isinstance(value.get("kind"), str):
            raise SpecError([Problem(f"line {line}", "this document is not a Kubernetes object: it has no kind")])
        if value["kind"].endswith("List") and isinstance(value.get("items"), list):
            yield from _objects(Document(line, item) for item in value["items"])
        else:
            yield Document(line, value)


def _resource(manifest: Manifest, objects: list[Document], namespace: str, cluster_domain: str) -> Resource:
    problems = [unknown_field("", key, _TOP_LEVEL) for key in manifest if key not in _TOP_LEVEL]
    for key, value in (("apiVersion", API_VERSION), ("kind", marks.YTSAURUS)):
        if manifest.get(key) != value:
            problems.append(Problem(key, f"must be {value}"))
    metadata = conform(manifest.get("metadata") or {}, "ObjectMeta", "metadata", problems)
    if problems:
        raise SpecError(problems)
    name, home = metadata.get("name", ""), metadata.get("namespace") or namespace
    if not DNS_LABEL.fullmatch(home):
        problems.append(Problem("metadata.namespace", f"{home!r} is not a valid namespace name"))
    Policy.parse(metadata.get("annotations") or {})
    spec = parse_spec(manifest.get("spec"))
    problems += check_spec(name, spec)
    wanted = spec.config_overrides.name if spec.config_overrides else None
    overrides = _config_map_data(objects, wanted, home, namespace, problems) if wanted else {}
    if problems:
        raise SpecError(problems)
    inputs = Inputs(name=name, namespace=home, spec=spec, cluster_domain=cluster_domain, overrides=overrides or {})
    return Resource(manifest, inputs, wanted if overrides is None else None)


def _config_map_data(
    objects: list[Document], name: str, namespace: str, default_namespace: str, problems: list[Problem]
) -> Any:
    found = [
        each
        for each in objects
        if each.value["kind"] == "ConfigMap"
        and isinstance(metadata := each.value.get("metadata"), dict)
        and (metadata.get("name"), metadata.get("namespace") or default_namespace) == (name, namespace)
    ]
    if not found:
        return None
    if len(found) > 1:
        problems.append(Problem(f"line {found[1].line}", f"the ConfigMap {name!r} is given twice"))
    config_map = conform(found[0].value, "ConfigMap", f"ConfigMap/{name}", problems)
    return config_map.get("data", {})
