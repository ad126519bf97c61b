"""Exec nodes: slots, the environment that jobs run in, GPUs and the job proxy."""

import math

from sauropod.model.components import Group, locations_of
from sauropod.model.rendered import Inputs
from sauropod.model.spec import CRIJobEnvironmentSpec, ExecNodesSpec, JobEnvironmentSpec, LocationSpec
from sauropod.render import names
from sauropod.render.config import logs
from sauropod.render.config.connection import connection
from sauropod.render.config.cri import cri_socket, gpu_runtimes
from sauropod.render.config.nodes import chunk_storage, disk, disk_size, mount_of, node, single_precision
from sauropod.render.config.proxies import authentication
from sauropod.render.config.server import unsynced_io
from sauropod.render.config.tls import SYSTEM_CA_FILE, bus_of
from sauropod.render.config.values import (
    Config,
    given,
    location_paths,
    present,
    required_locations,
    resource,
    spec_of,
    whole,
)

_MAX_SLOT_RESERVE = 10 << 30
_SLOTS_PER_CPU = 5
_FIRST_JOB_UID = 19500


def exec_node(inputs: Inputs, group: Group) -> Config:
    """An exec node's config. Several settings appear twice, since YTsaurus versions read them in different places."""
    spec = spec_of(group, ExecNodesSpec)
    environment = spec.job_environment or JobEnvironmentSpec()
    limits = _resource_limits(spec)
    job_cpu = single_precision(limits.get("total_cpu", 0) - limits["node_dedicated_cpu"])
    slots = {"user_slots": given(environment.user_slots, int(single_precision(_SLOTS_PER_CPU * max(1, job_cpu))))}
    caches = [_cache(inputs, spec, location) for location in required_locations(group, "ChunkCache")]
    slot_manager = _slot_manager(inputs, group, environment)
    gpu_manager = _gpu_manager(spec)
    logging = logs.job_proxy_logging(spec)
    # Jobs in containers inherit the variables of their image.
    forward_variables = True if environment.cri else None
    return node(inputs, group, "exec", limits) | {
        "job_resource_manager": {"resource_limits": slots},
        "exec_node": present(
            slot_manager=slot_manager,
            gpu_manager=gpu_manager,
            job_controller={"resource_limits": slots, "gpu_manager": gpu_manager},
            job_proxy=present(
                job_proxy_authentication_manager=authentication(),
                job_proxy_logging={**logging, "log_manager_template": logging, "mode": logs.job_proxy_log_mode(spec)},
                environment_variables=_job_proxy_variables(inputs, spec) or None,
                forward_all_environment_variables=forward_variables,
                **_job_proxy_connections(inputs, group),
            ),
            job_proxy_authentication_manager=authentication(),
            job_proxy_logging=logging,
            do_not_set_user_id=slot_manager.get("do_not_set_user_id"),
            forward_all_environment_variables=forward_variables,
            use_artifact_binds=given(environment.use_artifact_binds, True) if environment.cri else None,
            job_proxy_log_manager=logs.job_proxy_log_manager(spec),
        ),
        "data_node": chunk_storage(stores=[], caches=caches),
        "tablet_node": {"versioned_chunk_meta_cache": {"capacity": 0}},
        "caching_object_service": {"capacity": 0},
    }


def _resource_limits(spec: ExecNodesSpec) -> Config:
    """The node's CPU and memory. With `jobResources`, `resources` is its own share; without, jobs may take it all."""
    own_cpu, job_cpu = resource(spec.resources, "cpu"), resource(spec.job_resources, "cpu")
    own_memory, job_memory = resource(spec.resources, "memory"), resource(spec.job_resources, "memory")
    separate = spec.job_resources is not None
    return present(
        total_memory=math.ceil(own_memory + job_memory) or None,
        total_cpu=single_precision(own_cpu + job_cpu) or None,
        node_dedicated_cpu=single_precision(own_cpu if separate else 0),
        memory_limits={"user_jobs": {"type": "static", "value": math.ceil(job_memory)}} if separate else None,
    )


def _cache(inputs: Inputs, spec: ExecNodesSpec, location: LocationSpec) -> Config:
    quota = disk_size(spec, location, "requests")
    return disk(location, whole(location.low_watermark)) | present(quota=quota or None, io_config=unsynced_io(inputs))


def _slot(spec: ExecNodesSpec, location: LocationSpec) -> Config:
    quota = disk_size(spec, location, "requests")
    return disk(location, whole(location.low_watermark)) | present(
        disk_quota=quota,
        disk_usage_watermark=min((quota or 0) // 10, _MAX_SLOT_RESERVE),
        enable_disk_quota=False,
    )


def _slot_manager(inputs: Inputs, group: Group, environment: JobEnvironmentSpec) -> Config:
    spec = spec_of(group, ExecNodesSpec)
    locations = required_locations(group, "Slots")
    config: Config = {"locations": [_slot(spec, location) for location in locations]}
    if environment.cri is None:
        return config | {
            "job_environment": {"type": "porto" if inputs.spec.use_porto else "simple", "start_uid": _FIRST_JOB_UID},
            "enable_tmpfs": inputs.spec.use_porto or spec.privileged,
        }
    # A tmpfs that the node mounts must be seen by the container that runs the jobs.
    propagates = all(mount_of(spec, each).get("mountPropagation") == "Bidirectional" for each in locations)
    return config | {
        "job_environment": _containers(inputs, spec, environment, environment.cri),
        "do_not_set_user_id": given(environment.do_not_set_user_id, True),
        "enable_tmpfs": spec.privileged and (environment.isolated is False or propagates),
    }


def _containers(
    inputs: Inputs, spec: ExecNodesSpec, environment: JobEnvironmentSpec, cri: CRIJobEnvironmentSpec
) -> Config:
    shared = [] if inputs.spec.ca_root_bundle is None else [names.CA_ROOT_BUNDLE_DIR]
    if environment.use_artifact_binds is False:
        # Artifacts are then links into the cache, which must lead somewhere inside the container.
        shared += location_paths(spec, "ChunkCache")
    endpoint = f"unix://{cri_socket(spec)}"
    patience = cri.api_retry_timeout_seconds
    return present(
        type="cri",
        start_uid=_FIRST_JOB_UID,
        cri_executor=present(
            retry_backoff_time=None if patience is None else 1000,
            retry_attempts=patience or None,
            retry_timeout=(patience or 0) * 1000 or None,
            runtime_endpoint=endpoint,
            image_endpoint=endpoint,
            namespace=given(cri.cri_namespace, "yt"),
            base_cgroup=given(cri.base_cgroup, "/yt"),
        ),
        cri_image_cache=_image_cache(spec, cri),
        job_proxy_image=given(inputs.spec.job_image, given(spec.image, inputs.spec.core_image)) or None,
        job_proxy_bind_mounts=[{"external_path": path, "internal_path": path, "read_only": True} for path in shared]
        or None,
        use_job_proxy_from_image=False,
    )


def _image_cache(spec: ExecNodesSpec, cri: CRIJobEnvironmentSpec) -> Config | None:
    locations = locations_of(spec, "ImageCache")
    if not locations:
        return None
    ratio = cri.image_compression_ratio_estimation
    return present(
        capacity=disk_size(spec, locations[0], "requests"),
        always_pull_latest=cri.always_pull_latest_image,
        pullPeriod=(cri.image_pull_period_seconds or 0) * 1000 or None,
        image_size_estimation=cri.image_size_estimation,
        image_compression_ratio_estimation=None if ratio is None else single_precision(ratio),
    )


def _gpu_manager(spec: ExecNodesSpec) -> Config:
    provider = spec.gpu_manager.gpu_info_provider if spec.gpu_manager else None
    if provider not in (None, "gpu_agent"):
        return {"gpu_info_source": present(type=provider or None)}
    runtimes = gpu_runtimes(spec)
    if not runtimes:
        return {"gpu_info_source": {"type": "nvidia_smi"}}
    return present(
        gpu_info_source={
            "type": "gpu_agent",
            "address": "localhost:23105",
            "service_name": "NYT.NGpuAgent.NProto.GpuAgent",
        },
        gpu_flavor=None if "nvidia" in runtimes else "other",
        use_gpu_info_provider_for_device_discovery=True,
    )


def _job_proxy_variables(inputs: Inputs, spec: ExecNodesSpec) -> list[Config]:
    """The job proxy's environment. Trusted roots are exported to users' jobs, and the bus's keys are not."""
    variables: list[Config] = []
    if inputs.spec.ca_root_bundle is not None:
        roots = {
            "SSL_CERT_FILE": SYSTEM_CA_FILE,
            "SSL_CERT_DIR": names.CA_ROOT_BUNDLE_DIR,
            "REQUESTS_CA_BUNDLE": SYSTEM_CA_FILE,
        }
        variables += [{"name": name, "value": value, "export": True} for name, value in roots.items()]
    bus = bus_of(inputs, spec)
    if bus.encrypted:
        pems = [*([bus.ca] if bus.client_verifies else []), *bus.client_pair.values()]
        variables += [{"name": pem.variable, "file_name": pem.file, "export": False} for pem in pems]
    return variables


def _job_proxy_connections(inputs: Inputs, group: Group) -> Config:
    """A job proxy's own connections, for TLS only: it cannot see the key files of its node's connection."""
    client = bus_of(inputs, group.instance).client(vault=True)
    if client is None:
        return {}
    loopback = "[::1]" if inputs.spec.use_ipv6 else "127.0.0.1"
    return {
        "cluster_connection": connection(inputs, client),
        "supervisor_connection": {**client, "address": f"{loopback}:{group.kind.rpc_port}"},
    }
