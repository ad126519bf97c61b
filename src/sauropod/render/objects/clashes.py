"""Mistakes that show only once the spec's parts are put together with the operator's own.

The API server would refuse most of them too, but only in the middle of an update, with the old pods gone.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from sauropod.model.problems import Problem
from sauropod.model.rendered import Component, Manifest


def clashes(components: list[Component]) -> list[Problem]:
    problems = list(_shared_names(components))
    for component in components:
        for manifest in component.objects:
            if manifest["kind"] == "Service":
                problems += _service_problems(manifest, component.field_path)
            elif manifest["kind"] == "StatefulSet":
                problems += _pod_problems(manifest["spec"], component.field_path)
    return list(dict.fromkeys(problems))


def _repeated(values: Iterable[Any]) -> list[Any]:
    return [value for value, count in Counter(values).items() if count > 1]


def _shared_names(components: list[Component]) -> Iterator[Problem]:
    """Finds objects of two components with one name, such as an HTTP role `lb`'s Service and the default balancer."""
    owners: dict[str, Component] = {}
    for component in components:
        for manifest in component.objects:
            name = f"{manifest['kind']} {manifest['metadata']['name']}"
            owner = owners.setdefault(name, component)
            if owner is not component:
                yield Problem(component.field_path, f"needs the {name}, as does {owner.field_path}; rename one of them")


def _service_problems(service: Manifest, path: str) -> Iterator[Problem]:
    name, spec = service["metadata"]["name"], service["spec"]
    ports = spec.get("ports", [])
    if not ports and "clusterIP" not in spec:
        yield Problem(f"{path}.transport.disableHttp", f"leaves the Service {name} with no port; set httpsSecret")
    for number in _repeated(port.get("port") for port in ports):
        yield Problem(path, f"gives the Service {name} the port {number} twice")
    if spec["type"] == "ClusterIP" and any("nodePort" in port for port in ports):
        yield Problem(f"{path}.serviceType", "is ClusterIP, which has no node ports; remove them or use NodePort")


def _pod_problems(workload: Manifest, path: str) -> Iterator[Problem]:
    pod = workload["template"]["spec"]
    containers = pod["initContainers"] + pod["containers"]
    for name in _repeated(container.get("name") for container in containers):
        yield Problem(f"{path}.sidecars", f"the pod already has a container named {name}")
    claims = {claim.get("metadata", {}).get("name") for claim in workload.get("volumeClaimTemplates", [])}
    for name in _repeated(volume.get("name") for volume in pod["volumes"]):
        yield Problem(f"{path}.volumes", f"the pod already has a volume named {name}")
    for name in sorted(claims & {"config", "config-template"}):
        yield Problem(f"{path}.volumeClaimTemplates", f"the pod already has a volume named {name}")
    for container in containers:
        for place in _repeated(mount.get("mountPath") for mount in container.get("volumeMounts", [])):
            yield Problem(f"{path}.volumeMounts", f"the pod already has a mount at {place}")
