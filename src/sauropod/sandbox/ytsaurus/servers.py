"""Every server but the masters: registration, instance lists, orchids and maintenance requests."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from sauropod.sandbox.ytsaurus.cypress import Node, directory, new_id
from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.pods import Pod, version

if TYPE_CHECKING:
    from sauropod.sandbox.ytsaurus.cluster import Cluster

# The lists under //sys in which each kind of server appears.
LISTS = {
    "data-node": ("cluster_nodes", "data_nodes"),
    "exec-node": ("cluster_nodes", "exec_nodes"),
    "tablet-node": ("cluster_nodes", "tablet_nodes"),
    "http-proxy": ("http_proxies",),
    "rpc-proxy": ("rpc_proxies",),
    "tcp-proxy": ("tcp_proxies/instances",),
    "kafka-proxy": ("kafka_proxies/instances",),
    "cypress-proxy": ("cypress_proxies",),
    "discovery": ("discovery_servers",),
    "master-cache": ("master_caches",),
    "scheduler": ("scheduler/instances",),
    "controller-agent": ("controller_agents/instances",),
    "query-tracker": ("query_tracker/instances",),
    "queue-agent": ("queue_agents/instances",),
    "yql-agent": ("yql_agent/instances",),
    "bundle-controller": ("bundle_controller/instances",),
    "tablet-balancer": ("tablet_balancer/instances",),
}
# The kinds that take maintenance requests, by their name in that API. Their entries outlive their pods.
COMPONENTS = {
    "data-node": "cluster_node",
    "exec-node": "cluster_node",
    "tablet-node": "cluster_node",
    "http-proxy": "http_proxy",
    "rpc-proxy": "rpc_proxy",
}
# Each type of maintenance request, and the attribute that it raises.
FLAGS = {
    "ban": "banned",
    "decommission": "decommissioned",
    "disable_scheduler_jobs": "disable_scheduler_jobs",
    "disable_write_sessions": "disable_write_sessions",
    "disable_tablet_cells": "disable_tablet_cells",
    "pending_restart": "pending_restart",
}
PENDING_RESTART_SECONDS = 600
COMMENT_LIMIT = 512
GOSSIP_SECONDS = 600


def _timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


@dataclass(eq=False)
class Server:
    pod: Pod
    kind: str
    address: str
    config: dict[str, Any]
    node: Node
    running: bool = True
    registered: bool = False
    connected: bool = False
    last_seen: str = ""
    banned_at: float = 0
    registered_at: float = 0
    requests: dict[str, dict[str, str]] = field(default_factory=dict)

    def flagged(self, request_type: str) -> bool:
        return any(request["type"] == request_type for request in self.requests.values())

    @property
    def live(self) -> bool:
        return self.registered and not self.flagged("ban")

    @property
    def rack(self) -> str | None:
        return self.node.attributes.get("rack")

    @property
    def role(self) -> str:
        return str(self.node.attributes.get("role", "default"))


class Servers:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.by_kind: defaultdict[str, dict[str, Server]] = defaultdict(dict)
        self.by_uid: dict[str, Server] = {}
        self.busy_until: dict[str, float] = {}
        self._waiting: dict[Server, None] = {}
        for names in LISTS.values():
            for name in names:
                cluster.tree.ensure(f"//sys/{name}")
        scheduler = cluster.tree.node("//sys/scheduler")
        scheduler.attributes["alerts"] = []
        scheduler.entries["orchid"] = Node("orchid", orchid=self._scheduler_orchid)

    def live(self, kind: str) -> list[Server]:
        return [server for server in self.by_kind[kind].values() if server.live]

    def any_live(self, kind: str) -> bool:
        return any(server.live for server in self.by_kind[kind].values())

    def discoverable(self, kind: str, role: str) -> list[Server]:
        """The proxies that clients are sent to. A ban reaches that list only with its next refresh."""
        proxies = self.by_kind[kind].values()
        return [proxy for proxy in proxies if proxy.role == role and (proxy.live or self._is_still_listed(proxy))]

    def _is_still_listed(self, proxy: Server) -> bool:
        is_news = time.monotonic() - proxy.banned_at < self._cluster.delays().ban
        return proxy.registered and proxy.flagged("ban") and is_news

    def front_proxies(self) -> list[Server]:
        """The running HTTP proxies behind the address that users and operators are given."""
        return [proxy for proxy in self.by_kind["http-proxy"].values() if proxy.registered and proxy.role == "default"]

    @property
    def scheduler(self) -> Server | None:
        return next((server for server in self.by_kind["scheduler"].values() if server.connected), None)

    def start(self, pod: Pod, config: dict[str, Any]) -> None:
        port = config.get("port", 80) if pod.kind == "http-proxy" else config.get("rpc_port", 0)
        address = f"{pod.host(config)}:{port}"
        server = self.by_kind[pod.kind].get(address)
        if server is None:
            server = self.by_kind[pod.kind][address] = Server(pod, pod.kind, address, config, directory())
            self._describe(server)
        else:
            self.stop(server.pod)
        server.pod, server.config, server.running = pod, config, True
        self.by_uid[pod.uid] = server
        self._waiting[server] = None
        if pod.kind == "data-node":
            self._cluster.replicas.node_starts()

    def stop(self, pod: Pod) -> bool:
        server = self.by_uid.pop(pod.uid, None)
        if server is None:
            return False
        if server.kind == "exec-node" and self._user_slots(server):
            self._cluster.ledger.violate(f"exec node {pod.name} stopped with running jobs", unless_deleted=True)
            del self.busy_until[pod.name]
        if server.kind == "tablet-node":
            self._cluster.cells.node_stops(server)
        if server.kind.endswith("-proxy") and self._is_still_listed(server):
            self._cluster.ledger.violate(f"proxy {pod.name} stopped before its ban had taken it out of discovery")
        if server.registered:
            server.last_seen = _timestamp()
        server.running = server.registered = server.connected = False
        self._waiting.pop(server, None)
        if server.kind not in COMPONENTS:
            self._unlist(server)
        self._touched(server)
        return True

    def _unlist(self, server: Server) -> None:
        for name in LISTS[server.kind]:
            self._cluster.tree.ensure(f"//sys/{name}").entries.pop(server.address, None)

    def _touched(self, server: Server) -> None:
        if server.kind == "data-node":
            self._cluster.replicas.update(server)
        elif server.kind == "http-proxy":
            self._cluster.readiness_changed()

    def settle(self) -> None:
        """Registration is a write, so a server that starts under read-only masters waits."""
        masters = self._cluster.masters
        if masters.writable and (joining := [each for each in self._waiting if not self._cluster.isolates(each.pod)]):
            for server in joining:
                del self._waiting[server]
                self._register(server)
            self._cluster.readiness_changed()
        schedulers, agents = self.by_kind["scheduler"].values(), self.by_kind["controller-agent"].values()
        if not masters.have_quorum:
            for server in schedulers:
                server.connected = False
        elif not self.scheduler and masters.writable and not self._cluster.security.safe_mode:
            for server in [server for server in schedulers if server.registered][:1]:
                server.connected = True
        connected = self.scheduler is not None
        for agent in agents:
            agent.connected = agent.registered and connected

    def _register(self, server: Server) -> None:
        server.registered, server.registered_at = True, time.monotonic()
        if COMPONENTS.get(server.kind) == "cluster_node":
            server.node.attributes["register_time"] = _timestamp()
            server.requests = {key: each for key, each in server.requests.items() if each["type"] != "pending_restart"}
        server.node.attributes |= {key: server.config[key] for key in ("rack", "role") if key in server.config}
        for name in LISTS[server.kind]:
            self._cluster.tree.ensure(f"//sys/{name}").entries[server.address] = server.node
        if server.rack:
            self._cluster.tree.ensure("//sys/racks").entries.setdefault(
                server.rack, Node("rack", {"name": server.rack})
            )
        self._touched(server)

    def ready(self, pod: Pod) -> bool:
        server = self.by_uid.get(pod.uid)
        if server is None:
            return False
        # Remote nodes serve masters that run elsewhere.
        if server.kind == "discovery" or not self._cluster.masters.cells or self._cluster.isolates(pod):
            return True
        return server.live if pod.probe_path == "/ping" else server.registered

    def _describe(self, server: Server) -> None:
        node = server.node
        node.entries["orchid"] = Node("orchid", orchid=partial(self._orchid, server))
        node.computed["version"] = lambda: version(server.pod.image)
        node.computed["annotations"] = lambda: {
            "k8s_pod_name": server.pod.name,
            "k8s_pod_namespace": server.pod.namespace,
            "k8s_node_name": server.pod.raw["spec"].get("nodeName", ""),
        }
        if server.kind not in COMPONENTS:
            return
        node.on_remove = lambda force: self._remove(server)
        node.computed["maintenance_requests"] = lambda: server.requests
        for request_type in self._request_types(server):
            node.computed[FLAGS[request_type]] = partial(server.flagged, request_type)
            node.setters[FLAGS[request_type]] = partial(self._set_flag, server, request_type)
        if COMPONENTS[server.kind] == "cluster_node":
            node.type = "cluster_node"
            node.attributes |= {"use_imaginary_chunk_locations": False, "alerts": [], "user_tags": []}
            node.computed |= {
                "state": lambda: "online" if self._online(server) else "offline",
                "flavors": lambda: [server.kind.removesuffix("-node")],
                "tags": lambda: [*server.config.get("tags", []), *node.attributes["user_tags"]],
                "last_seen_time": lambda: _timestamp() if server.registered else server.last_seen,
            }
            while_online: dict[str, Callable[[], Any]] = {
                "resource_usage": lambda: {"user_slots": self._user_slots(server)},
                "tablet_slots": lambda: self._cluster.cells.slots(server),
                "statistics": lambda: {"total_stored_chunk_count": self._cluster.replicas.stored(server)},
                "chunk_replica_count": lambda: {"default": self._counted_replicas(server)},
            }
            node.computed |= {name: partial(self._if_online, server, read) for name, read in while_online.items()}

    def _counted_replicas(self, node: Server) -> int:
        """Secondary cells gossip their share every ten minutes, and the primary cell may host no chunks at all."""
        is_unheard = len(self._cluster.masters.cells) > 1 and time.monotonic() - node.registered_at < GOSSIP_SECONDS
        return 0 if is_unheard else self._cluster.replicas.stored(node)

    def _if_online(self, server: Server, read: Callable[[], Any]) -> Any:
        return read() if self._online(server) else ...

    @staticmethod
    def _online(server: Server) -> bool:
        """A node that announced its restart keeps its lease, so it looks online while it is stopped."""
        return server.live or (server.flagged("pending_restart") and not server.flagged("ban"))

    def _user_slots(self, server: Server) -> int:
        return int(server.running and self.busy_until.get(server.pod.name, 0) > time.monotonic())

    def _remove(self, server: Server) -> None:
        if server.node.type == "cluster_node" and self._online(server):
            raise YtError(Code.GENERIC, "Cannot remove node since it is not offline")
        if not server.running:
            self._unlist(server)
            del self.by_kind[server.kind][server.address]
            self._cluster.replicas.release(server)

    def _orchid(self, server: Server) -> dict[str, Any]:
        if not server.running:
            raise YtError(Code.TRANSPORT, f"Error connecting to {server.address}")
        return {
            "service": {"version": version(server.pod.image)},
            "config": server.config,
            server.kind.replace("-", "_"): {"service": {"connected": server.connected}},
        }

    def _scheduler_orchid(self) -> dict[str, Any]:
        """Points at the connected scheduler; with none, a running one answers that it is not connected."""
        server = self.scheduler or next(iter(self.live("scheduler")), None)
        if server is None:
            raise YtError(Code.TRANSPORT, "Error connecting to the scheduler")
        return self._orchid(server)

    @staticmethod
    def _request_types(server: Server) -> list[str]:
        return list(FLAGS) if COMPONENTS[server.kind] == "cluster_node" else ["ban"]

    def targets(self, component: str, address: str) -> list[Server]:
        """The servers that a maintenance request names. A host stands for all its nodes."""
        if component == "host":
            nodes = [self.by_kind[kind] for kind, name in COMPONENTS.items() if name == "cluster_node"]
            found = [each[key] for each in nodes for key in each if address in (key, key.rpartition(":")[0])]
        else:
            kinds = [self.by_kind[kind] for kind, name in COMPONENTS.items() if name == component]
            found = [servers[address] for servers in kinds if address in servers]
        if not found:
            raise YtError(Code.RESOLVE, f'No such {component} "{address}"')
        return found

    def add_request(self, server: Server, request_type: str, comment: str, user: str) -> str:
        if request_type not in self._request_types(server):
            raise YtError(Code.GENERIC, f'Maintenance type "{request_type}" is not supported by {server.address}')
        if len(comment) > COMMENT_LIMIT:
            raise YtError(Code.GENERIC, f"Maintenance comment is longer than {COMMENT_LIMIT} characters")
        request_id = new_id()
        request = {"user": user, "type": request_type, "comment": comment, "timestamp": _timestamp()}
        server.requests[request_id] = request
        self._cluster.ledger.note(f"{request_type} requested for {server.pod.name}")
        if request_type == "ban":
            server.banned_at = time.monotonic()
        if request_type == "pending_restart":
            self._cluster.later(PENDING_RESTART_SECONDS, lambda: server.requests.pop(request_id, None))
        self._touched(server)
        return request_id

    def remove_requests(self, server: Server, request_ids: list[str], user: str) -> None:
        for request_id in request_ids:
            request = server.requests.pop(request_id)
            self._cluster.ledger.note(f"{request['type']} lifted for {server.pod.name}")
            if request["user"] != user:
                self._cluster.ledger.violate(
                    f"{user} erased the {request['type']} maintenance request of {request['user']} on {server.pod.name}"
                )
        self._touched(server)

    def _set_flag(self, server: Server, request_type: str, value: Any, user: str) -> None:
        """Writing the attribute replaces every request of its type, whoever made it."""
        self.remove_requests(
            server, [key for key, item in server.requests.items() if item["type"] == request_type], user
        )
        if value:
            self.add_request(server, request_type, "Set by attribute", user)

    def requests(self) -> list[dict[str, str]]:
        return [
            {"id": request_id, "address": server.address, "pod": server.pod.name, **request}
            for kind in COMPONENTS
            for server in self.by_kind[kind].values()
            for request_id, request in server.requests.items()
        ]
