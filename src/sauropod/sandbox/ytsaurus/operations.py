"""Users' running operations, which their controllers commit as the operations' owners."""

from sauropod.sandbox.ytsaurus.conditions import Conditions
from sauropod.sandbox.ytsaurus.recorder import Recorder
from sauropod.sandbox.ytsaurus.security import Security
from sauropod.sandbox.ytsaurus.servers import Servers


class Operations:
    """Fails running operations under safe mode: they may commit at any moment, and it refuses their owners."""

    def __init__(self, conditions: Conditions, recorder: Recorder, security: Security, servers: Servers) -> None:
        self._conditions = conditions
        self._recorder = recorder
        self._security = security
        self._servers = servers
        self.state = "none"
        """One of none, running, waiting (for a controller agent to revive them) and failed."""

    def reconcile(self) -> None:
        has_controller = any(agent.connected for agent in self._servers.by_kind["controller-agent"].values())
        if not self._conditions.running_operations:
            self.state = "none"
        elif self.state == "failed" or (has_controller and self._security.safe_mode):
            self.state = "failed"
            self._recorder.violate("a running operation failed, because it committed under safe mode")
        else:
            self.state = "running" if has_controller else "waiting"
