"""Whether a cluster's users can read and write, judged from its pods and from the record of its latest update."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from sauropod.model import controls, marks
from sauropod.model.components import KINDS
from sauropod.model.manifests import dig, is_deleting, label
from sauropod.model.plan import DATA_NODE, HTTP_PROXY, MASTER, STORAGE, TABLET_NODE
from sauropod.model.rendered import Manifest
from sauropod.model.status import INVALID_SPEC, MAINTENANCE, is_initializing
from sauropod.model.update import Update
from sauropod.model.wire import Wire
from sauropod.model.wording import kinds_of

VITAL = {KINDS[type].label: type for type in (MASTER, HTTP_PROXY, DATA_NODE, TABLET_NODE)}
"""The types that are judged by their pods, by the value of the label `marks.KIND`."""
_STOPPED_BY = {
    "Tablets": (TABLET_NODE,),
    "ExceptMasters": (HTTP_PROXY, DATA_NODE, TABLET_NODE),
    "Everything": tuple(VITAL.values()),
}


class Access(StrEnum):
    READ_WRITE = "ReadWrite"
    PARTIAL = "Partial"
    """Cypress takes reads and writes, but some of the data cannot be reached."""
    READ_ONLY = "ReadOnly"
    DOWN = "Down"
    UNKNOWN = "Unknown"


class Cause(StrEnum):
    CREATING = "Creating"
    SHUTDOWN = "Shutdown"
    UPDATE = "Update"
    QUORUM_LOST = "QuorumLost"
    SERVERS_DOWN = "ServersDown"
    # Only the cluster itself can tell of these two.
    SAFE_MODE = "SafeMode"
    READ_ONLY = "ReadOnly"


class Service(Wire):
    """What users can do, since when, and what keeps them from doing more."""

    access: Access
    since: datetime | None = None
    """Absent if nothing that is left in Kubernetes tells."""
    cause: Cause | None = None
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Server:
    """One pod of a vital type."""

    component: str
    up: bool
    since: datetime

    @classmethod
    def of(cls, pod: Manifest) -> Self | None:
        """None for a Job's pod, and for a type that is not vital."""
        if label(pod, marks.KIND) not in VITAL or dig(pod, "spec", "restartPolicy") != "Always":
            return None
        conditions = {each["type"]: each for each in dig(pod, "status", "conditions", default=[])}
        up = dig(conditions, "Ready", "status") == "True"
        if dig(conditions, "ContainersReady", "status") == "False":  # it may be only a sidecar that fails
            server = pod["spec"]["containers"][0]["name"]
            statuses = dig(pod, "status", "containerStatuses", default=[])
            up = any(each["name"] == server and each["ready"] for each in statuses)
        since = dig(conditions, "Ready", "lastTransitionTime") or pod["metadata"]["creationTimestamp"]
        selector = (label(pod, marks.POD_SELECTOR) or "").removeprefix(f"{label(pod, marks.CLUSTER)}-")
        return cls(selector, up and not is_deleting(pod), datetime.fromisoformat(since))


def expected_servers(resource: Manifest) -> dict[str, int]:
    """How many pods the spec asks for: for each master cell, and for each other vital type, by its label."""

    def listed(field: str) -> list[Manifest]:
        return [each for each in dig(resource, "spec", field, default=[]) if isinstance(each, dict)]

    masters = KINDS[MASTER].label
    counts = {masters: dig(resource, "spec", "primaryMasters", "instanceCount", default=0)}
    counts |= {f"{masters}-{cell.get('cellTag')}": cell.get("instanceCount", 0) for cell in listed("secondaryMasters")}
    for name, type in VITAL.items():
        if type != MASTER:
            counts[name] = sum(group.get("instanceCount", 0) for group in listed(KINDS[type].field))
    return {name: count for name, count in counts.items() if count}


def judge(resource: Manifest, expected: Mapping[str, int], servers: Iterable[Server], update: Update | None) -> Service:
    """The worst that the pods and the update show."""
    conditions = {each["type"]: each for each in dig(resource, "status", "conditions", default=[])}
    pools = _pools(expected, servers, trusts_spec=dig(conditions, "Stalled", "reason") != INVALID_SPEC)
    lacks = [(pool.type, service) for pool in pools if (service := pool.lack())]
    lack = lacks[0][1] if lacks else None
    outage = update.outage() if update else None
    if update and outage and controls.is_down(update):
        access = Access.READ_ONLY if update.plan.stops(MASTER) else Access.PARTIAL
        stopped = kinds_of(target.component for type in STORAGE for target in update.plan.stops(type))
        return Service(
            access=Access.DOWN if lack and lack.access is Access.DOWN else access,
            since=outage[0],
            cause=Cause.UPDATE,
            detail=f"update {update.name} stops the {stopped}",
        )
    if lack is None:
        times = [pool.whole_since() for pool in pools] + ([outage[1]] if outage and outage[1] else [])
        return Service(access=Access.READ_WRITE, since=max(times, default=None))
    if is_initializing(resource):
        since = dig(resource, "metadata", "creationTimestamp")
        return Service(access=lack.access, since=since, cause=Cause.CREATING, detail="it is being created")
    shutdown = dig(resource, "spec", "clusterMaintenance", "shutdown")
    if unasked := next((service for type, service in lacks if type not in _STOPPED_BY.get(shutdown, ())), None):
        return unasked
    since, detail = dig(conditions, MAINTENANCE, "lastTransitionTime"), f"its spec shuts it down: {shutdown}"
    return Service(access=lack.access, since=since, cause=Cause.SHUTDOWN, detail=detail)


@dataclass(frozen=True)
class _Pool:
    """Pods that stand in for one another: a master cell, or all the groups of another type."""

    name: str
    size: int
    servers: list[Server]

    @property
    def type(self) -> str:
        return VITAL.get(self.name, MASTER)

    @property
    def needed(self) -> int:
        return self.size // 2 + 1 if self.type == MASTER else 1

    def whole_since(self) -> datetime:
        return sorted(each.since for each in self.servers if each.up)[self.needed - 1]

    def lack(self) -> Service | None:
        if (up := sum(each.up for each in self.servers)) >= self.needed:
            return None
        # It ended with the loss that left too few. A pod that is gone does not tell when it went.
        losses = sorted(each.since for each in self.servers if not each.up)[: self.size - self.needed + 1]
        since = max(losses, default=None)
        if self.type == MASTER:
            tag = self.name.removeprefix(KINDS[MASTER].label).lstrip("-")
            cell = f"master cell {tag}" if tag else "the primary master cell"
            detail = f"{cell} has no quorum: {up} of its {self.size} masters are up"
            return Service(access=Access.DOWN, since=since, cause=Cause.QUORUM_LOST, detail=detail)
        access = Access.DOWN if self.type == HTTP_PROXY else Access.PARTIAL
        detail = f"none of the {kinds_of([KINDS[self.type].short])} is up"
        return Service(access=access, since=since, cause=Cause.SERVERS_DOWN, detail=detail)


def _pools(expected: Mapping[str, int], servers: Iterable[Server], *, trusts_spec: bool) -> list[_Pool]:
    """Masters first. A spec that is refused says nothing of what should run, so then the pods that exist count."""
    found = defaultdict(list)
    for server in servers:
        others = (name for name, type in VITAL.items() if type != MASTER and server.component.startswith(name))
        found[next(others, server.component)].append(server)
    sizes = {name: len(members) for name, members in found.items()}
    if trusts_spec:
        sizes = {name: max(count, sizes.get(name, 0)) for name, count in expected.items()}
    else:
        sizes.setdefault(KINDS[MASTER].label, expected.get(KINDS[MASTER].label, 1))
    order = [*VITAL.values()]
    return sorted((_Pool(name, size, found[name]) for name, size in sizes.items()), key=lambda p: order.index(p.type))
