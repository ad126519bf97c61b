"""What the simulated kubelet's pods share: the watched objects, pulled images, and ways to wait for a change."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from sauropod.sandbox.delays import Delays
from sauropod.sandbox.kube import Kube, Object
from sauropod.sandbox.kubelet.references import Reference, keys_of
from sauropod.sandbox.ytsaurus import Simulator


class Bell:
    """Take `next()` before looking, and wait on it afterwards: no change in between is lost."""

    def __init__(self) -> None:
        self._events: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def next(self, namespace: str = "") -> asyncio.Event:
        return self._events[namespace]

    def ring(self, namespace: str = "") -> None:
        if event := self._events.pop(namespace, None):
            event.set()


class World:
    def __init__(self, kube: Kube, simulator: Simulator, delays: Callable[[str], Delays]) -> None:
        self.kube = kube
        self.simulator = simulator
        self.delays = delays
        self.nodes: dict[str, Object] = {}
        self.keys: dict[tuple[str, str, str], frozenset[str]] = {}
        """The keys of each object that a pod can refer to, by kind, namespace and name."""
        self.nodes_changed, self.keys_changed, self.readiness_changed = Bell(), Bell(), Bell()
        self._pulled_at: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        simulator.on_change(self.readiness_changed.ring)

    def pull(self, namespace: str, node: str, image: str) -> float:
        """Start pulling unless that has begun, and return the seconds left.

        Each namespace has its own image store, so that those who share a sandbox do not warm each other's.
        """
        now = asyncio.get_running_loop().time()
        return max(
            0, self._pulled_at[namespace].setdefault((node, image), now + self.delays(namespace).image_pull) - now
        )

    async def problem_with(self, namespace: str, reference: Reference) -> str | None:
        if not reference.problem(self.keys.get((reference.kind, namespace, reference.name))):
            return None
        # The watch may be behind the pod's, so an absence is confirmed before it is reported.
        found = await self.kube.find(f"/api/v1/namespaces/{namespace}/{reference.kind}s/{reference.name}")
        return reference.problem(found if found is None else keys_of(found))

    def forget(self, namespace: str) -> None:
        self._pulled_at.pop(namespace, None)
        self.simulator.forget(namespace)
        self.keys_changed.ring(namespace)
        self.readiness_changed.ring(namespace)
