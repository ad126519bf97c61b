"""What the API server would refuse in a whole pod or among the Services, although each part is valid alone."""

from collections.abc import Iterator

from sauropod.model import marks
from sauropod.model.admission import parse_container
from sauropod.model.admission.kubernetes import check_embedded
from sauropod.model.components import Group
from sauropod.model.manifests import dig, name_of, workload_of
from sauropod.model.problems import Problem
from sauropod.model.rendered import Component, Manifest
from sauropod.model.spec import ExecNodesSpec
from sauropod.render.objects import exec_nodes
from sauropod.render.objects.servers import SERVER_CONTAINER


def invalid_objects(groups: list[Group], components: list[Component]) -> list[Problem]:
    problems = list(_node_ports(components))
    for group, component in zip(groups, components, strict=True):
        if workload := workload_of(component.objects):
            problems += _pod(group, workload["spec"])
    return list(dict.fromkeys(problems))


def _node_ports(components: list[Component]) -> Iterator[Problem]:
    taken: dict[int, str] = {}
    for component in components:
        for service in (each for each in component.objects if each["kind"] == "Service"):
            for port in (each for each in service["spec"].get("ports", ()) if "nodePort" in each):
                user = f"the port {port['name']} of the Service {name_of(service)}"
                if (first := taken.setdefault(port["nodePort"], user)) != user:
                    yield Problem(component.field_path, f"has the nodePort {port['nodePort']}, as does {first}")
                    break


def _pod(group: Group, workload: Manifest) -> Iterator[Problem]:
    pod, path = workload["template"]["spec"], group.field_path
    if workload["template"]["metadata"]["labels"][marks.POD_SELECTOR] != dig(
        workload, "selector", "matchLabels", marks.POD_SELECTOR
    ):
        yield Problem(f"{path}.podLabels", f"may not change {marks.POD_SELECTOR}, here or in spec.podLabels")
    claims = {name_of(claim) for claim in workload.get("volumeClaimTemplates", ())}
    claims |= {each["name"] for each in pod["volumes"] if each.keys() & {"persistentVolumeClaim", "ephemeral"}}
    volumes, written = claims | {each["name"] for each in pod["volumes"]}, _written_by_user(group)
    for container in pod.get("initContainers", []) + pod["containers"]:
        yield from _container(container, written.get(container["name"], path), volumes, claims)
        if isinstance(group.spec, ExecNodesSpec) and container["name"] in (SERVER_CONTAINER, exec_nodes.SIDECAR):
            yield from _job_resources(container, written.get(container["name"]), path)
    yield from _host_ports(pod, written, path)


def _written_by_user(group: Group) -> dict[str, str]:
    """The path of each container that the spec gives as text, by its name."""
    lists = {"sidecars": "sidecars", "initContainers": "init_containers"}
    return {
        parse_container(text)["name"]: f"{group.field_path}.{field}[{at}]"
        for field, attribute in lists.items()
        for at, text in enumerate(getattr(group.spec, attribute, ()))
    }


def _container(container: Manifest, path: str, volumes: set[str], claims: set[str]) -> Iterator[Problem]:
    context = container.get("securityContext", {})
    if not container.get("image"):
        yield Problem(f"{path}.image", "must not be empty")
    for at, mount in enumerate(container.get("volumeMounts", ())):
        if mount["name"] not in volumes:
            yield Problem(f"{path}.volumeMounts[{at}].name", f"the pod has no volume named {mount['name']!r}")
        if mount.get("mountPropagation") == "Bidirectional" and not context.get("privileged"):
            yield Problem(f"{path}.volumeMounts[{at}].mountPropagation", "Bidirectional needs a privileged container")
    for at, device in enumerate(container.get("volumeDevices", ())):
        if device["name"] not in claims:
            yield Problem(f"{path}.volumeDevices[{at}].name", f"the pod has no claim named {device['name']!r}")
    escalates = context.get("privileged") or "CAP_SYS_ADMIN" in dig(context, "capabilities", "add", default=())
    if escalates and context.get("allowPrivilegeEscalation") is False:
        message = "cannot be false in a container that is privileged, as an exec node's are by default, or has"
        yield Problem(f"{path}.securityContext.allowPrivilegeEscalation", f"{message} CAP_SYS_ADMIN")


def _job_resources(container: Manifest, written: str | None, path: str) -> Iterator[Problem]:
    """Checks a container's resources with `jobResources` applied; `resources` alone has been admitted."""
    if written is None:
        how = "added to resources" if container["name"] == SERVER_CONTAINER else "in the jobs' container"
        for problem in check_embedded(container.get("resources", {}), "ResourceRequirements", f"{path}.jobResources"):
            yield Problem(problem.path, f"{how}, {problem.message}")


def _host_ports(pod: Manifest, written: dict[str, str], path: str) -> Iterator[Problem]:
    """Finds ports that clash on the host. On the host's network, every port of a container is one of the host."""
    taken: dict[tuple[int, str, str], str] = {}
    for container in pod["containers"]:
        own = written.get(container["name"])
        for at, port in enumerate(container.get("ports", ())):
            where, number = f"{own}.ports[{at}]" if own else path, port.get("containerPort")
            host = port.get("hostPort", number if pod.get("hostNetwork") else None)
            if pod.get("hostNetwork") and host != number:
                yield Problem(f"{where}.hostPort", "must equal containerPort with hostNetwork")
            user = f"the port {port.get('name', at)} of the container {container['name']}"
            key = (host, port.get("protocol", "TCP"), port.get("hostIP", ""))
            if host and (first := taken.setdefault(key, user)) != user:
                yield Problem(where, f"takes the host's port {host} twice: as {first}, and as {user}")
