"""Whether the data nodes that are up still hold enough replicas.

Chunks have three replicas in different racks, as far as there are nodes and racks. A node with no rack is its own.
The masters' counters tell of a loss only once they have refreshed the chunks, `chunk_refresh_delay` later.
"""

import asyncio
from collections.abc import Collection, Iterable

from sauropod.sandbox.ytsaurus.context import Context
from sauropod.sandbox.ytsaurus.masters import Masters
from sauropod.sandbox.ytsaurus.servers import Server

REPLICAS = 3
CHUNKS_PER_NODE = 100
REFRESH_DELAY = "//sys/@config/chunk_manager/chunk_refresh_delay"


def _in_several_racks(nodes: Iterable[Server]) -> bool:
    racks = (node.rack or node.address for node in nodes)
    first = next(racks, None)
    return any(rack != first for rack in racks)


class Replicas:
    def __init__(self, context: Context, masters: Masters) -> None:
        self._context = context
        self._masters = masters
        self._holders: dict[Server, None] = {}
        self._down: dict[Server, asyncio.TimerHandle] = {}
        self._refreshed: set[Server] = set()
        self._quorum_missing = False
        self._lost_quorum_while_writable = False
        context.tree.set(REFRESH_DELAY, 90_000)
        context.tree.node("//sys").computed["chunk_refresh_enabled"] = self._is_refreshing

    def _is_refreshing(self) -> bool:
        switch = "//sys/@config/chunk_manager/enable_chunk_refresh"
        return not self._context.tree.exists(switch) or bool(self._context.tree.get(switch, []))

    def _refresh_seconds(self) -> float:
        tree = self._context.tree
        return float(tree.get(REFRESH_DELAY, []) if tree.exists(REFRESH_DELAY) else 90_000) / 1000

    @property
    def available(self) -> bool:
        """Whether tablet cells can write their journals."""
        return bool(self._holders) and not self._quorum_missing

    def counter(self, name: str) -> int:
        missed = self._refreshed & self._down.keys() if self._is_refreshing() else set()
        lacks_quorum = bool(missed) and self._lacks_quorum(missed)
        lost = lacks_quorum and len(missed) >= min(REPLICAS, len(self._holders))
        counts = {
            "lost_chunks": lost,
            "lost_vital_chunks": lost,
            "quorum_missing_chunks": lacks_quorum,
            "underreplicated_chunks": bool(missed),
        }
        return CHUNKS_PER_NODE * counts.get(name, False)

    def stored(self, node: Server) -> int:
        return CHUNKS_PER_NODE * (node in self._holders and node not in self._down)

    def update(self, node: Server) -> None:
        """Updates the replicas after a data node registered, stopped or got a maintenance request."""
        serves = node.live and node.pod.name not in self._context.conditions.emptied_data_nodes
        if serves:
            self._refreshed.discard(node)
            if timer := self._down.pop(node, None):
                timer.cancel()
            self._holders[node] = None
        went_down = not serves and node in self._holders and node not in self._down
        if went_down:
            self._down[node] = self._context.clock.later(self._refresh_seconds(), lambda: self._refresh(node))
        self._update_quorum()
        if serves and node.flagged("decommission"):
            self._replicate(node)
        if went_down and self._quorum_missing and self._masters.writable:
            self._lost_quorum_while_writable = True

    def _refresh(self, node: Server) -> None:
        """Counts the node's chunks as missing, and replicates them after the same delay again."""
        self._refreshed.add(node)
        self._down[node] = self._context.clock.later(self._refresh_seconds(), lambda: self._replicate(node))

    def _replicate(self, node: Server) -> None:
        """Moves a node's chunks to the others, if they can be read and there is room for every replica."""
        others = len(self._holders) - len(self._down) - (node not in self._down)
        if not self._quorum_missing and others >= REPLICAS and not node.flagged("pending_restart"):
            self.release(node)

    def release(self, node: Server) -> None:
        self._holders.pop(node, None)
        if timer := self._down.pop(node, None):
            timer.cancel()
        self._update_quorum()

    def _update_quorum(self) -> None:
        self._quorum_missing = self._lacks_quorum(self._down)

    def _lacks_quorum(self, down: Collection[Server]) -> bool:
        majority = min(REPLICAS, len(self._holders)) // 2 + 1
        return len(down) >= majority and (_in_several_racks(down) or not _in_several_racks(self._holders))

    def node_starts(self) -> None:
        """Records a violation if chunks lost their quorum, unless whole groups were stopped, as in a bulk update."""
        if not self._lost_quorum_while_writable:
            return
        self._lost_quorum_while_writable = False
        partly_up = {node.pod.component for node in self._holders if node not in self._down}
        if self._quorum_missing and any(node.pod.component in partly_up for node in self._down):
            names = ", ".join(sorted(node.pod.name for node in self._down))
            self._context.recorder.violate(f"chunks lost most of their replicas with data nodes {names} down at once")
