"""A strict stand-in for YTsaurus's servers, whose state follows the pods that the kubelet reports."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

from sauropod.sandbox.delays import Delays

Reader = Callable[[str, str], Awaitable[dict[str, str] | None]]

PROXY_URL = "{base}/proxy/{{namespace}}/{{name}}"
"""`PROXY_URL.format(base="http://127.0.0.1:PORT")` is the value of SAUROPOD_YT_PROXY."""
NATIVE_URL = "{base}/native/{{namespace}}/{{name}}"


class Simulator:
    """Readers return decoded data. Pods are raw dicts; pods that are not YTsaurus's are ignored and ready."""

    def __init__(self, delays: Callable[[str], Delays], read_secret: Reader, read_config_map: Reader) -> None: ...

    async def pod_started(self, pod: dict[str, Any]) -> str | None:
        """A server's container starts. Returns the message with which it crashes, if it does."""
        return None

    def pod_ready(self, pod: dict[str, Any]) -> bool:
        """Whether a started pod passes its readiness probe. Ask again after each `on_change`."""
        return True

    def on_change(self, callback: Callable[[str], None]) -> None:
        """Calls back with the namespace whenever a pod's readiness may have changed."""

    def pod_stopped(self, pod: dict[str, Any]) -> None:
        """A pod's termination begins. Safe to repeat, and for pods that never started."""

    async def run_job(self, pod: dict[str, Any]) -> str | None:
        """Has the effect of an init Job's pod. Returns its failure message. Cancel it when the pod is deleted."""
        return None

    def container_output(self, image: str, command: list[str]) -> str:
        """What the command would print."""
        return ""

    def forget(self, namespace: str, name: str | None = None) -> None:
        """Drops a cluster, or all those of a namespace."""

    def app(self) -> web.Application:
        """Routes /proxy/NS/NAME/..., /native/NS/NAME/..., /api..., /hosts and /ping; add your own to it."""
        return web.Application()

    def report(self, namespace: str, name: str) -> dict[str, Any] | None:
        return None

    def configure(self, namespace: str, name: str, settings: dict[str, Any]) -> None:
        """Raises ValueError for a bad setting. The cluster need not exist yet."""
