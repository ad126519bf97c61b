"""Starts and stops the real servers and the simulated parts."""

import asyncio
import base64
import os
import ssl
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import NoReturn, Self

from aiohttp import web

from sauropod.sandbox import binaries, control, folder
from sauropod.sandbox.certificates import Certificates
from sauropod.sandbox.errors import SandboxError, one_line
from sauropod.sandbox.kube import Kube, Object
from sauropod.sandbox.kubelet import Kubelet
from sauropod.sandbox.processes import LOOPBACK, Guard, Server
from sauropod.sandbox.servers import ControlPlane, Temporal
from sauropod.sandbox.ytsaurus import PROXY_URL, Simulator


class Sandbox:
    """`async with Sandbox(dir, crds) as sandbox:` runs everything until the block ends.

    The simulated parts run on the caller's event loop, which must not be blocked meanwhile.
    """

    env: dict[str, str]
    """The variables of `DIR/env`."""
    temporal_ui: str

    def __init__(self, dir: Path | str, crds: Sequence[Object], bin_dir: Path | None = None) -> None:
        self.dir = Path(dir).absolute()
        self._crds = crds
        self._bin_dir = bin_dir
        self._servers: list[Server] = []

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await self._start(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def wait(self) -> NoReturn:
        """Wait until cancelled. Raises SandboxError if a part of the sandbox dies."""
        while True:
            for server in self._servers:
                server.check()
            if self._kubelet.done():
                raise SandboxError(f"the simulated kubelet failed: {self._kubelet.exception()!r}")
            await asyncio.sleep(0.5)

    async def _start(self, stack: AsyncExitStack) -> None:
        state = stack.enter_context(folder.claim(self.dir))
        programs = await binaries.locate(binaries.SERVERS, self._bin_dir)
        certificates = Certificates(state)
        guard = stack.enter_context(Guard(self.dir / "env"))
        plane, temporal = ControlPlane(guard, programs, state, certificates), Temporal(guard, programs, state)
        stack.push_async_callback(plane.kube.close)
        self._servers = [*plane.servers, temporal.server]
        for server in self._servers:
            stack.callback(server.stop)
        try:
            async with asyncio.TaskGroup() as starting:
                starting.create_task(plane.start(self._crds))
                starting.create_task(temporal.start())
        except ExceptionGroup as errors:
            raise SandboxError(one_line(errors.exceptions[0])) from errors

        delays = control.DelaySettings()
        simulator = Simulator(delays, partial(_read_secret, plane.kube), partial(_read_config_map, plane.kube))
        kubelet = Kubelet(plane.kube, simulator, delays)
        app = simulator.app()
        app.add_routes(control.routes(simulator, delays, temporal))
        app.add_routes(kubelet.routes())
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        plain, secure = await _listen(runner, None), await _listen(runner, certificates.server_context())
        await kubelet.register(LOOPBACK, runner.addresses[-1][1])
        self._kubelet = asyncio.create_task(kubelet.run())
        stack.push_async_callback(_cancel, self._kubelet)

        # Only the two clients go on the user's PATH, not all that happens to lie beside them.
        clients = state / "bin"
        clients.mkdir()
        for name in ("kubectl", "temporal"):
            (clients / name).symlink_to(programs / name)
        self.temporal_ui = temporal.ui
        self.env = {
            "KUBECONFIG": str(plane.kubeconfig),
            "PATH": os.pathsep.join((str(clients), *os.get_exec_path())),
            "TEMPORAL_ADDRESS": temporal.address,
            "SAUROPOD_TEMPORAL_UI": temporal.ui,
            "SAUROPOD_YT_PROXY": PROXY_URL.format(base=f"http://{plain}"),
            "SAUROPOD_SANDBOX_URL": f"http://{plain}",
            "SAUROPOD_SANDBOX_YT_HTTPS": PROXY_URL.format(base=f"https://{secure}"),
            "SAUROPOD_SANDBOX_YT_CA": str(certificates.ca),
            "YTOP_PROXY": plain,
        }
        folder.write_env(self.dir, self.env, clients)


async def _listen(runner: web.AppRunner, context: ssl.SSLContext | None) -> str:
    await web.TCPSite(runner, LOOPBACK, 0, ssl_context=context, backlog=1024).start()
    return f"{LOOPBACK}:{runner.addresses[-1][1]}"


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])


async def _read_secret(kube: Kube, namespace: str, name: str) -> dict[str, str] | None:
    if (secret := await kube.find(f"/api/v1/namespaces/{namespace}/secrets/{name}")) is None:
        return None
    return {key: base64.b64decode(value).decode(errors="replace") for key, value in secret.get("data", {}).items()}


async def _read_config_map(kube: Kube, namespace: str, name: str) -> dict[str, str] | None:
    config_map = await kube.find(f"/api/v1/namespaces/{namespace}/configmaps/{name}")
    return None if config_map is None else dict(config_map.get("data", {}))
