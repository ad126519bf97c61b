"""The part of the config that every YTsaurus server has. Words in braces are filled in when a pod starts."""

from sauropod.model.components import Group
from sauropod.model.rendered import Inputs
from sauropod.model.spec import MetricExporter
from sauropod.render.config.connection import address_resolver, connection
from sauropod.render.config.logs import server_logging
from sauropod.render.config.tls import bus_of
from sauropod.render.config.values import Config, by_key, given, present, whole

_DEFAULT_EXPORTER = MetricExporter()


def server(inputs: Inputs, group: Group, **replaced: object) -> Config:
    """The config that all servers share. `replaced` gives other values to its keys, which keep their places."""
    spec = group.instance
    bus = bus_of(inputs, spec)
    cluster = connection(inputs, bus.client())
    common = {
        "address_resolver": address_resolver(inputs),
        "stockpile": {"thread_count": 0},
        "solomon_exporter": _metrics(spec.metric_exporter or _DEFAULT_EXPORTER),
        "logging": server_logging(inputs, group),
        "monitoring_port": given(spec.monitoring_port, group.kind.monitoring_port),
        "rpc_port": group.kind.rpc_port,
        "bus_server": bus.server() if bus.encrypted else None,
        "timestamp_provider": {"addresses": cluster["primary_master"]["addresses"]},
        "cluster_connection": cluster,
        "cypress_annotations": {
            "k8s_node_name": "{K8S_NODE_NAME}",
            "k8s_pod_name": "{K8S_POD_NAME}",
            "k8s_pod_namespace": "{K8S_POD_NAMESPACE}",
            "physical_host": "{K8S_NODE_NAME}",
        },
        "jaeger": _tracing(inputs, group),
    }
    return present(**(common | replaced))


def peer_server(inputs: Inputs, group: Group) -> Config:
    """The config of a server that also calls its peers directly, outside the cluster connection."""
    config = server(inputs, group)
    return config | present(bus_client=config["cluster_connection"].get("bus_client"))


def unsynced_io(inputs: Inputs) -> Config | None:
    """The setting that turns off disk syncs in an ephemeral cluster; None in any other."""
    return {"enable_sync": False} if inputs.spec.ephemeral_cluster else None


def data_node_count(inputs: Inputs) -> int:
    return sum(nodes.instance_count for nodes in inputs.spec.data_nodes)


def _metrics(exporter: MetricExporter) -> Config:
    shards = {
        name: present(filter=shard.filter or None, grid_step=_positive(shard.grid_step))
        for name, shard in exporter.shards.items()
    }
    return present(
        host=given(exporter.host, "{POD_SHORT_HOSTNAME}"),
        instance_tags=by_key({"pod": "{K8S_POD_NAME}", **exporter.instance_tags}),
        shards=by_key(shards) or None,
        grid_step=_positive(exporter.grid_step),
    )


def _positive(number: int | None) -> int | None:
    return number if number and number > 0 else None


def _tracing(inputs: Inputs, group: Group) -> Config | None:
    tracing = inputs.spec.tracing
    if tracing is None:
        return None
    return present(
        collector_channel_config={"address": tracing.collector_address},
        service_name=group.kind.label,
        max_memory=whole(tracing.max_memory),
        process_tags=by_key(tracing.process_tags) or None,
    )
