"""Users' running operations, which their controllers commit as the operations' owners."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sauropod.sandbox.ytsaurus.cluster import Cluster


class Operations:
    """Safe mode refuses an owner's transaction, which fails the operation. Any of them may commit at any moment."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.state = "none"
        """One of none, running, waiting (for a controller agent to revive them) and failed."""

    def settle(self) -> None:
        cluster = self._cluster
        has_controller = any(agent.connected for agent in cluster.servers.by_kind["controller-agent"].values())
        if not cluster.conditions.running_operations:
            self.state = "none"
        elif self.state == "failed" or (has_controller and cluster.security.safe_mode):
            self.state = "failed"
            cluster.ledger.violate("a running operation failed, because it committed under safe mode")
        else:
            self.state = "running" if has_controller else "waiting"
