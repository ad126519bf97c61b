"""Fields that the upstream operator accepts but does not carry into some component's objects.

Applying them would change clusters that are taken over, and refusing them would turn away specs that run today.
So they are rendered as upstream renders them, and reported.
"""

from collections.abc import Iterator

from sauropod.model.components import DEFAULT_GROUP, Group, group_name, groups, locations_of
from sauropod.model.problems import Problem
from sauropod.model.spec import (
    ExecNodesSpec,
    HTTPProxiesSpec,
    InstanceSpec,
    KafkaProxiesSpec,
    RPCProxiesSpec,
    SpecModel,
    TCPProxiesSpec,
    YtsaurusSpec,
)

_DEPLOYMENT_FIELDS = (
    "resources",
    "pod_labels",
    "pod_annotations",
    "runtime_class_name",
    "termination_grace_period_seconds",
    "host_network",
    "set_hostname_as_fqdn",
    "dns_policy",
    "dns_config",
)
INERT_FIELDS = {"UI": _DEPLOYMENT_FIELDS, "StrawberryController": _DEPLOYMENT_FIELDS}
"""By component type, the fields that never reach its workload."""
_DISK_FIELDS = ("medium", "quota", "low_watermark", "max_trash_milliseconds")
_DISK_FIELDS_USED = {
    ("DataNode", "ChunkStore"): _DISK_FIELDS,
    ("ExecNode", "ChunkCache"): _DISK_FIELDS[:3],
    ("ExecNode", "Slots"): _DISK_FIELDS[:3],
    ("ExecNode", "ImageCache"): ("quota",),
}
_IMAGE_CACHE_FIELDS = (
    "always_pull_latest_image",
    "image_pull_period_seconds",
    "image_size_estimation",
    "image_compression_ratio_estimation",
)

_Found = Iterator[tuple[str, str]]
"""Paths within a group, each with its reason."""


def inert_fields(spec: YtsaurusSpec) -> list[Problem]:
    """Each field that this spec sets in vain, with the reason."""
    found = []
    if not spec.set_hostname_as_fqdn:
        found.append(Problem("spec.setHostnameAsFqdn", "has no effect on servers; set it on each group"))
    for group in groups(spec):
        found += [Problem(f"{group.field_path}.{path}", why) for path, why in _of_group(spec, group)]
    return [*found, *_misnamed_in_plan(spec)]


def _misnamed_in_plan(spec: YtsaurusSpec) -> Iterator[Problem]:
    """With a misspelt name, a later entry may restart in bulk the group that was meant to roll."""
    for at, entry in enumerate(spec.update_plan):
        if (wanted := entry.component) and wanted.name:
            names = [group.group for group in groups(spec) if group.type == wanted.type]
            if names and group_name(wanted.name) not in names:
                why = f"names no {wanted.type} group; the spec has {', '.join(n or DEFAULT_GROUP for n in names)}"
                yield Problem(f"spec.updatePlan[{at}].component.name", why)


def _set(model: SpecModel | None, prefix: str, why: str, *attributes: str) -> _Found:
    """Those of the attributes that differ from their defaults."""
    for attribute in attributes:
        info = type(model).model_fields.get(attribute) if model else None
        if info and getattr(model, attribute) != info.get_default(call_default_factory=True):
            yield f"{prefix}{info.alias}", f"has no effect {why}"


def _of_group(cluster: YtsaurusSpec, group: Group) -> _Found:
    spec = group.spec
    yield from _set(spec, "", "on the Deployment, as under the upstream operator", *INERT_FIELDS.get(group.type, ()))
    if not isinstance(spec, InstanceSpec):
        return
    yield from _set(spec, "", "at all; use affinity.podAntiAffinity", "enable_anti_affinity")
    yield from _set(spec, "", "at all; caches serve every cell", "cell_tag_master_caches")
    for at, location in enumerate(spec.locations):
        used = _DISK_FIELDS_USED.get((group.type, location.location_type or ""), ())
        unused = (each for each in _DISK_FIELDS if each not in used)
        yield from _set(location, f"locations[{at}].", f"on this group's {location.location_type} location", *unused)
    for at, logger in enumerate(spec.structured_loggers):
        yield from _set(logger, f"structuredLoggers[{at}].", "outside loggers", "enable_anchor_profiling")
    yield from _of_exec_nodes(spec) if isinstance(spec, ExecNodesSpec) else _of_proxies(cluster, spec)


def _of_exec_nodes(spec: ExecNodesSpec) -> _Found:
    for at, logger in enumerate(spec.job_proxy_loggers):
        yield from _set(logger, f"jobProxyLoggers[{at}].", "outside loggers", "enable_anchor_profiling")
    logs, environment = spec.job_proxy_log_manager, spec.job_environment
    if logs and not (logs.mode == "per_job_directory" and locations_of(spec, "JobProxyLogs")):
        why = "without the mode per_job_directory and a JobProxyLogs location"
        yield from _set(logs, "jobProxyLogManager.", why, "job_proxy_log_symlinks_path")
    if environment and not environment.cri:
        yield from _set(environment, "jobEnvironment.", "without cri", "use_artifact_binds", "do_not_set_user_id")
    if environment and not locations_of(spec, "ImageCache"):
        yield from _set(environment.cri, "jobEnvironment.cri.", "without an ImageCache location", *_IMAGE_CACHE_FIELDS)


def _of_proxies(cluster: YtsaurusSpec, spec: InstanceSpec) -> _Found:
    if isinstance(spec, KafkaProxiesSpec) and spec.service_type not in (None, "ClusterIP"):
        yield "serviceType", "gives a Service of type ClusterIP whatever its value, as under the upstream operator"
    if isinstance(spec, RPCProxiesSpec | TCPProxiesSpec) and spec.service_type is None:
        yield from _set(spec, "", "without serviceType", "node_port", "min_port", "port_count")
    if isinstance(spec, RPCProxiesSpec):
        why = "on the port for clients, whose certificates are never checked"
        yield from _set(spec.transport, "transport.", why, "tls_client_secret", "tls_peer_alternative_host_name")
        if spec.transport and spec.transport.tls_insecure:
            yield "transport.tlsInsecure", f"has no effect {why}"
    if isinstance(spec, HTTPProxiesSpec):
        if not (cluster.cluster_features and cluster.cluster_features.http_proxy_have_chyt_address):
            yield from _set(spec, "", "without clusterFeatures.httpProxyHaveChytAddress", "chyt_proxy")
        if not (spec.transport and spec.transport.https_secret):
            yield from _set(spec, "", "without transport.httpsSecret", "https_node_port")
        if spec.transport and spec.transport.disable_http:
            yield from _set(spec, "", "with transport.disableHttp", "http_node_port")
