"""Python loads this into a worker, and it cuts out the safeguard that SABOTAGE names."""

import os

from temporalio.worker._activity import _ActivityWorker

from sauropod.clients import concurrency, kube
from sauropod.cluster import hydra
from sauropod.cluster.update import snapshots
from sauropod.model.update import KIND
from sauropod.store import fence

RESTORED = ("safeMode", "bundleController", "cells", "cellIds")


def journal():
    """What must be restored is kept in the worker's memory, and never reaches Kubernetes."""
    memory, send = {}, kube.Kube._json

    async def forgetful(self, method, kind, *where, **options):
        if kind == KIND and method == "PUT":
            body = options["body"]
            kept = body["status"]["journal"]
            memory[body["metadata"]["uid"]] = {key: kept.pop(key) for key in RESTORED if key in kept}
        reply = await send(self, method, kind, *where, **options)
        if kind == KIND and "journal" in reply.get("status", {}):
            reply["status"]["journal"] |= memory.get(reply["metadata"]["uid"], {})
        return reply

    kube.Kube._json = forgetful


def timeouts():
    """Temporal's cancellation and a request's timeout tend to stop a thawed attempt first. Here they never do."""
    _ActivityWorker._handle_cancel_activity_task = lambda *_: None
    kube.Kube._request.__wrapped__.__kwdefaults__["timeout"] = 600


def fencing():
    async def passes(_):
        return None

    timeouts()
    concurrency.Guard.__call__ = passes
    fence.HeldRecord._require_fence = lambda *_: None


def snapshot_check():
    """A snapshot counts as soon as it has been asked for."""

    async def accepts(*_):
        return None

    hydra.Cell.is_building = False
    snapshots._accept = accepts


globals()[os.environ["SABOTAGE"]]()
