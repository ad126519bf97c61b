"""What all groups of pods have in common."""

from sauropod.model.spec.base import (
    NO_EFFECT,
    Count,
    Int32,
    Int64,
    KubernetesObject,
    LocalObjectReference,
    Quantity,
    SpecModel,
    field,
)
from sauropod.model.spec.logs import MetricExporter, StructuredLoggerSpec, TextLoggerSpec


class LocationSpec(SpecModel):
    location_type: str | None = field("What the server keeps here, such as ChunkStore, Slots or Logs.")
    path: str | None = field("A directory inside one of the volume mounts.", min_length=1)
    medium: str = field("The storage medium that a chunk store belongs to.", "default")
    quota: Quantity | None = field("Space that may be used; by default the volume's limit.")
    low_watermark: Quantity | None = field("Free space under which trash is cleared; half of it means full.")
    max_trash_milliseconds: Int64 | None = field("How long removed chunks stay in the trash.", ge=60000)


class HealthcheckProbeParams(SpecModel):
    initial_delay_seconds: Int32 | None = field("Wait before the first probe.")
    timeout_seconds: Int32 | None = field("Time allowed for one probe.")
    period_seconds: Int32 | None = field("Time between probes.")
    success_threshold: Int32 | None = field("Passes in a row that make a pod ready.")
    failure_threshold: Int32 | None = field("Failures in a row that make a pod unready.")


class RPCTransportSpec(SpecModel):
    tls_secret: LocalObjectReference | None = field("TLS Secret that the server presents.")
    tls_client_secret: LocalObjectReference | None = field("TLS Secret presented when calling other servers.")
    tls_required: bool | None = field("Refuse unencrypted connections.")
    tls_insecure: bool | None = field("Skip checking clients' certificates, and servers' too unless tlsRequired.")
    tls_peer_alternative_host_name: str | None = field("Another name accepted in a peer's certificate.")


class PodSpec(SpecModel):
    pod_labels: dict[str, str] = field("Extra labels on the pods.", dict)
    pod_annotations: dict[str, str] = field("Extra annotations on the pods.", dict)
    node_selector: dict[str, str] = field("Labels that a node needs to run the pods and Jobs.", dict)
    tolerations: list[KubernetesObject] = field("Taints that the pods and Jobs tolerate.", list)
    runtime_class_name: str | None = field("The pods' RuntimeClass.")
    termination_grace_period_seconds: Int64 | None = field("Time that a pod gets to stop.")
    host_network: bool | None = field("Run the pods in the node's network.")
    set_hostname_as_fqdn: bool = field("Give each pod its full DNS name as host name.", True)
    dns_policy: str | None = field("The pods' DNS policy.")
    dns_config: KubernetesObject | None = field("The pods' resolver settings.")


class InstanceSpec(PodSpec):
    image: str | None = field("Image to run in place of coreImage.")
    entrypoint_wrapper: list[str] = field("Words put before the server's command.", list)
    volumes: list[KubernetesObject] = field("The pods' volumes.", list)
    volume_mounts: list[KubernetesObject] = field("Where volumes and claims are mounted.", list)
    readiness_probe_params: HealthcheckProbeParams | None = field("Timing of the readiness probe.")
    resources: KubernetesObject = field("The server container's requests and limits.", dict)
    instance_count: Count = field("Number of pods.", 0)
    min_ready_instance_count: Count | None = field("Ready pods needed to count as ready; by default all.")
    locations: list[LocationSpec] = field("Directories in which the server keeps data.", list)
    volume_claim_templates: list[KubernetesObject] = field("Claims made for each pod.", list)
    enable_anti_affinity: bool | None = field(f"{NO_EFFECT} Use affinity.podAntiAffinity.")
    monitoring_port: Int32 | None = field("Port for metrics and the readiness probe.")
    metric_exporter: MetricExporter | None = field("How metrics are exported.")
    loggers: list[TextLoggerSpec] = field("Text logs, in place of the default ones.", list)
    structured_loggers: list[StructuredLoggerSpec] = field("Machine-readable logs.", list)
    affinity: KubernetesObject | None = field("The pods' scheduling affinity.")
    native_transport: RPCTransportSpec | None = field("TLS between servers, in place of the cluster's setting.")
