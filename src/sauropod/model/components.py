"""The components of a cluster, as data: one row per kind, and the groups of each kind that a spec holds."""

from dataclasses import dataclass
from typing import Any

from sauropod.model.spec import (
    DiscoverySpec,
    InstanceSpec,
    LocationSpec,
    MastersSpec,
    StrawberryControllerSpec,
    StructuredLoggerSpec,
    UISpec,
    YtsaurusSpec,
)

DEFAULT_GROUP = "default"
DEFAULT_DELIVERY_PATH = "//sys/admin/logs"


@dataclass(frozen=True)
class Kind:
    """What all groups of one kind share. Running clusters bear these names, which are the upstream operator's."""

    type: str
    short: str
    """Starts the names of its StatefulSets and pods, and its components' keys."""
    slug: str
    """Names its log files, its config file and (after `yt-`) its labels and ConfigMaps."""
    field: str = ""
    """The field of the spec that describes it; empty for a pseudo-component."""
    service: str = ""
    """Starts the names of its Services."""
    rpc_port: int = 0
    monitoring_port: int = 0
    instances_path: str = ""
    """Where its servers register in Cypress, if they do."""
    program: str = ""
    """Its binary after `ytserver-`, where that is not the slug."""
    group_by: str = ""
    """The field that tells its groups apart, if the spec holds a list of them."""

    @property
    def is_server(self) -> bool:
        """Whether it is a YTsaurus server, run by a StatefulSet."""
        return self.monitoring_port != 0

    @property
    def label(self) -> str:
        return f"yt-{self.slug}"

    @property
    def binary(self) -> str:
        return f"/usr/bin/ytserver-{self.program or self.slug}"

    @property
    def config_file(self) -> str:
        return f"ytserver-{self.slug}.yson"


# fmt: off
_ROWS = (
    Kind("Master", "ms", "master", "primaryMasters", "masters", 9010, 10010, "//sys/cluster_masters"),
    Kind("Discovery", "ds", "discovery", "discovery", "discovery", 9020, 10020, "//sys/discovery_servers"),
    Kind("MasterCache", "msc", "master-cache", "masterCaches", "master-caches", 9018, 10018, "//sys/master_caches"),
    Kind("CypressProxy", "cyp", "cypress-proxy", "cypressProxies", "cypress-proxies", 9031, 10031),
    Kind("HttpProxy", "hp", "http-proxy", "httpProxies", "http-proxies", 9016, 10016, "//sys/http_proxies",
         group_by="role"),
    Kind("RpcProxy", "rp", "rpc-proxy", "rpcProxies", "rpc-proxies", 9013, 10013, "//sys/rpc_proxies",
         program="proxy", group_by="role"),
    Kind("TcpProxy", "tp", "tcp-proxy", "tcpProxies", "tcp-proxies", 0, 10017, "//sys/tcp_proxies/instances",
         group_by="role"),
    Kind("KafkaProxy", "kp", "kafka-proxy", "kafkaProxies", "kafka-proxies", 9033, 10033,
         "//sys/kafka_proxies/instances", group_by="role"),
    Kind("DataNode", "dnd", "data-node", "dataNodes", "data-nodes", 9012, 10012, "//sys/data_nodes",
         program="node", group_by="name"),
    Kind("ExecNode", "end", "exec-node", "execNodes", "exec-nodes", 9029, 10029, "//sys/exec_nodes",
         program="node", group_by="name"),
    Kind("TabletNode", "tnd", "tablet-node", "tabletNodes", "tablet-nodes", 9022, 10022, "//sys/tablet_nodes",
         program="node", group_by="name"),
    Kind("Scheduler", "sch", "scheduler", "schedulers", "schedulers", 9011, 10011, "//sys/scheduler/instances"),
    Kind("ControllerAgent", "ca", "controller-agent", "controllerAgents", "controller-agents", 9014, 10014,
         "//sys/controller_agents/instances"),
    Kind("QueryTracker", "qt", "query-tracker", "queryTrackers", "query-trackers", 9028, 10028,
         "//sys/query_tracker/instances"),
    Kind("QueueAgent", "qa", "queue-agent", "queueAgents", "queue-agents", 9030, 10030, "//sys/queue_agents/instances"),
    Kind("YqlAgent", "yqla", "yql-agent", "yqlAgents", "yql-agents", 9019, 10019, "//sys/yql_agent/instances"),
    Kind("BundleController", "bc", "bundle-controller", "bundleController", "bundle-controllers", 9025, 10025),
    Kind("TabletBalancer", "tb", "tablet-balancer", "tabletBalancers", "tablet-balancers", 9024, 10024),
    Kind("UI", "ui", "ui", "ui"),
    Kind("StrawberryController", "strawberry", "strawberry-controller", "strawberry", "strawberry"),
    Kind("YtsaurusClient", "client", "client"),
    Kind("Timbertruck", "timbertruck", "timbertruck"),
)
# fmt: on

KINDS: dict[str, Kind] = {kind.type: kind for kind in _ROWS}


@dataclass(frozen=True)
class Group:
    """One component of one cluster."""

    kind: Kind
    group: str
    """The node name, proxy role or secondary cell tag; empty for the default group."""
    field_path: str
    spec: InstanceSpec | UISpec | StrawberryControllerSpec | None

    @property
    def type(self) -> str:
        return self.kind.type

    @property
    def key(self) -> str:
        return f"{self.kind.short}-{self.group}" if self.group else self.kind.short

    @property
    def instance(self) -> InstanceSpec:
        """The spec of a group that is known to be a server."""
        if not isinstance(self.spec, InstanceSpec):
            raise TypeError(f"{self.key} is not a YTsaurus server")
        return self.spec


def group_name(name: str | None) -> str:
    """The default group's name is left out wherever a name is built from it."""
    return "" if name in (None, DEFAULT_GROUP) else str(name)


def groups(spec: YtsaurusSpec) -> list[Group]:
    """Every component that the spec asks for, the primary masters first."""
    master = KINDS["Master"]
    found = [Group(master, "", "spec.primaryMasters", spec.primary_masters)]
    for index, cell in enumerate(spec.secondary_masters):
        found.append(Group(master, str(cell.cell_tag), f"spec.secondaryMasters[{index}]", cell))
    for kind in _ROWS:
        if kind.type == "Discovery" and spec.discovery is None:
            # Every cluster has these objects, with no pod if the spec asks for none.
            found += _groups_of(kind, DiscoverySpec(set_hostname_as_fqdn=spec.set_hostname_as_fqdn))
        elif kind.field and kind is not master:
            found += _groups_of(kind, getattr(spec, _attribute(kind.field)))
    found.append(Group(KINDS["YtsaurusClient"], "", "spec", None))
    if any(log_delivery(spec, group) for group in found):
        found.append(Group(KINDS["Timbertruck"], "", "spec.timbertruck", None))
    return found


def _attribute(field: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in field)


def _groups_of(kind: Kind, value: Any) -> list[Group]:
    if value is None:
        return []
    if not kind.group_by:
        return [Group(kind, "", f"spec.{kind.field}", value)]
    return [
        Group(kind, group_name(getattr(item, kind.group_by)), f"spec.{kind.field}[{index}]", item)
        for index, item in enumerate(value)
    ]


def locations_of(spec: InstanceSpec, location_type: str) -> list[LocationSpec]:
    return [location for location in spec.locations if location.location_type == location_type]


@dataclass(frozen=True)
class LogDelivery:
    """How a group's structured logs travel from its pods into the cluster."""

    image: str
    logs_directory: str
    cypress_path: str
    loggers: list[StructuredLoggerSpec]


def log_delivery(spec: YtsaurusSpec, group: Group) -> LogDelivery | None:
    """What the group's Timbertruck sidecar delivers; None if it has no such sidecar."""
    if not isinstance(group.spec, InstanceSpec):
        return None
    own = group.spec.timbertruck if isinstance(group.spec, MastersSpec) else None
    loggers = list(group.spec.structured_loggers)
    # A master's own `timbertruck` means "all logs", until any one log says otherwise.
    if own is None or any(logger.enable_delivery is not None for logger in loggers):
        loggers = [logger for logger in loggers if logger.enable_delivery]
    settings = [each for each in (own, spec.timbertruck) if each is not None]
    image = next((each.image for each in settings if each.image), None)
    logs = locations_of(group.spec, "Logs")
    if not (loggers and image and logs):
        return None
    path = next((each.directory_path for each in settings if each.directory_path), DEFAULT_DELIVERY_PATH)
    return LogDelivery(image, logs[0].path or "", path, loggers)
