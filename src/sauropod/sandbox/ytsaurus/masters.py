"""Master cells: quorum, leaders, read-only mode, snapshots and reigns."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sauropod.sandbox.ytsaurus.context import Context
from sauropod.sandbox.ytsaurus.cypress import Node
from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.pods import Pod, reign, version

LEADER_CHANGE_SECONDS = 1.0


def _cell_tag(cell_id: str) -> int:
    return int(cell_id.split("-")[2], 16) >> 16


@dataclass
class SnapshotBuild:
    """A snapshot that is being built."""

    id: int
    read_only: bool
    timer: asyncio.TimerHandle
    finished: bool = False
    failed: bool = False


class MasterCell:
    def __init__(self, context: Context, cell_id: str, primary: bool, config: Callable[[], dict[str, Any]]) -> None:
        self._context = context
        self._config = config
        self.id = cell_id
        self.tag = _cell_tag(cell_id)
        self._path = "//sys/primary_masters" if primary else f"//sys/secondary_masters/{self.tag}"
        self.peers: dict[str, bool] = {}  # Address to whether it votes.
        self.running: dict[str, Pod] = {}
        self.leader: str | None = None
        self.reign: int | None = None  # Of the state on disk, which a read-only master does not touch.
        self.read_only = False
        self.has_read_only_snapshot = False  # Read-only, and the snapshot holds the whole state.
        self.snapshot_id = 0
        self._snapshots: dict[str, tuple[int, bool]] = {}  # Each peer's last snapshot, and whether that is read-only.
        self._latest_snapshot = (-1, False)
        self._monitored: dict[str, tuple[float, dict[str, Any]]] = {}
        self._build: SnapshotBuild | None = None
        self._election: asyncio.TimerHandle | None = None
        self._lost_quorum_while_writable = False

    def set_peers(self, config: dict[str, Any]) -> None:
        voting = {peer["address"]: peer.get("voting", True) for peer in config.get("peers", [])}
        peers = {address: voting.get(address, True) for address in config["addresses"]}
        for path in (self._path, "//sys/cluster_masters"):
            entries = self._context.tree.ensure(path).entries
            for address in self.peers.keys() - peers.keys():
                entries.pop(address, None)
            for address in peers:
                if address not in entries:
                    orchid = Node("orchid", orchid=partial(self._orchid, address))
                    entries[address] = self._context.tree.ensure(self._path).entries.get(address) or Node(
                        "map_node", children={"orchid": orchid}
                    )
        self.peers = peers

    @property
    def _voters(self) -> list[str]:
        return [address for address, votes in self.peers.items() if votes and self._has_joined(address)]

    def _has_joined(self, address: str) -> bool:
        return address in self.running and not self._context.conditions.isolates(self.running[address])

    @property
    def has_quorum(self) -> bool:
        return 2 * len(self._voters) > sum(self.peers.values())

    def load_error(self, new: int) -> str | None:
        """Why a binary of this reign cannot load the cell's state."""
        if self.reign is not None and new < self.reign:
            return f"master cell {self.tag} was downgraded from reign {self.reign} to {new} after it had been writable"
        if self.reign is not None and new > self.reign and not self.has_read_only_snapshot:
            return f"master cell {self.tag} changed reign from {self.reign} to {new} without a read-only snapshot"
        return None

    def start(self, address: str, pod: Pod) -> None:
        if self._lost_quorum_while_writable:
            self._lost_quorum_while_writable = False
            self._context.recorder.violate(f"master cell {self.tag} lost its quorum while writable")
        self.running[address] = pod
        self._snapshots[address] = self._latest_snapshot  # A peer that recovers downloads the newest snapshot.
        if self.reign is None:
            self.reign = reign(pod.image)
        self.reconcile()

    def reconcile(self) -> None:
        if self.has_quorum and not self.leader and not self._election:
            self.leader = self._voters[0]

    def stop(self, address: str) -> None:
        had_quorum = self.has_quorum
        del self.running[address]
        self._monitored.pop(address, None)
        if not self.has_quorum:
            self._drop_leader()
            # Recorded at the next start: until then this may be the beginning of a stop of the whole cell.
            lost = self._lost_quorum_while_writable or (had_quorum and not self.read_only)
            self._lost_quorum_while_writable = lost and bool(self.running)
        elif address == self.leader:
            self.elect(None)

    def _drop_leader(self) -> None:
        self.leader = None
        if self._election:
            self._election.cancel()
            self._election = None
        self._end_build(failed=True)

    def elect(self, candidate: str | None) -> None:
        def finish() -> None:
            self._election = None
            self.leader = candidate if candidate in self._voters else next(iter(self._voters), None)
            self._context.recorder.note(f"master cell {self.tag} is led by {self.leader}")

        self._drop_leader()
        self._election = self._context.clock.later(LEADER_CHANGE_SECONDS, finish)

    def require_leader(self) -> None:
        if self.leader is None:
            raise YtError(Code.UNAVAILABLE, f"Master cell {self.tag} has no active leader")

    def begin_snapshot(self, read_only: bool) -> SnapshotBuild | None:
        """Starts a build or joins the read-only one. None means that a read-only snapshot already exists."""
        self.require_leader()
        if self._build and not (read_only and self._build.read_only):
            raise YtError(Code.UNAVAILABLE, "Snapshot is already being built")
        if self._build or self.has_read_only_snapshot:
            return self._build
        if self.read_only:
            raise YtError(Code.SNAPSHOT_FAILED, "Cannot build a snapshot in read-only mode")
        self.read_only = read_only
        timer = self._context.clock.later(self._context.clock.delays().snapshot, self._snapshot_due)
        self._build = SnapshotBuild(self.snapshot_id + 1, read_only, timer)
        self._context.recorder.note(f"master cell {self.tag} builds a {'read-only ' * read_only}snapshot")
        return self._build

    def _snapshot_due(self) -> None:
        conditions = self._context.conditions
        failed = conditions.failing_snapshots > 0
        conditions.failing_snapshots -= failed
        self._end_build(failed=failed)

    def _end_build(self, *, failed: bool) -> None:
        build, self._build = self._build, None
        if build is None:
            return
        build.timer.cancel()
        build.finished, build.failed = True, failed
        if not failed:
            self.snapshot_id = build.id
            self.has_read_only_snapshot, self._latest_snapshot = build.read_only, (build.id, build.read_only)
            for address, pod in self.running.items():
                fails = address != self.leader and pod.name in self._context.conditions.snapshotless_masters
                if self._has_joined(address) and not fails:
                    self._snapshots[address] = self._latest_snapshot
        self._context.recorder.note(f"master cell {self.tag} {'failed' if failed else 'built'} snapshot {build.id}")

    def exit_read_only(self) -> None:
        self.require_leader()
        if self.read_only:
            self._end_build(failed=True)
            self.read_only = self.has_read_only_snapshot = False
            self.reign = max(reign(pod.image) for pod in self.running.values())
            self._context.recorder.note(f"master cell {self.tag} left read-only on reign {self.reign}")

    def peer_snapshots(self) -> list[str]:
        """Each active peer, with the read-only snapshot that is its state."""
        snapshots = {address: self._snapshots[address] for address in self.peers if self._has_joined(address)}
        return [
            f"{address.partition('.')[0]}={id if read_only and self.read_only else ''}"
            for address, (id, read_only) in snapshots.items()
        ]

    def _orchid(self, address: str) -> dict[str, Any]:
        if address not in self.running:
            raise YtError(Code.TRANSPORT, f"Error connecting to {address}")
        active = self.leader is not None and self._has_joined(address)
        leading, order = self.leader == address, list(self.peers)
        hydra = {
            "state": "leading" if leading else "following" if active else "elections",
            "self_id": order.index(address),
            "leader_id": order.index(self.leader) if self.leader in order else -1,
            "voting": self.peers[address],
            "active": active,
            "active_leader": leading,
            "active_follower": active and not leading,
            "read_only": self.read_only,
            "entering_read_only_mode": False,
            "building_snapshot": self._build is not None,
            "last_snapshot_id": self._snapshots[address][0],
            "last_snapshot_read_only": self._snapshots[address][1],
        }
        # A real master renews this part of its orchid only now and then.
        if (
            time.monotonic() - self._monitored.get(address, (-math.inf, {}))[0]
            >= self._context.clock.delays().monitoring
        ):
            self._monitored[address] = time.monotonic(), hydra
        hydra, image = self._monitored[address][1], self.running[address].image
        return {
            "monitoring": {"hydra": hydra, "election": {"state": hydra["state"]}},
            "service": {"version": version(image)},
            "reign": reign(image),
            "config": self._config(),
        }


class Masters:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.cells: dict[str, MasterCell] = {}
        self.config: dict[str, Any] = {}
        self._peers_by_uid: dict[str, tuple[MasterCell, str]] = {}
        for name in ("primary_masters", "secondary_masters", "cluster_masters"):
            context.tree.ensure(f"//sys/{name}")
        context.tree.node("//sys").computed |= {
            "cell_id": lambda: next(iter(self.cells), None),
            "cell_tag": lambda: next((cell.tag for cell in self.cells.values()), None),
            "registered_master_cell_tags": lambda: [cell.tag for cell in self.cells.values()][1:],
            "dynamically_propagated_masters_cell_tags": list,
            "hydra_read_only": lambda: self.read_only,
        }

    @property
    def have_leaders(self) -> bool:
        return bool(self.cells) and all(cell.leader for cell in self.cells.values())

    @property
    def have_quorum(self) -> bool:
        return bool(self.cells) and all(cell.has_quorum for cell in self.cells.values())

    @property
    def read_only(self) -> bool:
        return any(cell.read_only for cell in self.cells.values())

    @property
    def writable(self) -> bool:
        return self.have_leaders and not self.read_only

    @property
    def any_running(self) -> bool:
        return bool(self._peers_by_uid)

    def reconcile(self) -> None:
        for cell in self.cells.values():
            cell.reconcile()

    def cell(self, cell_id: str) -> MasterCell:
        if cell_id not in self.cells:
            raise YtError(Code.GENERIC, f"Unknown master cell {cell_id}")
        return self.cells[cell_id]

    def require_leaders(self) -> None:
        if not self.have_leaders:
            raise YtError(Code.UNAVAILABLE, "No alive master peers found")

    def start(self, pod: Pod, config: dict[str, Any]) -> str | None:
        """Starts a peer, or returns the message with which it aborts."""
        primary = config["primary_master"]
        described = [primary, *(cell for cell in config.get("secondary_masters", []) if cell.get("addresses"))]
        group = pod.component.removeprefix("yt-master").lstrip("-")
        own = next((cell for cell in described if group == str(_cell_tag(cell["cell_id"]))), None) if group else primary
        ordinal = int(pod.name.rpartition("-")[2])
        if own is None or ordinal >= len(own["addresses"]):
            return f"{pod.name} is not among the master peers in its config"
        for item in described:
            if item["cell_id"] not in self.cells:
                self.cells[item["cell_id"]] = MasterCell(
                    self._context, item["cell_id"], item is primary, lambda: self.config
                )
                self.cells[item["cell_id"]].set_peers(item)
        cell, address, new = self.cells[own["cell_id"]], own["addresses"][ordinal], reign(pod.image)
        others = {reign(peer.image) for each in self.cells.values() for peer in each.running.values()}
        if others - {new}:
            self._context.recorder.violate(f"masters ran with mixed reigns {sorted(others | {new})}")
        if load_error := cell.load_error(new):
            self._context.recorder.violate(load_error)
            return f"Cannot load the snapshot and changelogs: {load_error}"
        if address in cell.running:
            self.stop(cell.running[address])
        self.config = config
        cell.set_peers(own)
        cell.start(address, pod)
        self._peers_by_uid[pod.uid] = cell, address
        return None

    def stop(self, pod: Pod) -> bool:
        peer = self._peers_by_uid.pop(pod.uid, None)
        if peer:
            peer[0].stop(peer[1])
        return peer is not None

    async def snapshot(self, cells: list[MasterCell], *, read_only: bool, wait: bool) -> list[int]:
        """Builds a snapshot in each cell; they succeed or fail independently."""
        builds: list[SnapshotBuild | None] = []
        errors: list[YtError] = []
        for cell in cells:
            try:
                builds.append(cell.begin_snapshot(read_only))
            except YtError as error:
                errors.append(error)
        self._context.clock.changed()
        if errors:
            raise errors[0]
        if wait:
            await self._context.clock.until(lambda: all(build.finished for build in builds if build))
            if any(build.failed for build in builds if build):
                raise YtError(Code.SNAPSHOT_FAILED, "Error building snapshot")
        return [build.id if build else cell.snapshot_id for cell, build in zip(cells, builds, strict=True)]

    def snapshot_report(self, tablet_cells: int) -> str:
        """What the Job that builds snapshots leaves as its termination message."""
        lines = [" ".join([str(cell.tag), *cell.peer_snapshots()]) for cell in self.cells.values()]
        return "\n".join([*lines, f"tablet_cells count={tablet_cells}", ""])

    def exit_read_only(self) -> None:
        self.require_leaders()
        for cell in self.cells.values():
            cell.exit_read_only()
