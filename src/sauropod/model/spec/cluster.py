"""The top level of the `Ytsaurus` resource's spec."""

from typing import Literal

from sauropod.model.spec.base import NO_EFFECT, KubernetesObject, LocalObjectReference, SpecModel, field, rule
from sauropod.model.spec.instance import PodSpec, RPCTransportSpec
from sauropod.model.spec.logs import TimbertruckSpec, TracingSpec
from sauropod.model.spec.masters import MasterCachesSpec, MastersSpec
from sauropod.model.spec.nodes import DataNodesSpec, ExecNodesSpec, TabletNodesSpec
from sauropod.model.spec.proxies import (
    HTTPProxiesSpec,
    KafkaProxiesSpec,
    OauthServiceSpec,
    RPCProxiesSpec,
    TCPProxiesSpec,
)
from sauropod.model.spec.services import (
    BundleControllerSpec,
    ControllerAgentsSpec,
    CypressProxiesSpec,
    DeprecatedSpytSpec,
    DiscoverySpec,
    QueryTrackerSpec,
    QueueAgentSpec,
    SchedulersSpec,
    StrawberryControllerSpec,
    TabletBalancerSpec,
    UISpec,
    YQLAgentSpec,
)
from sauropod.model.spec.updates import ClusterMaintenance, ComponentUpdateSelector


class FileObjectReference(SpecModel):
    kind: Literal["ConfigMap", "Secret"] | None = field("What holds the file; a ConfigMap when absent.")
    name: str | None = field("That object's name.")
    key: str | None = field("The file's key in it.")
    items: list[KubernetesObject] = field("Several keys, each with the path that it is mounted at.", list)


class BundleBootstrapSpec(SpecModel):
    snapshot_medium: str | None = field("Medium for the cells' snapshots.")
    changelog_medium: str | None = field("Medium for the cells' changelogs.")
    tablet_cell_count: int = field("Cells created with the cluster.", 1)
    node_tag_filter: str | None = field("Tags of the nodes that may host the cells.")


class BundlesBootstrapSpec(SpecModel):
    sys: BundleBootstrapSpec | None = field("The bundle of system tables.")
    default: BundleBootstrapSpec | None = field("The bundle of users' tables.")


class BootstrapSpec(SpecModel):
    tablet_cell_bundles: BundlesBootstrapSpec | None = field("The built-in bundles.")


class ClusterFeatures(SpecModel):
    rpc_proxy_have_public_address: bool | None = field("Give RPC proxies a separate port for clients.")
    http_proxy_have_chyt_address: bool | None = field("Open ClickHouse ports on HTTP proxies.")
    http_proxy_have_https_address: bool | None = field("Reach HTTP proxies over HTTPS everywhere.")
    secure_cluster_transports: bool | None = field("Refuse a spec that leaves any connection unencrypted.")
    enable_image_heater: bool | None = field("Pull images onto nodes before pods need them.")
    enable_anchor_profiling_by_default: bool | None = field("Default for loggers' enableAnchorProfiling.")


class CommonSpec(SpecModel):
    core_image: str | None = field("Image of every server that names none of its own.")
    cluster_features: ClusterFeatures | None = field("Optional behaviour of the whole cluster.")
    cluster_maintenance: ClusterMaintenance | None = field("Shut down part of the cluster.")
    job_image: str | None = field("Image for jobs that name none.")
    timbertruck: TimbertruckSpec | None = field("Delivery of the structured logs that ask for it.")
    ca_root_bundle: FileObjectReference | None = field("Root certificates that replace the images' own.")
    ca_bundle: FileObjectReference | None = field("Certificates trusted between servers.")
    native_transport: RPCTransportSpec | None = field("TLS between servers.")
    tracing: TracingSpec | None = field("Where servers send traces.")
    ephemeral_cluster: bool = field("Trade durability for speed, for throwaway clusters.", False)
    use_ipv6: bool = field("Resolve names to IPv6 addresses.", False)
    use_ipv4: bool = field("Resolve names to IPv4 addresses.", False)
    keep_socket: bool | None = field("Keep the DNS resolver's socket open.")
    force_tcp: bool | None = field("Ask DNS over TCP.")
    use_short_names: bool = field(
        "Leave the resource's name out of its objects' names; never changes.",
        True,
        schema=rule("self == oldSelf", "useShortNames cannot change: it would rename every server"),
    )
    use_porto: bool = field("Isolate jobs with Porto.", False)
    extra_pod_annotations: dict[str, str] = field("Annotations on every object; prefer podAnnotations.", dict)
    config_overrides: LocalObjectReference | None = field("ConfigMap of YSON merged into the servers' configs.")
    image_pull_secrets: list[LocalObjectReference] = field("Registry Secrets for all pods.", list)


class YtsaurusSpec(CommonSpec, PodSpec):
    """The cluster that you want."""

    ui_image: str | None = field("Image of the web UI.")
    requires_operator_version: str | None = field("Range of upstream operator versions that this spec is for.")
    admin_credentials: LocalObjectReference | None = field("Secret with the first login, password and token.")
    oauth_service: OauthServiceSpec | None = field("Let users log in through an OAuth server.")
    is_managed: bool = field("Set to false to make the operator leave the cluster alone.", True)
    update_plan: list[ComponentUpdateSelector] = field("Which components may be restarted, and how.", list)
    enable_full_update: bool | None = field(
        "Without updatePlan or updateSelector: whether masters and tablet nodes may be restarted too."
    )
    update_selector: str | None = field(
        "Without updatePlan, what may be restarted: Nothing, Everything, StatelessOnly, MasterOnly, "
        "TabletNodesOnly, ExecNodesOnly or DataNodesOnly."
    )
    bootstrap: BootstrapSpec | None = field("Settings applied once, when the cluster is created.")

    discovery: DiscoverySpec | None = field("Servers through which the others find their peers.")
    primary_masters: MastersSpec = field(
        "The master cell that holds the root of Cypress.",
        ...,
        schema=rule("self.cellTag == oldSelf.cellTag", "cellTag cannot change: it is part of every object's id"),
    )
    secondary_masters: list[MastersSpec] = field("Further master cells.", list, max_length=48)
    master_caches: MasterCachesSpec | None = field("Caches that take reads off the masters.")
    http_proxies: list[HTTPProxiesSpec] = field("HTTP proxies, by role.", list, schema={"minItems": 1})
    rpc_proxies: list[RPCProxiesSpec] = field("RPC proxies, by role.", list)
    tcp_proxies: list[TCPProxiesSpec] = field("TCP proxies, by role.", list)
    kafka_proxies: list[KafkaProxiesSpec] = field("Kafka proxies, by role.", list)
    data_nodes: list[DataNodesSpec] = field("Groups of nodes that store chunks.", list, schema={"minItems": 1})
    exec_nodes: list[ExecNodesSpec] = field("Groups of nodes that run jobs.", list)
    schedulers: SchedulersSpec | None = field("Servers that share exec nodes among operations.")
    controller_agents: ControllerAgentsSpec | None = field("Servers that split operations into jobs.")
    tablet_nodes: list[TabletNodesSpec] = field("Groups of nodes that serve dynamic tables.", list)
    strawberry: StrawberryControllerSpec | None = field("The controller of CHYT cliques and similar services.")
    query_trackers: QueryTrackerSpec | None = field("Servers that run and remember users' queries.")
    spyt: DeprecatedSpytSpec | None = field(f"{NO_EFFECT} A spec that sets it is refused.")
    yql_agents: YQLAgentSpec | None = field("Servers that execute YQL.")
    queue_agents: QueueAgentSpec | None = field("Servers that look after queues and consumers.")
    cypress_proxies: CypressProxiesSpec | None = field("Proxies in front of the masters' Cypress.")
    bundle_controller: BundleControllerSpec | None = field("The server that assigns tablet nodes to bundles.")
    tablet_balancers: TabletBalancerSpec | None = field("Servers that split and move tablets.")
    ui: UISpec | None = field("The web UI.")

    @property
    def runs_no_servers(self) -> bool:
        """A throwaway cluster whose masters need not be ready. As upstream, it gets no patches or health checks."""
        return bool(self.ephemeral_cluster) and self.primary_masters.min_ready_instance_count == 0
