"""Server logs, their delivery, metrics and traces."""

from typing import Literal

from sauropod.model.spec.base import Int32, Int64, Quantity, SpecModel, field


class CategoriesFilter(SpecModel):
    type: Literal["exclude", "include"] | None = field("Whether the listed categories are dropped or kept.")
    values: list[str] = field("Log categories.", list, schema={"minItems": 1})


class LogRotationPolicy(SpecModel):
    rotation_period_milliseconds: Int64 | None = field("Start a new file this often.")
    max_segment_size: Quantity | None = field("Start a new file at this size.")
    max_total_size_to_keep: Quantity | None = field("Delete the oldest files beyond this total size.")
    max_segment_count_to_keep: Int64 | None = field("Delete the oldest files beyond this number.")


class BaseLoggerSpec(SpecModel):
    name: str | None = field("Names the log's writer and its file.", min_length=1)
    format: Literal["plain_text", "json", "yson"] = field("How records are encoded.", "plain_text")
    min_log_level: Literal["trace", "debug", "info", "warning", "error"] = field("Lowest level written.", "info")
    compression: Literal["none", "gzip", "zstd"] = field("How files are compressed.", "none")
    use_timestamp_suffix: bool = field("End file names with a time, not a number.", False)
    enable_anchor_profiling: bool | None = field("Export log volume per message.")
    rotation_policy: LogRotationPolicy | None = field("When files are rotated and deleted.")


class TextLoggerSpec(BaseLoggerSpec):
    writer_type: Literal["file", "stderr"] | None = field("Where records go.")
    categories_filter: CategoriesFilter | None = field("Which categories are written.")


class StructuredLoggerSpec(BaseLoggerSpec):
    category: str | None = field("The one category written; or give categoriesFilter.")
    categories_filter: CategoriesFilter | None = field("Several categories, in place of category.")
    enable_delivery: bool | None = field("Ship this log into the cluster with a Timbertruck sidecar.")


class JobProxyLogManagerSpec(SpecModel):
    mode: Literal["simple", "per_job_directory"] = field("Shared log files, or a directory for each job.", "simple")
    logs_storage_period_milliseconds: Int64 | None = field("How long a finished job's logs stay.")
    directory_traversal_concurrency: int | None = field("Directories that clean-up scans at once.", ge=1, le=8)
    job_proxy_log_symlinks_path: str | None = field("Where links to each job's logs are made.")


class TimbertruckSpec(SpecModel):
    image: str | None = field("Image of the log delivery sidecar.")
    directory_path: str | None = field("Cypress directory that receives the logs.")


class MetricShard(SpecModel):
    filter: list[str] = field("Prefixes of the metrics in this shard.", list)
    grid_step: Int32 | None = field("This shard's sampling step, in milliseconds.")


class MetricExporter(SpecModel):
    host: str | None = field("Value of the metrics' host label.")
    instance_tags: dict[str, str] = field("Labels put on every metric.", dict)
    shards: dict[str, MetricShard] = field("Named subsets of the metrics.", dict)
    grid_step: Int32 | None = field("Sampling step, in milliseconds.")


class TracingSpec(SpecModel):
    collector_address: str = field("host:port to which spans are sent over gRPC.", ..., min_length=1)
    max_memory: Quantity | None = field("Cap on the memory of unsent spans.")
    process_tags: dict[str, str] = field("Tags that each server reports with its spans.", dict)
