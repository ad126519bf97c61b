"""The StatefulSet that every kind of YTsaurus server starts from."""

from copy import deepcopy

from sauropod.model import marks
from sauropod.model.admission import parse_container
from sauropod.model.components import Group
from sauropod.model.rendered import Manifest
from sauropod.model.spec import InstanceSpec, YtsaurusSpec
from sauropod.render import names as n
from sauropod.render import pods
from sauropod.render.names import Names
from sauropod.render.objects import scripts
from sauropod.render.objects.services import server_ports
from sauropod.render.pods import first_given

SERVER_CONTAINER = "ytserver"
CONFIG_VOLUME = "config"
CONFIG_TEMPLATE_VOLUME = "config-template"


def stateful_set(names: Names, group: Group, replicas: int, config_hash: str) -> Manifest:
    spec = group.instance
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": pods.metadata(names, names.stateful_set),
        "spec": {
            "replicas": replicas,
            "podManagementPolicy": "Parallel",
            "serviceName": names.headless_service,
            "selector": {"matchLabels": names.selector()},
            "template": {"metadata": pods.template_metadata(names, spec, config_hash), "spec": _pod(names, group)},
            "volumeClaimTemplates": _claim_templates(spec),
        },
    }


def server_mounts(spec: InstanceSpec) -> list[Manifest]:
    return [
        *deepcopy(spec.volume_mounts),
        pods.mount(CONFIG_TEMPLATE_VOLUME, n.CONFIG_TEMPLATE_DIR),
        pods.mount(CONFIG_VOLUME, n.CONFIG_DIR, read_only=False),
    ]


def user_containers(texts: list[str], field_path: str) -> list[Manifest]:
    return [parse_container(text, f"{field_path}[{index}]") for index, text in enumerate(texts)]


def config_template(group: Group) -> str:
    return f"{n.CONFIG_TEMPLATE_DIR}/{group.kind.config_file}"


def _pod(names: Names, group: Group) -> Manifest:
    cluster, spec = names.inputs.spec, group.instance

    def container(name: str, command: list[str]) -> Manifest:
        return {
            "name": name,
            "image": first_given(spec.image, cluster.core_image),
            "command": command,
            "env": pods.default_env(),
            "resources": deepcopy(spec.resources),
            "volumeMounts": server_mounts(spec),
        }

    command = [*spec.entrypoint_wrapper, group.kind.binary, "--config", f"{n.CONFIG_DIR}/{group.kind.config_file}"]
    ports = server_ports(names.inputs, group)
    server = container(SERVER_CONTAINER, command)
    server |= {"ports": pods.container_ports(ports), "readinessProbe": _readiness_probe(spec, ports)}
    locations = [each.path for each in spec.locations if each.path]
    init = [
        container(marks.PREPARE_LOCATIONS, scripts.make_directories(locations)),
        container(marks.POSTPROCESS_CONFIG, scripts.fill_templates(n.CONFIG_DIR, [config_template(group)])),
    ]
    volumes = [
        *spec.volumes,
        {"name": CONFIG_TEMPLATE_VOLUME, "configMap": {"name": names.config_map}},
        {"name": CONFIG_VOLUME, "emptyDir": {}},
    ]
    pod = {"initContainers": init, "containers": [server], "volumes": volumes, **_pod_settings(cluster, spec)}
    pods.attach(pod, [server, *init], pods.ca_root_bundle(cluster))
    transport = first_given(spec.native_transport, cluster.native_transport)
    pods.attach(
        pod, [server], pods.ca_bundle(cluster), pods.bus_server_secret(transport), pods.bus_client_secret(transport)
    )
    return pod


def _pod_settings(cluster: YtsaurusSpec, spec: InstanceSpec) -> Manifest:
    host_network = first_given(spec.host_network, cluster.host_network)
    return {
        **pods.placement(cluster, spec),
        "affinity": deepcopy(spec.affinity),
        "imagePullSecrets": pods.pull_secrets(cluster),
        **pods.runtime_settings(cluster, spec),
        "enableServiceLinks": False,
        "setHostnameAsFQDN": spec.set_hostname_as_fqdn,
        "hostNetwork": host_network,
        "dnsPolicy": first_given(
            spec.dns_policy, cluster.dns_policy, "ClusterFirstWithHostNet" if host_network else None
        ),
        "dnsConfig": deepcopy(first_given(spec.dns_config, cluster.dns_config)),
    }


def _readiness_probe(spec: InstanceSpec, ports: dict[str, int]) -> Manifest:
    request = (
        {"path": "/ping", "port": ports["http"]} if "http" in ports else {"path": "/orchid/service", "port": "metrics"}
    )
    timing = spec.readiness_probe_params.model_dump(by_alias=True) if spec.readiness_probe_params else {}
    return {"httpGet": request, **timing}


def _claim_templates(spec: InstanceSpec) -> list[Manifest]:
    return [{"metadata": claim.get("metadata"), "spec": claim.get("spec")} for claim in spec.volume_claim_templates]
