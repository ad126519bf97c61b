"""What an exec node's pod has beyond any server's: privileges, the users' containers, and a runtime for jobs."""

import posixpath
from copy import deepcopy

from sauropod.model.components import Group, locations_of
from sauropod.model.rendered import Manifest
from sauropod.model.spec import CRIJobEnvironmentSpec, ExecNodesSpec
from sauropod.render import names as n
from sauropod.render import pods
from sauropod.render.names import Names
from sauropod.render.objects.canonical import add_quantities
from sauropod.render.objects.servers import server_mounts, user_containers
from sauropod.render.objects.services import cri_ports

SIDECAR = "jobs"

_CONFIG_DIRS = {"containerd": n.CONTAINERD_CONFIG_DIR, "crio": n.CRIO_CONFIG_DIR}
_ARGUMENTS = {
    "containerd": ["--config", f"{n.CONTAINERD_CONFIG_DIR}/containerd.toml"],
    "crio": ["--config", f"{n.CRIO_CONFIG_DIR}/crio.conf", "--config-dir", ""],
}


def _cri(spec: ExecNodesSpec) -> CRIJobEnvironmentSpec | None:
    return spec.job_environment.cri if spec.job_environment else None


def cri_service(spec: ExecNodesSpec) -> str | None:
    """The program that runs jobs' containers, if the pod has one."""
    cri = _cri(spec)
    return None if cri is None or cri.cri_service == "none" else cri.cri_service or "containerd"


def complete_exec_node(pod: Manifest, names: Names, group: Group, spec: ExecNodesSpec) -> None:
    server = pod["containers"][0]
    pod["initContainers"][:0] = user_containers(spec.init_containers, f"{group.field_path}.initContainers")
    pod["containers"] += user_containers(spec.sidecars, f"{group.field_path}.sidecars")
    for container in pod["initContainers"] + pod["containers"]:
        context = container["securityContext"] = container.get("securityContext") or {}
        context["privileged"] = pods.first_given(context.get("privileged"), bool(spec.privileged))

    environment, cri, service = spec.job_environment, _cri(spec), cri_service(spec)
    isolated = environment is not None and cri is not None and environment.isolated is not False
    if not isolated:
        server["resources"] = _with_job_resources(spec)
    if cri is None or service is None:
        return

    # Without a container of its own, the runtime is started by the node's `entrypointWrapper`.
    runtime = _jobs_container(server["image"], spec, cri, service) if isolated else server
    runtime["ports"] = runtime.get("ports", []) + pods.container_ports(cri_ports(group))
    config = pods.config_map_files(f"config-{service}", names.sidecar_config_map(SIDECAR), _CONFIG_DIRS[service])
    pods.attach(pod, [runtime], _pull_secret(cri), config)
    if isolated:
        if roots := pods.ca_root_bundle(names.inputs.spec):
            roots.mount_in(runtime)
        pod["containers"].append(runtime)
    for container in pod["containers"]:
        container["env"] = (container.get("env") or []) + pods.env(_tool_variables(spec, service))


def _with_job_resources(spec: ExecNodesSpec) -> Manifest:
    """The node's resources plus the jobs', for jobs that run inside the node's container."""
    resources: Manifest = deepcopy(spec.resources) or {}
    for kind in ("requests", "limits"):
        amounts = resources[kind] = resources.get(kind) or {}
        for name, amount in ((spec.job_resources or {}).get(kind) or {}).items():
            amounts[name] = add_quantities(amounts.get(name, 0), amount)
    return resources


def _jobs_container(image: str, spec: ExecNodesSpec, cri: CRIJobEnvironmentSpec, service: str) -> Manifest:
    mounts = server_mounts(spec)
    for mount in mounts:
        # The node makes the jobs' tmpfs mounts; the runtime only has to see them.
        if mount.get("mountPropagation") == "Bidirectional":
            mount["mountPropagation"] = "HostToContainer"
    limits = (spec.resources or {}).get("limits") or {}
    same_limits = {"limits": limits, "requests": dict.fromkeys(limits, "0")}
    return {
        "name": SIDECAR,
        "image": image,
        "command": [*(cri.entrypoint_wrapper or ["tini", "--"]), service],
        "args": list(_ARGUMENTS[service]),
        "env": pods.default_env() + pods.env(_gpu_variables(spec)),
        "resources": deepcopy(pods.first_given(spec.job_resources, same_limits)),
        "securityContext": {"privileged": True},
        "volumeMounts": mounts,
    }


def _gpu_variables(spec: ExecNodesSpec) -> dict[str, str]:
    """Tells the GPU agent, where the node asks one about its devices, whose driver to use."""
    runtime = spec.job_environment.runtime if spec.job_environment else None
    provider = spec.gpu_manager.gpu_info_provider if spec.gpu_manager else None
    if runtime is None or provider not in (None, "gpu_agent"):
        return {}
    if runtime.nvidia is not None:
        return {"YT_GPU_PROVIDER": "nvidia"}
    return {"YT_GPU_PROVIDER": "metax"} if runtime.metax is not None else {}


def _pull_secret(cri: CRIJobEnvironmentSpec) -> pods.Attachment | None:
    if cri.image_pull_secret is None:
        return None
    secret = cri.image_pull_secret.name
    return pods.private_file(
        "image-pull-secret", secret, ".dockerconfigjson", n.IMAGE_PULL_SECRET_DIR, n.IMAGE_PULL_SECRET_FILE
    )


def _tool_variables(spec: ExecNodesSpec, service: str) -> dict[str, str]:
    """Lets `ctr` and `crictl` find the runtime from any container of the pod."""
    caches = locations_of(spec, "ImageCache")
    directory = caches[0].path if caches else n.CONFIG_DIR
    socket = posixpath.normpath(f"{directory}/{'containerd' if service == 'containerd' else 'cri'}.sock")
    ctr = {"CONTAINERD_ADDRESS": socket, "CONTAINERD_NAMESPACE": "k8s.io"} if service == "containerd" else {}
    return ctr | {"CONTAINER_RUNTIME_ENDPOINT": f"unix://{socket}"}
