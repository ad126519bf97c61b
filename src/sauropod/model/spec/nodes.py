"""Data, exec and tablet nodes."""

from typing import Literal

from sauropod.model.spec.base import Int32, Int64, KubernetesObject, LocalObjectReference, SpecModel, field
from sauropod.model.spec.instance import InstanceSpec
from sauropod.model.spec.logs import JobProxyLogManagerSpec, TextLoggerSpec

_NAME = "Names this group of nodes and its objects."


class ClusterNodesSpec(SpecModel):
    tags: list[str] = field("Tags by which bundles and pool trees choose these nodes.", list)
    rack: str | None = field("The rack that these nodes report.")


class DataNodesSpec(InstanceSpec, ClusterNodesSpec):
    name: str = field(_NAME, "default", min_length=1)


class TabletNodesSpec(InstanceSpec, ClusterNodesSpec):
    name: str = field(_NAME, "default", min_length=1)


class CRIJobEnvironmentSpec(SpecModel):
    cri_service: Literal["containerd", "crio", "none"] | None = field("Runtime for jobs; containerd when absent.")
    monitoring_port: Int32 | None = field("The runtime's metrics port: 10026 when absent, none when 0.")
    entrypoint_wrapper: list[str] = field("Words put before the runtime's command, in place of tini.", list)
    sandbox_image: str | None = field("Pause image of the jobs' pods.")
    api_retry_timeout_seconds: Int32 | None = field("How long a failing call to the runtime is retried.")
    cri_namespace: str | None = field("The runtime's namespace that holds jobs.")
    base_cgroup: str | None = field("Parent cgroup of all jobs.")
    registry_config_path: str | None = field("Directory of containerd's per-registry settings.")
    image_size_estimation: Int64 | None = field("Bytes reserved for an image of unknown size.")
    image_compression_ratio_estimation: Int32 | None = field("How many times an image grows when unpacked.")
    always_pull_latest_image: bool | None = field("Pull a `latest` tag for every job.")
    image_pull_period_seconds: Int32 | None = field("How often a cached image is pulled again.")
    image_pull_secret: LocalObjectReference | None = field("Registry Secret with which CRI-O pulls job images.")


class GPUManagerSpec(SpecModel):
    gpu_info_provider: str | None = field("Source of GPU facts: nvidia_smi, gpu_agent or nv_gpu_manager.")


class NvidiaRuntimeSpec(SpecModel):
    pass


class MetaxRuntimeSpec(SpecModel):
    pass


class JobRuntimeSpec(SpecModel):
    nvidia: NvidiaRuntimeSpec | None = field("Give {} to run jobs with NVIDIA's runtime.")
    metax: MetaxRuntimeSpec | None = field("Give {} to run jobs with MetaX's runtime.")


class JobEnvironmentSpec(SpecModel):
    isolated: bool | None = field("Run jobs in a container apart from the node's; on when absent.")
    user_slots: Int64 | None = field("Jobs that a node runs at once; five a core when absent.")
    cri: CRIJobEnvironmentSpec | None = field("Run jobs as containers.")
    use_artifact_binds: bool | None = field("Mount a job's files, not link them.")
    do_not_set_user_id: bool | None = field("Run jobs as the node's user.")
    runtime: JobRuntimeSpec | None = field("A GPU runtime in place of runc.")


class ExecNodesSpec(InstanceSpec, ClusterNodesSpec):
    name: str = field(_NAME, "default", min_length=1)
    init_containers: list[str] = field("Extra init containers, each as YAML text.", list)
    sidecars: list[str] = field("Extra containers, each as YAML text.", list)
    privileged: bool = field("Run the node's containers privileged.", True)
    gpu_manager: GPUManagerSpec | None = field("How the node finds its GPUs.")
    job_proxy_loggers: list[TextLoggerSpec] = field("Logs of the process that supervises each job.", list)
    job_proxy_log_manager: JobProxyLogManagerSpec | None = field("Where those logs are kept, and how long.")
    job_resources: KubernetesObject | None = field("Requests and limits set aside for jobs.")
    job_environment: JobEnvironmentSpec | None = field("How jobs are run.")
