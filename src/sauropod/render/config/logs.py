"""What servers and job proxies log, and what Timbertruck delivers of it."""

from collections.abc import Sequence

from sauropod.model import ypath
from sauropod.model.components import Group, LogDelivery
from sauropod.model.rendered import Inputs
from sauropod.model.spec import (
    CategoriesFilter,
    ExecNodesSpec,
    InstanceSpec,
    JobProxyLogManagerSpec,
    StructuredLoggerSpec,
    TextLoggerSpec,
)
from sauropod.render import names
from sauropod.render.config.values import Config, by_key, features, given, join_path, location_paths, present, whole

Logger = TextLoggerSpec | StructuredLoggerSpec

_INFO, _DEBUG, _STDERR = (
    TextLoggerSpec.model_validate({"name": name, "minLogLevel": level, "writerType": writer})
    for name, level, writer in (("info", "info", "file"), ("debug", "debug", "file"), ("stderr", "error", "stderr"))
)
_DEFAULT_LOGGERS: dict[str, Sequence[Logger]] = {
    "KafkaProxy": (_INFO, _STDERR, _DEBUG),
    "YqlAgent": (_INFO, _DEBUG, _STDERR),
}
_WEEK_MS = 7 * 24 * 3600 * 1000


def _logs_directory(spec: InstanceSpec) -> str:
    return next(iter(location_paths(spec, "Logs")), "/var/log")


def _file_name(logger: Logger, directory: str, program: str) -> str:
    to_file = isinstance(logger, StructuredLoggerSpec) or logger.writer_type == "file"
    stem = join_path(directory, f"{program}.{logger.name or ''}.log") if to_file else ""
    return stem + "".join(
        f".{each}" for each in (logger.format, logger.compression) if each not in ("plain_text", "none")
    )


def _writer(logger: Logger, directory: str, program: str) -> Config:
    compressed = logger.compression != "none"
    rotation = logger.rotation_policy
    return present(
        type=(logger.writer_type or None) if isinstance(logger, TextLoggerSpec) else "file",
        file_name=_file_name(logger, directory, program) or None,
        format=logger.format,
        compression_method=logger.compression if compressed else None,
        enable_compression=compressed or None,
        use_timestamp_suffix=logger.use_timestamp_suffix or None,
        enable_system_messages=isinstance(logger, TextLoggerSpec) or None,
        rotation_policy=rotation
        and present(
            rotation_period=rotation.rotation_period_milliseconds,
            max_segment_size=whole(rotation.max_segment_size),
            max_total_size_to_keep=whole(rotation.max_total_size_to_keep),
            max_segment_count_to_keep=rotation.max_segment_count_to_keep,
        ),
    )


def _categories(chosen: CategoriesFilter | None) -> Config:
    return {f"{chosen.type}_categories": chosen.values} if chosen and chosen.type and chosen.values else {}


def _rule(logger: Logger) -> Config:
    categories = _categories(logger.categories_filter)
    if isinstance(logger, StructuredLoggerSpec) and logger.categories_filter is None:
        categories = {"include_categories": [logger.category or ""]}
    family = "structured" if isinstance(logger, StructuredLoggerSpec) else "plain_text"
    return {**categories, "min_level": logger.min_log_level, "writers": [logger.name or ""], "family": family}


def _log_manager(loggers: Sequence[Logger], directory: str, program: str) -> Config:
    return {
        "writers": by_key({logger.name or "": _writer(logger, directory, program) for logger in loggers}),
        "rules": [_rule(logger) for logger in loggers],
        "flush_period": 3000,
    }


def server_logging(inputs: Inputs, group: Group) -> Config:
    spec = group.instance
    text = spec.loggers or _DEFAULT_LOGGERS.get(group.type, (_INFO, _STDERR))
    config = _log_manager([*text, *spec.structured_loggers], _logs_directory(spec), group.kind.slug)
    by_default = features(inputs).enable_anchor_profiling_by_default
    if any(given(logger.enable_anchor_profiling, by_default) for logger in spec.loggers):
        config["enable_anchor_profiling"] = True
    return config


def job_proxy_log_mode(spec: ExecNodesSpec) -> str:
    return (spec.job_proxy_log_manager and spec.job_proxy_log_manager.mode) or "simple"


def job_proxy_logging(spec: ExecNodesSpec) -> Config:
    """The job proxy's logging. File names are relative, since the node gives each job its directory."""
    defaults = (_INFO, _STDERR, _DEBUG) if job_proxy_log_mode(spec) == "per_job_directory" else (_INFO, _STDERR)
    return _log_manager(spec.job_proxy_loggers or defaults, "", "job-proxy")


def job_proxy_log_manager(spec: ExecNodesSpec) -> Config:
    settings = spec.job_proxy_log_manager or JobProxyLogManagerSpec()
    paths = location_paths(spec, "JobProxyLogs")
    if paths and job_proxy_log_mode(spec) == "per_job_directory":
        placement = present(
            directory=paths[0],
            locations=[{"path": path} for path in paths],
            job_proxy_log_symlinks_path=given(settings.job_proxy_log_symlinks_path, "/var/log/job-proxy-logs") or None,
        )
    else:
        placement = {"directory": f"{_logs_directory(spec)}/job-proxy"}
    return {
        **placement,
        "sharding_key_length": 2,
        "logs_storage_period": given(settings.logs_storage_period_milliseconds, _WEEK_MS),
        "directory_traversal_concurrency": given(settings.directory_traversal_concurrency, 4),
        "log_dump": {"buffer_size": 1 << 20, "log_writer_name": "debug"},
    }


def timbertruck(inputs: Inputs, group: Group, delivery: LogDelivery) -> Config:
    """The Timbertruck sidecar's config. Groups of one kind share their queues, so each log is in one place."""
    proxy = names.http_proxy_address(inputs)
    config: Config = {"work_dir": f"{delivery.logs_directory}/timbertruck"}
    for logger in delivery.loggers:
        name = f"{group.kind.slug}-{logger.name or ''}"
        home = f"{delivery.cypress_path}/{ypath.escape(name)}"
        config.setdefault("yson_logs" if logger.format == "yson" else "json_logs", []).append(
            {
                "name": name,
                "log_file": _file_name(logger, delivery.logs_directory, group.kind.slug),
                "queue_batch_size": 8 << 20,
                "yt_queue": [{"cluster": proxy, "queue_path": f"{home}/queue", "producer_path": f"{home}/producer"}],
            }
        )
    return config
