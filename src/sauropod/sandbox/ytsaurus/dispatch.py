"""Runs commands: checks the user and the masters, answers retried mutations, and unpacks batches."""

import copy
import inspect
import time
from typing import Any

from sauropod.sandbox.ytsaurus.calls import Call, Command
from sauropod.sandbox.ytsaurus.cluster import Cluster
from sauropod.sandbox.ytsaurus.commands import SINGLE_COMMANDS
from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.formats import split

MUTATION_RETENTION_SECONDS = 300


async def execute(spec: Command, call: Call) -> Any:
    """Runs a command. A mutation's outcome, even an error, is replayed to whoever retries its id."""
    _admit(spec, call)
    cluster = call.cluster
    mutation_id = call.parameters.get("mutation_id") if spec.deduplicated else None
    if mutation_id and _has_reply(cluster, mutation_id):
        if not call.flag("retry"):
            raise YtError(Code.GENERIC, 'Duplicate request is not marked as "retry"')
        outcome = cluster.replies[mutation_id][1]
    else:
        outcome = await _attempt(spec, call)
        if cluster.conditions.record_writes and spec.kind in ("mutation", "admin"):
            error = str(outcome) if isinstance(outcome, YtError) else None
            write = {"command": spec.name, "parameters": call.parameters, "input": call.data, "error": error}
            cluster.write_log.append(copy.deepcopy(write))
        if mutation_id:
            cluster.replies[mutation_id] = time.monotonic(), outcome
    if isinstance(outcome, YtError):
        raise outcome
    return outcome


async def _attempt(spec: Command, call: Call) -> Any:
    try:
        result = spec.handler(call)
        if inspect.isawaitable(result):
            result = await result
        return {} if result is None else result
    except YtError as error:
        return error
    except (KeyError, TypeError, AttributeError) as error:
        return YtError(Code.GENERIC, f"Invalid parameters for {spec.name}: {error!r}")
    finally:
        if spec.kind in ("mutation", "admin"):
            call.cluster.changed()


def _admit(spec: Command, call: Call) -> None:
    masters, security = call.cluster.masters, call.cluster.security
    if spec.kind == "admin":
        if not security.is_superuser(call.user):
            raise YtError(Code.DENIED, f'User "{call.user}" may not run {spec.name}')
        return
    masters.require_leaders()
    unsynced = call.flag("suppress_upstream_sync") and call.flag("suppress_transaction_coordinator_sync")
    needs_sync = spec.kind == "read" and len(masters.cells) > 1 and not unsynced
    if masters.read_only and (spec.kind == "mutation" or needs_sync):
        raise YtError(
            Code.UNAVAILABLE, "Error committing mutation", YtError(Code.READ_ONLY, "Read-only mode is active")
        )
    if spec.kind != "batch":
        path = call.path or call.parameters.get("link_path") or "//sys"
        security.require(call.user, "read" if spec.kind == "read" else "write", split(path)[0])


def _has_reply(cluster: Cluster, mutation_id: str) -> bool:
    replies, expiry = cluster.replies, time.monotonic() - MUTATION_RETENTION_SECONDS
    while replies and replies[oldest := next(iter(replies))][0] < expiry:
        del replies[oldest]
    return mutation_id in replies


async def _execute_batch(call: Call) -> Any:
    results = []
    for request in call["requests"]:
        inner = Call(call.cluster, call.user, request["parameters"], request.get("input"))
        try:
            results.append({"output": copy.deepcopy(await execute(COMMANDS[request["command"]], inner))})
        except YtError as error:
            results.append({"error": error.tree()})
    return {"results": results}


_BATCH = Command("execute_batch", "batch", _execute_batch, takes_input=False, deduplicated=False, tabular=False)
COMMANDS = {_BATCH.name: _BATCH, **SINGLE_COMMANDS}
