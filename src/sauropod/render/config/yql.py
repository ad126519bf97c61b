"""YQL agents, and their distributed query engine (DQ)."""

from sauropod.model.components import Group
from sauropod.model.rendered import Inputs
from sauropod.model.spec import YQLAgentSpec, YQLDQEngineSpec
from sauropod.render import names
from sauropod.render.config.server import data_node_count, server
from sauropod.render.config.values import Config, given, present, spec_of, whole

_LIBRARIES = "/usr/lib/yql"
_JOB_BINARY = "/usr/bin/mrjob"


def _token_file(volume: str) -> str:
    return f"{names.SECRETS_DIR}/{volume}/{names.TOKEN_FILE}"


def yql_agent(inputs: Inputs, group: Group) -> Config:
    engine = spec_of(group, YQLAgentSpec).dq_engine
    proxy = names.http_proxy_address(inputs, headless=True)
    return server(inputs, group) | {
        "user": group.kind.user,
        "yql_agent": {
            "gateway_config": {
                "mr_job_bin": _JOB_BINARY,
                "mr_job_udfs_dir": _LIBRARIES,
                "cluster_mapping": [{"name": inputs.name, "cluster": proxy, "default": True}],
            },
            "enable_dq": engine is not None,
            **(_dq(inputs, engine, group.kind.user) if engine else {}),
            "yt_token_path": _token_file(names.YQL_TOKEN_VOLUME),
            "yql_plugin_shared_library": f"{_LIBRARIES}/libyqlplugin.so",
            "additional_system_libs": [
                {"file": f"{_LIBRARIES}/{library}"} for library in ("libiconv.so", "liblibidn-dynamic.so")
            ],
            # Older agents read the gateway's settings from these keys.
            "mr_job_binary": _JOB_BINARY,
            "udf_directory": _LIBRARIES,
            "additional_clusters": {inputs.name: proxy},
            "default_cluster": inputs.name,
        },
    }


def _dq(inputs: Inputs, engine: YQLDQEngineSpec, user: str) -> Config:
    proxy = names.http_proxy_address(inputs)
    settings = [{"name": setting.name, "value": setting.value} for setting in engine.gateway_default_settings]
    backend = present(
        cluster_name=inputs.name,
        yt_proxy=proxy,
        jobs_per_operation=engine.jobs_per_operation or None,
        max_jobs=engine.max_jobs or None,
        vanilla_job_lite="/usr/bin/dq_vanilla_job.lite",
        vanilla_job_file=[{"name": "dq_vanilla_job", "local_path": "/usr/bin/dq_vanilla_job"}],
        upload_replication_factor=given(engine.upload_replication_factor, min(10, data_node_count(inputs))) or None,
        token_file=_token_file(names.YQL_EXEC_TOKEN_VOLUME),
        user=names.YQL_EXEC_USER,
        pool=engine.pool or None,
        pool_trees=engine.pool_trees or None,
        cpu_limit=whole(engine.cpu_limit) or None,
        worker_capacity=engine.worker_capacity or None,
        memory_limit=whole(engine.memory_limit) or None,
        cache_size=whole(engine.cache_size) or None,
        use_tmp_fs=engine.use_tmpfs,
        scheduling_tag_filter=engine.scheduling_tag_filter or None,
    )
    return {
        "dq_gateway_config": present(default_settings=settings or None),
        "dq_manager_config": {
            "interconnect_port": names.YQL_DQ_INTERCONNECT_PORT,
            "grpc_port": names.YQL_DQ_GRPC_PORT,
            "use_ipv4": inputs.spec.use_ipv4 and not inputs.spec.use_ipv6,
            "yt_backends": [backend],
            "yt_coordinator": {
                "cluster_name": proxy,
                "token_file": _token_file(names.YQL_TOKEN_VOLUME),
                "user": user,
            },
        },
    }
