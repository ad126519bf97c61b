"""The check that masters make of the whole cluster connection, whichever part of it is written.

server/master/object_server/sys_node_proxy.cpp loads it as a native connection's config. Of the configs inside that,
these have required keys:

- A channel has exactly one of `addresses` and `endpoints` (core/rpc/config.cpp).
- A master cell is a channel with a `cell_id` (ytlib/hydra/config.cpp).
- A queue agent's stage is a channel (ytlib/queue_client/config.h).
- A YQL agent's stage must have a channel, and a query tracker's may (ytlib/{yql,query_tracker}_client/config.cpp).
"""

from collections.abc import Iterator
from typing import Any

from sauropod.sandbox.ytsaurus.errors import Code, YtError


def validate_connection(connection: Any) -> None:
    if connection is None:
        return
    secondary = enumerate(_map("", connection).get("secondary_masters") or ())
    cells = {f"/secondary_masters/{index}": cell for index, cell in secondary}
    if connection.get("primary_master") is not None:
        cells["/primary_master"] = connection["primary_master"]
    for path, cell in cells.items():
        _check_channel(path, cell)
        if not cell.get("cell_id"):
            raise _invalid(path, '"cell_id" cannot be equal to 0-0-0-0')
    for path, stage in _stages(connection, "queue_agent"):
        _check_channel(path, stage)
    for path, stage in _stages(connection, "query_tracker"):
        if stage.get("channel") is not None:
            _check_channel(f"{path}/channel", stage["channel"])
    for path, stage in _stages(connection, "yql_agent"):
        if "channel" not in stage:
            raise _invalid(path, f"Missing required parameter {path}/channel")
        _check_channel(f"{path}/channel", stage["channel"])


def _stages(connection: dict[str, Any], service: str) -> Iterator[tuple[str, dict[str, Any]]]:
    path = f"/{service}/stages"
    for name, stage in _map(path, _map(f"/{service}", connection.get(service, {})).get("stages", {})).items():
        yield f"{path}/{name}", _map(f"{path}/{name}", stage)


def _check_channel(path: str, channel: Any) -> None:
    if (_map(path, channel).get("addresses") is None) == (channel.get("endpoints") is None):
        raise _invalid(path, 'Exactly one of "addresses" and "endpoints" must be specified')


def _map(path: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _invalid(path, "A map is expected")
    return value


def _invalid(path: str, message: str) -> YtError:
    cause = YtError(Code.GENERIC, f"Error reading parameter {path or '/'}: {message}")
    return YtError(Code.GENERIC, 'Error setting custom attribute "cluster_connection"', cause)
