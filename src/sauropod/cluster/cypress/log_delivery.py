"""What the Timbertruck sidecars need in Cypress: a user, and for each log a queue, a producer and an export."""

from sauropod.clients.yt import Yt
from sauropod.cluster.cypress.access import allow, create_user, grant
from sauropod.cluster.cypress.patches import apply_patch_set
from sauropod.model import ypath
from sauropod.model.components import groups, log_delivery
from sauropod.model.rendered import Inputs
from sauropod.render.names import TIMBERTRUCK_USER
from sauropod.render.patches import replace

_MINUTE = 60_000
_DAY = 24 * 60 * _MINUTE
_COLUMNS = [
    *({"name": name, "type": "utf8"} for name in ("value", "codec", "source_uri")),
    {"name": "meta", "type_v3": {"type_name": "optional", "item": "yson"}},
    {"name": "$timestamp", "type": "uint64"},
    {"name": "$cumulative_data_weight", "type": "int64"},
]
_QUEUE = {
    "dynamic": True,
    "schema": {"$attributes": {"unique_keys": False}, "$value": _COLUMNS},
    "tablet_cell_bundle": "sys",
    "commit_ordering": "strong",
    "optimize_for": "scan",
    "auto_trim_config": {"enable": True, "retained_lifetime_duration": _DAY},
}
_EXPORT = {"export_period": 30 * _MINUTE, "export_ttl": 14 * _DAY}
_PRODUCER = {"tablet_cell_bundle": "sys", "min_data_versions": 0, "min_data_ttl": 0, "max_data_ttl": 30 * _DAY}


async def set_up_delivery_user(yt: Yt, inputs: Inputs, token: str | None) -> None:
    await create_user(yt, TIMBERTRUCK_USER, token, superuser=False)
    await grant(yt, "//sys/accounts/sys", allow(TIMBERTRUCK_USER, "use"))
    for directory in _logs_by_directory(inputs):
        await _open_directory(yt, directory)


async def prepare_log_delivery(yt: Yt, inputs: Inputs) -> None:
    """Creates and mounts the tables of every delivered log. It needs the user, and a healthy `sys` bundle."""
    if not inputs.spec.tablet_nodes:
        return  # queues are dynamic tables
    for directory, logs in _logs_by_directory(inputs).items():
        await _open_directory(yt, directory)  # it may be newer than the user
        for log in map(ypath.escape, sorted(logs)):
            await _prepare_log(yt, f"{directory}/{log}", f"{directory}/export/{log}")


def _logs_by_directory(inputs: Inputs) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for group in groups(inputs.spec):
        if delivery := log_delivery(inputs.spec, group):
            logs = found.setdefault(delivery.cypress_path, set())
            logs.update(f"{group.kind.slug}-{logger.name or ''}" for logger in delivery.loggers)
    return found


async def _open_directory(yt: Yt, directory: str) -> None:
    await yt.create("map_node", directory, recursive=True, ignore_existing=True)
    await grant(yt, directory, allow(TIMBERTRUCK_USER, "read", "write", "remove", "create"))


async def _prepare_log(yt: Yt, home: str, export: str) -> None:
    exports = {"static_export_config": {"default": {"export_directory": export, **_EXPORT}}}
    queue_id = await _mounted(yt, "table", f"{home}/queue", _QUEUE | exports)
    await _mounted(yt, "queue_producer", f"{home}/producer", _PRODUCER)
    await yt.create("map_node", export, recursive=True, ignore_existing=True)
    origin = replace("/@queue_static_export_destination", {"originating_queue_id": queue_id})
    await apply_patch_set(yt, {export: [origin]})


async def _mounted(yt: Yt, kind: str, path: str, attributes: dict[str, object]) -> str:
    node_id = await yt.create(kind, path, attributes, recursive=True, ignore_existing=True)
    if await yt.get(f"{path}/@tablet_state") == "unmounted":
        await yt.call("mount_table", path=path)
    return node_id
