"""The Lease by which workers show that they are alive.

All workers that manage the same namespaces renew one Lease, so its cost does not grow with the clusters. It elects
nobody. Temporal's list of pollers cannot serve instead: it names a dead worker for five minutes.
"""

import asyncio
import os
import socket
import time
from collections.abc import Collection, Sequence
from datetime import datetime

import structlog

from sauropod.clients.kube import API, Kube, KubeError
from sauropod.model import marks
from sauropod.model.manifests import annotation, dig, name_of
from sauropod.model.outlook import LEASE_SECONDS, Workers
from sauropod.model.rendered import Manifest
from sauropod.model.wire import digest, utcnow

log = structlog.get_logger()
_KIND = "Lease"
_RENEW_SECONDS = LEASE_SECONDS / 4
_ALL = "*"


async def renew_forever(kube: Kube, home: str, scopes: Sequence[str | None]) -> None:
    """Keeps the Lease of these scopes fresh, in the namespace `home`."""
    managed = sorted(scope or _ALL for scope in scopes)
    metadata = {
        "name": f"sauropod-workers-{digest(managed)}",
        "namespace": home,
        "labels": {marks.WORKERS: "true"},
        "annotations": {marks.NAMESPACES: ",".join(managed)},
    }
    lease, failure = None, None
    while True:
        spec = {
            "holderIdentity": f"{os.getpid()}@{socket.gethostname()}",
            "leaseDurationSeconds": LEASE_SECONDS,
            "renewTime": utcnow().strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        try:
            found = [lease] if lease else await kube.list(_KIND, home, marks.WORKERS)
            if lease := next((each for each in found if name_of(each) == metadata["name"]), None):
                await kube.patch(lease, {"spec": spec}, strict=False)
            else:
                await kube.create({"apiVersion": API[_KIND][0], "kind": _KIND, "metadata": metadata, "spec": spec})
            failure = None
        except KubeError as error:
            if str(error) != failure:
                log.warning("Lease not renewed, so status and doctor will report no worker", error=str(error))
            lease, failure = None, str(error)
        await asyncio.sleep(_RENEW_SECONDS)


async def workers_of(kube: Kube, home: str | None, namespace: str) -> Workers:
    """What the Leases in `home`, or anywhere, say of the workers that manage this namespace."""
    if (renewals := await _renewals(kube, home, [namespace])) is None:
        return Workers(alive=None)
    seen = renewals[namespace]
    return Workers(alive=seen is not None and (utcnow() - seen).total_seconds() < LEASE_SECONDS, seen_at=seen)


async def await_renewals(kube: Kube, home: str | None, scopes: Collection[str | None]) -> dict[str | None, Workers]:
    """Counts only a renewal that it sees happen, so that neither a wrong clock nor a recent death misleads it."""
    if (first := await _renewals(kube, home, scopes)) is None:
        return dict.fromkeys(scopes, Workers(alive=None))
    latest, until = first, time.monotonic() + LEASE_SECONDS
    while time.monotonic() < until and any(seen and seen == first[scope] for scope, seen in latest.items()):
        await asyncio.sleep(0.5)
        latest = await _renewals(kube, home, scopes) or latest
    return {scope: Workers(alive=seen not in (None, first[scope]), seen_at=seen) for scope, seen in latest.items()}


async def _renewals(
    kube: Kube, home: str | None, scopes: Collection[str | None]
) -> dict[str | None, datetime | None] | None:
    """The last renewal by a worker of each namespace, where None stands for any. None if the Leases are forbidden."""
    try:
        leases = await kube.list(_KIND, home, marks.WORKERS)
    except KubeError as error:
        if error.status != 403:
            raise
        return None

    def last(scope: str | None) -> datetime | None:
        times = (dig(each, "spec", "renewTime") for each in leases if _manages(each, scope))
        return max(map(datetime.fromisoformat, filter(None, times)), default=None)

    return {scope: last(scope) for scope in scopes}


def _manages(lease: Manifest, namespace: str | None) -> bool:
    return namespace is None or not {_ALL, namespace}.isdisjoint((annotation(lease, marks.NAMESPACES) or "").split(","))
