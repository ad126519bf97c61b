"""Simulates YTsaurus's servers strictly. Their state follows the pods that the kubelet reports."""

import itertools
import posixpath
from collections.abc import Callable
from typing import Any

from aiohttp import web
from yt.yson import YsonError

from sauropod.sandbox.delays import Delays
from sauropod.sandbox.ytsaurus import programs
from sauropod.sandbox.ytsaurus.api import NATIVE_TOKEN, Api
from sauropod.sandbox.ytsaurus.cluster import Cluster
from sauropod.sandbox.ytsaurus.jobs import Job
from sauropod.sandbox.ytsaurus.pods import Pod, Reader
from sauropod.sandbox.ytsaurus.servers import LISTS

__all__ = ["NATIVE_TOKEN", "NATIVE_URL", "PROXY_URL", "Reader", "Simulator"]

# The official clients keep only a URL's host and port. Their requests reach the root, where the token selects the
# cluster; NATIVE_TOKEN selects the native driver there.
PROXY_URL = "{base}/proxy/{{namespace}}/{{name}}"
NATIVE_URL = "{base}/native/{{namespace}}/{{name}}"


class Simulator:
    """Holds every simulated cluster, and takes the kubelet's reports of pods.

    Readers return decoded data. Pods are raw dicts; those that run no YTsaurus server are ignored, and ready.
    """

    def __init__(self, delays: Callable[[str], Delays], read_secret: Reader, read_config_map: Reader) -> None:
        self._delays = delays
        self._read_secret = read_secret
        self._read_config_map = read_config_map
        self._clusters: dict[tuple[str, str], Cluster] = {}
        self._callbacks: list[Callable[[str], None]] = []
        self._starting: set[str] = set()

    def _cluster(self, namespace: str, name: str) -> Cluster:
        def notify() -> None:
            for callback in self._callbacks:
                callback(namespace)

        if (namespace, name) not in self._clusters:
            self._clusters[namespace, name] = Cluster(name, lambda: self._delays(namespace), notify)
        return self._clusters[namespace, name]

    @staticmethod
    def _is_server(pod: Pod) -> bool:
        known = pod.kind == "master" or pod.kind in LISTS
        return known and bool(pod.cluster) and not pod.label("app.kubernetes.io/name").endswith("-init-job")

    async def pod_started(self, pod: dict[str, Any]) -> str | None:
        """Starts the pod's server. Returns the message with which it crashes, if it does."""
        server = Pod(pod)
        if not self._is_server(server):
            return None
        self._starting.add(server.uid)
        try:
            files = await server.files(self._read_config_map)
            # What comes before the binary is the user's `entrypointWrapper`.
            argv = list(itertools.dropwhile(lambda word: not programs.is_server(word), server.command))
            if argv and (ended := programs.run(server.image, argv, lambda path: files.get(posixpath.basename(path)))):
                return ended.stderr
            config = server.config(files)
            # The pod may have been stopped while its config was read.
            return self._start(server, config) if server.uid in self._starting else None
        except (LookupError, ValueError, YsonError) as error:
            return f"Error loading the config: {error}"
        finally:
            self._starting.discard(server.uid)

    def _start(self, pod: Pod, config: dict[str, Any]) -> str | None:
        cluster, crash = self._cluster(pod.namespace, pod.cluster), None
        cluster.recorder.confirm_violations()
        if pod.kind == "master":
            crash = cluster.masters.start(pod, config)
            cluster.tracker.readiness_changed = True
        else:
            cluster.tracker.start(pod, config)
        cluster.recorder.note(f"pod {pod.name} {'crashed' if crash else 'started'}")
        cluster.changed()
        return crash

    def pod_ready(self, pod: dict[str, Any]) -> bool:
        """Whether a started pod passes its readiness probe. Ask again after each `on_change`."""
        server = Pod(pod)
        cluster = self._clusters.get((server.namespace, server.cluster))
        if cluster is None or not self._is_server(server) or server.kind == "master":
            return True
        return cluster.tracker.ready(server)

    def on_change(self, callback: Callable[[str], None]) -> None:
        """Calls back with the namespace whenever a pod's readiness may have changed."""
        self._callbacks.append(callback)

    def pod_stopped(self, pod: dict[str, Any]) -> None:
        """Stops the pod's server as its termination begins. Safe to repeat, and for pods that never started."""
        server = Pod(pod)
        self._starting.discard(server.uid)
        cluster = self._clusters.get((server.namespace, server.cluster))
        if cluster and (cluster.masters.stop(server) or cluster.tracker.stop(server)):
            cluster.recorder.note(f"pod {server.name} stopped")
            cluster.changed()

    async def run_job(self, pod: dict[str, Any]) -> str | None:
        """Applies the effect of an init Job's pod, and returns its failure message. Cancel it if the pod is deleted."""
        job = Pod(pod)
        if not job.cluster or not job.label("app.kubernetes.io/name").endswith("-init-job"):
            return None
        return await Job(self._cluster(job.namespace, job.cluster), job, self._read_secret, self._read_config_map).run()

    def termination_message(self, pod: dict[str, Any]) -> str:
        """The termination message of an init Job's pod that has succeeded."""
        job = Pod(pod)
        if job.reason != "WaitingForSnapshots":
            return ""
        cluster = self._cluster(job.namespace, job.cluster)
        return cluster.masters.snapshot_report(len(cluster.cells.ids))

    def forget(self, namespace: str, name: str | None = None) -> None:
        """Drops a cluster, or all those of a namespace."""
        for key in [key for key in self._clusters if key[0] == namespace and name in (None, key[1])]:
            self._clusters.pop(key).clock.close()

    def app(self) -> web.Application:
        """Routes /proxy/NS/NAME/..., /native/NS/NAME/..., /api..., /hosts and /ping; add your own to it."""
        return Api(self._clusters).app()

    def report(self, namespace: str, name: str) -> dict[str, Any] | None:
        cluster = self._clusters.get((namespace, name))
        return cluster.report() if cluster else None

    def configure(self, namespace: str, name: str, settings: dict[str, Any]) -> None:
        """Sets the named `Conditions` and keeps the rest. Raises ValueError. The cluster need not exist yet."""
        self._cluster(namespace, name).configure(settings)
