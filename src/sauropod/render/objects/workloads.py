"""Puts one component's objects together."""

from sauropod.model.components import Group, log_delivery
from sauropod.model.rendered import Manifest
from sauropod.model.spec import (
    ExecNodesSpec,
    HTTPProxiesSpec,
    MasterCachesSpec,
    MastersSpec,
    RPCProxiesSpec,
    StrawberryControllerSpec,
    UISpec,
    YQLAgentSpec,
)
from sauropod.render import names as n
from sauropod.render import pods
from sauropod.render.config import config_files, jobs_config_files, timbertruck_config_files
from sauropod.render.names import Names
from sauropod.render.objects import delivery, exec_nodes, frontends, masters, servers, services


def workload_objects(names: Names, group: Group, replicas: int) -> list[Manifest]:
    """A component's workload, then its Services, then its ConfigMaps."""
    config = pods.config_map(names, names.config_map, config_files(names.inputs, group))
    config_hash = config["metadata"]["annotations"][n.CONFIG_HASH_ANNOTATION]
    if isinstance(group.spec, UISpec):
        return [*frontends.ui_objects(names, group.spec, replicas, config_hash), config]
    if isinstance(group.spec, StrawberryControllerSpec):
        return [*frontends.strawberry_objects(names, group.spec, replicas, config_hash), config]

    workload = servers.stateful_set(names, group, replicas, config_hash)
    template, configs = workload["spec"]["template"], [config]
    if logs := log_delivery(names.inputs.spec, group):
        delivery.add_sidecar(template["spec"], names, group, logs)
        files = timbertruck_config_files(names.inputs, group)
        configs.append(pods.config_map(names, names.sidecar_config_map(delivery.SIDECAR), files))
    if isinstance(group.spec, ExecNodesSpec) and exec_nodes.cri_service(group.spec):
        files = jobs_config_files(names.inputs, group)
        configs.append(pods.config_map(names, names.sidecar_config_map(exec_nodes.SIDECAR), files))
    _complete(template, names, group)
    return [workload, *services.server_services(names, group), *configs]


def _complete(template: Manifest, names: Names, group: Group) -> None:
    """Adds to a server's pod template what only its kind has."""
    spec, pod = group.spec, template["spec"]
    server = pod["containers"][:1]
    if isinstance(spec, MastersSpec):
        masters.complete_master(template, names, group, spec)
    elif isinstance(spec, MasterCachesSpec):
        masters.pin_to_hosts(pod, spec.host_addresses, spec.host_addresses_label)
    elif isinstance(spec, ExecNodesSpec):
        exec_nodes.complete_exec_node(pod, names, group, spec)
    elif isinstance(spec, HTTPProxiesSpec) and spec.transport:
        pods.attach(pod, server, pods.secret_files("https-secret", spec.transport.https_secret, n.HTTPS_SECRET_DIR))
    elif isinstance(spec, RPCProxiesSpec) and spec.transport:
        pods.attach(pod, server, pods.secret_files("rpc-secret", spec.transport.tls_secret, n.RPC_SECRET_DIR))
    elif isinstance(spec, YQLAgentSpec):
        _complete_yql_agent(pod, names, spec)


def _complete_yql_agent(pod: Manifest, names: Names, spec: YQLAgentSpec) -> None:
    server, cluster = pod["containers"][0], names.inputs.spec
    tokens = {n.YQL_TOKEN_VOLUME: names.secret}
    if spec.dq_engine is not None:
        tokens[n.YQL_EXEC_TOKEN_VOLUME] = names.sidecar_secret("exec")
    for volume, secret in tokens.items():
        pods.attach(
            pod, [server], pods.private_file(volume, secret, n.TOKEN_KEY, f"{n.SECRETS_DIR}/{volume}", n.TOKEN_FILE)
        )
    only_ipv4, only_ipv6 = cluster.use_ipv4 and not cluster.use_ipv6, cluster.use_ipv6 and not cluster.use_ipv4
    server["env"] += pods.env({"YT_FORCE_IPV4": "1" if only_ipv4 else "0", "YT_FORCE_IPV6": "1" if only_ipv6 else "0"})
