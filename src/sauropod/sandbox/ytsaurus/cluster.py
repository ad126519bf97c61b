"""One simulated cluster. Every transition ends in `changed`, which moves the rest along; nothing polls."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sauropod.sandbox.delays import Delays
from sauropod.sandbox.ytsaurus.cells import Cells
from sauropod.sandbox.ytsaurus.conditions import CHUNK_COUNTERS, Conditions
from sauropod.sandbox.ytsaurus.cypress import Cypress
from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.ledger import Ledger
from sauropod.sandbox.ytsaurus.masters import Masters
from sauropod.sandbox.ytsaurus.objects import populate
from sauropod.sandbox.ytsaurus.operations import Operations
from sauropod.sandbox.ytsaurus.pods import Pod
from sauropod.sandbox.ytsaurus.replicas import Replicas
from sauropod.sandbox.ytsaurus.security import Security
from sauropod.sandbox.ytsaurus.servers import Servers


class Cluster:
    def __init__(self, name: str, delays: Callable[[], Delays], on_readiness: Callable[[], None]) -> None:
        self.name = name
        self.delays = delays
        self.conditions = Conditions()
        self.ledger = Ledger()
        self.tree = Cypress()
        self.security = Security(self.tree)
        self.masters = Masters(self)
        self.servers = Servers(self)
        self.replicas = Replicas(self)
        self.cells = Cells(self)
        self.operations = Operations(self)
        self.jobs: list[dict[str, Any]] = []
        self.migrating: list[str] = []
        self.writes = 0
        self.write_log: list[dict[str, Any]] = []
        self.replies: dict[str, tuple[float, Any]] = {}  # By mutation id, oldest first.
        self._on_readiness = on_readiness
        self._readiness_changed = False
        self._safe_mode = False
        self._closed = False
        self._transition = asyncio.Event()
        populate(self)
        for counter in CHUNK_COUNTERS:
            self.tree.ensure(f"//sys/{counter}").computed["count"] = partial(self._chunk_count, counter)

    def _chunk_count(self, counter: str) -> int:
        return int(getattr(self.conditions, counter)) + self.replicas.counter(counter)

    def isolates(self, pod: Pod) -> bool:
        return pod.image in self.conditions.isolated_images

    def later(self, seconds: float, action: Callable[[], object]) -> asyncio.TimerHandle:
        def fire() -> None:
            if not self._closed:
                action()
                self.changed()

        return asyncio.get_running_loop().call_later(seconds, fire)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self._closed:
                raise YtError(Code.UNAVAILABLE, "The cluster is gone")
            await self._transition.wait()

    def close(self) -> None:
        self._closed = True
        self._transition.set()

    def readiness_changed(self) -> None:
        self._readiness_changed = True

    def changed(self) -> None:
        if self._safe_mode != self.security.safe_mode:
            self._safe_mode = self.security.safe_mode
            self.ledger.note(f"safe mode {'on' if self._safe_mode else 'off'}")
        self.masters.settle()
        self.servers.settle()
        self.operations.settle()
        self.cells.settle()
        self.ledger.observe(self.obstacle())
        self._transition.set()
        self._transition = asyncio.Event()
        if self._readiness_changed:
            self._readiness_changed = False
            self._on_readiness()

    def obstacle(self) -> str | None:
        """What keeps an ordinary user from writing to Cypress or to a dynamic table."""
        if not any(proxy.live for proxy in self.servers.front_proxies()):
            return "no HTTP proxy"
        if not self.masters.led:
            return "no master leader"
        if self.masters.read_only:
            return "read-only masters"
        if self.security.safe_mode:
            return "safe mode"
        if bundle := self.cells.unavailable():
            return f"bundle {bundle} lacks healthy cells"
        return None

    def configure(self, settings: dict[str, Any]) -> None:
        given = Conditions.model_validate(settings)
        self.conditions = self.conditions.model_copy(update={key: getattr(given, key) for key in settings})
        self.servers.busy_until |= {pod: time.monotonic() + seconds for pod, seconds in given.exec_jobs.items()}
        if "emptied_data_nodes" in settings:
            for node in self.servers.live("data-node"):
                self.replicas.update(node)
        self.changed()

    def report(self) -> dict[str, Any]:
        areas = self.cells.healthy()
        deleted = not self.masters.any_running and not self.servers.by_uid
        return {
            "safe_mode": self.security.safe_mode,
            "read_only": self.masters.read_only,
            "tablet_cells": {bundle: sum(counts.values()) for bundle, counts in areas.items()},
            "violations": self.ledger.violations(deleted=deleted),
            "downtime_seconds": self.ledger.downtime,
            "serving": self.obstacle() is None,
            "obstacle": self.obstacle(),
            "areas": areas,
            "cell_ids": self.cells.ids,
            "disable_bundle_controller": self.cells.controller_disabled,
            "masters": [
                {"cell_tag": cell.tag, "leader": cell.leader, "reign": cell.reign, "snapshot_id": cell.snapshot_id}
                for cell in self.masters.cells.values()
            ],
            "maintenance_requests": self.servers.requests(),
            "operations": self.operations.state,
            "jobs": [dict(job) for job in self.jobs],
            "writes": self.writes,
            "write_log": self.write_log,
            "pending_faults": len(self.conditions.faults),
            "downtime_intervals": self.ledger.outages,
            "timeline": [list(entry) for entry in self.ledger.timeline],
        }
