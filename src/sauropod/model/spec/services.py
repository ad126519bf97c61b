"""The components that hold no data: schedulers, agents, controllers and the web UI."""

from sauropod.model.spec.base import NO_EFFECT, Int32, Int64, KubernetesObject, Quantity, SpecModel, field
from sauropod.model.spec.instance import InstanceSpec, PodSpec


class DiscoverySpec(InstanceSpec):
    pass


class SchedulersSpec(InstanceSpec):
    pass


class ControllerAgentsSpec(InstanceSpec):
    pass


class QueryTrackerSpec(InstanceSpec):
    pass


class QueueAgentSpec(InstanceSpec):
    pass


class BundleControllerSpec(InstanceSpec):
    pass


class TabletBalancerSpec(InstanceSpec):
    pass


class CypressProxiesSpec(InstanceSpec):
    disable: bool | None = field("Keep the proxies running, but send no requests through them.")


class YQLGatewayAttrSpec(SpecModel):
    name: str = field("The setting.", ...)
    value: str = field("Its value.", ...)


class YQLDQEngineSpec(SpecModel):
    max_jobs: Int64 | None = field("Most worker jobs in all.")
    jobs_per_operation: Int64 | None = field("Worker jobs in one operation.")
    worker_capacity: Int64 | None = field("Requests that one job serves at once.")
    pool: str | None = field("Pool in which workers run.")
    pool_trees: list[str] = field("Pool trees in which workers run.", list)
    scheduling_tag_filter: str | None = field("Node tags that workers need.")
    cpu_limit: Quantity | None = field("Cores for each worker.")
    memory_limit: Quantity | None = field("Memory for each worker.")
    cache_size: Quantity | None = field("Size of each worker's file cache.")
    use_tmpfs: bool | None = field("Keep workers' files in memory.")
    upload_replication_factor: Int64 | None = field("Replicas of the files that workers load.")
    gateway_default_settings: list[YQLGatewayAttrSpec] = field("Settings that every DQ query starts with.", list)


class YQLAgentSpec(InstanceSpec):
    dq_engine: YQLDQEngineSpec | None = field("Answer small queries from standing worker jobs.")


class StrawberryControllerSpec(PodSpec):
    resources: KubernetesObject = field("The container's requests and limits.", dict)
    image: str | None = field("The controller's image.")
    external_proxy: str | None = field("Proxy address given to clients outside Kubernetes.")
    controller_families: list[str] | None = field("Kinds of service to run; chyt and jupyt when absent.")
    default_route_family: str | None = field("The family that answers on host names that name none.")
    log_to_stderr: bool | None = field("Send the log to the container's output.")


class UIClusterURLs(SpecModel):
    icon: str = field("URL of the cluster's icon.", ...)
    icon2x: str = field("URL of the icon at double resolution.", ...)
    iconbig: str | None = field("URL of the large icon.")


class UISpec(PodSpec):
    image: str | None = field("Image to run in place of uiImage.")
    service_type: str = field("Type of the UI's Service.", "NodePort")
    http_node_port: Int32 | None = field("Node port of that Service.")
    use_insecure_cookies: bool = field("Let users log in over plain HTTP.", True)
    secure: bool = field("Reach the proxies over HTTPS.", False)
    resources: KubernetesObject = field("The container's requests and limits.", dict)
    instance_count: Int32 | None = field("Number of pods.")
    external_proxy: str | None = field("Proxy address that browsers use for uploads and downloads.")
    odin_base_url: str | None = field("URL of the Odin availability monitor.")
    extra_env_variables: list[KubernetesObject] = field("More environment variables for the container.", list)
    environment: str = field("Badge shown beside the cluster, such as production.", "testing")
    theme: str = field("Colour scheme.", "lavander")
    description: str | None = field("Text shown about the cluster.")
    group: str | None = field("Heading under which the cluster is listed.")
    urls: UIClusterURLs | None = field("The cluster's icons.")
    direct_download: bool | None = field("Set to false to pass downloads through the UI's server.")


class DeprecatedSpytSpec(SpecModel):
    spark_version: str | None = field(NO_EFFECT)
    spyt_version: str | None = field(NO_EFFECT)
