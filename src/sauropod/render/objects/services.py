"""Services: the ones that give pods their names, the ones that Prometheus finds, and the balancers."""

from sauropod.model.admission.values import MAX_PORT
from sauropod.model.components import Group
from sauropod.model.problems import Problem, SpecError
from sauropod.model.rendered import Inputs, Manifest
from sauropod.model.spec import (
    CHYTProxySpec,
    ExecNodesSpec,
    HTTPProxiesSpec,
    KafkaProxiesSpec,
    RPCProxiesSpec,
    TCPProxiesSpec,
)
from sauropod.render import names as n
from sauropod.render.names import Names
from sauropod.render.pods import first_given, metadata

_METRICS_PORT = 10000


def server_ports(inputs: Inputs, group: Group) -> dict[str, int]:
    """The ports of a server's container, by name."""
    spec, features = group.instance, inputs.spec.cluster_features
    ports = {"metrics": first_given(spec.monitoring_port, group.kind.monitoring_port)}
    if group.kind.rpc_port:
        ports["rpc"] = group.kind.rpc_port
    if isinstance(spec, HTTPProxiesSpec):
        ports["http"] = first_given(spec.http_port, n.HTTP_PORT)
        ports["https"] = first_given(spec.https_port, n.HTTPS_PORT)
        if features and features.http_proxy_have_chyt_address:
            chyt = spec.chyt_proxy or CHYTProxySpec()
            ports["chyt-http"] = first_given(chyt.http_port, n.CHYT_HTTP_PORT)
            ports["chyt-https"] = first_given(chyt.https_port, n.CHYT_HTTPS_PORT)
    elif isinstance(spec, RPCProxiesSpec) and features and features.rpc_proxy_have_public_address:
        ports |= {"rpc": n.RPC_PROXY_INTERNAL_PORT, "public-rpc": n.RPC_PROXY_PUBLIC_PORT}
    elif isinstance(spec, KafkaProxiesSpec):
        ports["kafka"] = n.KAFKA_PORT
    return ports


def cri_ports(group: Group) -> dict[str, int]:
    """Where an exec node's container runtime serves its metrics, if it does."""
    environment = group.spec.job_environment if isinstance(group.spec, ExecNodesSpec) else None
    if environment is None or environment.cri is None:
        return {}
    number = first_given(environment.cri.monitoring_port, n.CRI_MONITORING_PORT)
    return {"cri-metrics": number} if number else {}


def port(name: str, number: int, *, target: int | None = None, node_port: int | None = None) -> Manifest:
    return {"name": name, "port": number, "targetPort": target or number, "nodePort": node_port, "protocol": "TCP"}


def service(names: Names, name: str, ports: list[Manifest], service_type: str | None = None) -> Manifest:
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": metadata(names, name),
        "spec": {"type": service_type or "ClusterIP", "selector": names.selector(), "ports": ports},
    }


def server_services(names: Names, group: Group) -> list[Manifest]:
    ports = server_ports(names.inputs, group)

    headless = service(names, names.headless_service, [])
    headless["spec"] |= {"clusterIP": "None", "publishNotReadyAddresses": True}

    metrics = [port("ytsaurus-metrics", _METRICS_PORT, target=ports["metrics"])]
    metrics += [port(name, number) for name, number in cri_ports(group).items()]
    monitoring = service(names, names.monitoring_service, metrics)
    monitoring["metadata"]["labels"]["yt_metrics"] = "true"
    del monitoring["metadata"]["annotations"]

    balancer = _balancer(names, group, ports)
    return [headless, monitoring, *([balancer] if balancer else [])]


def _balancer(names: Names, group: Group, ports: dict[str, int]) -> Manifest | None:
    spec, name = group.spec, names.balancer_service
    if isinstance(spec, HTTPProxiesSpec):
        return service(names, name, _http_ports(spec, ports), spec.service_type)
    if isinstance(spec, RPCProxiesSpec) and spec.service_type is not None:
        return service(names, name, [port("rpc", n.RPC_PROXY_PUBLIC_PORT, node_port=spec.node_port)], spec.service_type)
    if isinstance(spec, TCPProxiesSpec) and spec.service_type is not None:
        return service(names, name, _tcp_ports(spec, group.field_path), spec.service_type)
    if isinstance(spec, KafkaProxiesSpec) and spec.service_type is not None:
        return service(names, name, [port("kafka", n.KAFKA_PORT)])  # Always ClusterIP: see `inert`.
    return None


def _http_ports(spec: HTTPProxiesSpec, ports: dict[str, int]) -> list[Manifest]:
    chyt = spec.chyt_proxy or CHYTProxySpec()
    plain = not (spec.transport and spec.transport.disable_http)
    secure = bool(spec.transport and spec.transport.https_secret is not None)
    offers = (
        ("chyt-http", True, chyt.http_node_port),
        ("http", plain, spec.http_node_port),
        ("https", secure, spec.https_node_port),
        ("chyt-https", secure, chyt.https_node_port),
    )
    return [port(name, ports[name], node_port=node) for name, offered, node in offers if offered and name in ports]


def _tcp_ports(spec: TCPProxiesSpec, field_path: str) -> list[Manifest]:
    numbers = range(spec.min_port, spec.min_port + spec.port_count)
    if not numbers or numbers[0] < 1 or numbers[-1] > MAX_PORT:
        message = f"with minPort, must give at least one port, and only ports from 1 to {MAX_PORT}"
        raise SpecError([Problem(f"{field_path}.portCount", message)])
    on_nodes = spec.service_type == "NodePort"
    return [port(f"tcp-{number}", number, node_port=number if on_nodes else None) for number in numbers]
