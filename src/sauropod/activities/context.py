"""What every activity works with: the API server, the worker's options, and word of changes from the watcher."""

import asyncio
import base64
import contextlib
import math
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sauropod.activities.kube import Kube, KubeError
from sauropod.activities.yt import FENCE_SECONDS, Yt, YtFailure
from sauropod.model.blocker import Blocker
from sauropod.model.manifests import dig
from sauropod.model.progress import ClusterRef
from sauropod.model.rendered import Inputs
from sauropod.render import names

T = TypeVar("T")
FAILURES = (KubeError, YtFailure)


@dataclass(frozen=True)
class Options:
    cluster_domain: str = "cluster.local"
    yt_proxy: str | None = None
    """Overrides the proxy's URL; may contain `{namespace}` and `{name}`."""
    yt_ca: str | None = None
    """PEM certificates to trust in a proxy, in place of the cluster's own `caRootBundle` or `caBundle`."""
    history_limit: int = 10
    installation: str = ""
    namespaces: tuple[str, ...] = ()
    """Those that are managed; all when empty."""


class Bell:
    """Counts changes, and wakes whoever waits for the next. What woke reads the API server."""

    def __init__(self) -> None:
        self.count = 0
        self._event = asyncio.Event()

    def note(self) -> None:
        self.count += 1
        self._event.set()
        self._event = asyncio.Event()

    async def wait(self, seen: int, timeout: float) -> None:
        if seen == self.count:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._event.wait()


@dataclass(frozen=True)
class Changes:
    """What the watcher has seen of one cluster."""

    anything: Bell = field(default_factory=Bell)
    controls: Bell = field(default_factory=Bell)
    """Changes to the resource, its overrides or its updates."""


@dataclass(frozen=True)
class Context:
    kube: Kube
    options: Options = field(default_factory=Options)
    changes: defaultdict[str, Changes] = field(default_factory=lambda: defaultdict(Changes))
    """By `namespace/name`."""
    active: Counter[str] = field(default_factory=Counter)
    """The clusters that an activity of this process is looking after at the moment."""
    told_of_outage: set[str] = field(default_factory=set)
    """The clusters whose status this process has told of Temporal's present outage."""

    @contextlib.contextmanager
    def attending(self, cluster: ClusterRef) -> Iterator[None]:
        self.active[str(cluster)] += 1
        try:
            yield
        finally:
            self.active.subtract([str(cluster)])
            if not self.active[str(cluster)]:
                del self.active[str(cluster)]

    async def secret_value(self, namespace: str, name: str, key: str = names.TOKEN_KEY) -> str | None:
        value = dig(await self.kube.get("Secret", namespace, name), "data", key)
        return base64.b64decode(value).decode() if value else None

    async def connect(
        self, inputs: Inputs, guard: Callable[[], Awaitable[None]] | None = None, *, token: str | None = None
    ) -> Yt:
        """The cluster that runs these inputs, as the operator's own user unless a token is given."""
        secret = names.names_of(inputs, "YtsaurusClient").secret
        if not (token := token or await self.secret_value(inputs.namespace, secret)):
            raise YtFailure(f"the Secret {secret} holds no token")
        url = self.options.yt_proxy or names.http_proxy_address(inputs)
        url = url.replace("{namespace}", inputs.namespace).replace("{name}", inputs.name)
        trusted = (self.options.yt_ca or await self._own_ca(inputs)) if url.startswith("https:") else None
        return Yt(url, token, ca_bundle=trusted, guard=guard)

    async def _own_ca(self, inputs: Inputs) -> str | None:
        spec, found = inputs.spec, []
        for bundle, key in ((spec.ca_root_bundle, names.CA_ROOT_BUNDLE_FILE), (spec.ca_bundle, names.CA_BUNDLE_FILE)):
            if bundle and bundle.name and bundle.kind == "Secret":
                found.append(await self.secret_value(inputs.namespace, bundle.name, bundle.key or key))
            elif bundle and bundle.name:
                holder = await self.kube.get("ConfigMap", inputs.namespace, bundle.name)
                found.append(dig(holder, "data", bundle.key or key))
        return "\n".join(filter(None, found)) or None


class Guard:
    """Runs a check before writes. Writes that come together share one check, which is never older than `FRESH`."""

    FRESH = 0.1

    def __init__(self, check: Callable[[], Awaitable[None]]) -> None:
        self._check = check
        self._passed_at = -math.inf
        self._lock = asyncio.Lock()

    def renew(self, since: float) -> None:
        """Counts something else that began at this monotonic time, and proved as much, as a check."""
        self._passed_at = max(self._passed_at, since)

    async def __call__(self) -> None:
        asked = time.monotonic()
        async with self._lock:
            # The second clause catches a process that was frozen during the check.
            while asked - self._passed_at > self.FRESH or time.monotonic() - self._passed_at > FENCE_SECONDS:
                started = time.monotonic()
                await self._check()
                self._passed_at = started


def failure_blocker(error: KubeError | YtFailure, component: str | None = None) -> Blocker:
    reason = "KubernetesError" if isinstance(error, KubeError) else "YtsaurusError"
    return Blocker(reason=reason, message=str(error), component=component, failing=not error.retryable)


async def concurrently(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `gather`, but nothing is left running when one part fails."""
    tasks = [asyncio.create_task(part) for part in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
