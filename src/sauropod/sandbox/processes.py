"""Child processes that cannot outlive their parent, and ports for them."""

import asyncio
import contextlib
import os
import random
import socket
import subprocess
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sauropod.sandbox.errors import SandboxError

LOOPBACK = "127.0.0.1"
START_TIMEOUT = 120
# Below the range from which systems number outgoing connections: none can take a port before its server binds it.
PORT_RANGE = range(20000, 32000)


def free_ports(count: int) -> list[int]:
    ports: list[int] = []
    for port in random.SystemRandom().sample(PORT_RANGE, len(PORT_RANGE)):
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind((LOOPBACK, port))
            ports.append(port)
        if len(ports) == count:
            return ports
    raise SandboxError(f"there are not {count} free ports on {LOOPBACK}")


class Guard:
    """A process group that is killed when its owner closes it or dies, even of SIGKILL.

    The group's leader waits for the end of a pipe that only the owner holds. Being apart from the terminal's group,
    the members do not see Ctrl-C, so the owner decides when they stop.
    """

    def __init__(self, *remove: Path) -> None:
        """`remove` names files that would mislead once the processes are gone."""
        script = 'trap "" HUP INT TERM; read line; rm -f -- "$@"; kill -s KILL 0'
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", script, "sauropod-guard", *remove],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def spawn(self, command: Sequence[str], log: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            return subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=self._leader.pid
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leader.communicate()


@dataclass
class Server:
    """One of the real servers. Its data is disposable, so it is stopped with SIGKILL."""

    guard: Guard
    command: list[str]
    folder: Path
    is_ready: Callable[[], Awaitable[bool]]
    _process: subprocess.Popen[bytes] | None = None

    @property
    def name(self) -> str:
        return Path(self.command[0]).name

    @property
    def log(self) -> Path:
        return self.folder / f"{self.name}.log"

    async def start(self) -> None:
        if self._process:
            return
        # Not the user's environment: its ETCD_*, TEMPORAL_* and proxy variables would reconfigure the servers.
        env = {"PATH": os.environ.get("PATH", ""), "HOME": str(self.folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"}
        env |= {"GOGC": "400", "GOMEMLIMIT": "3GiB"}  # some memory, for much less collecting
        try:
            self._process = self.guard.spawn(self.command, self.log, env)
        except OSError as error:
            raise SandboxError(f"cannot run {self.command[0]}: {error.strerror}") from error
        try:
            async with asyncio.timeout(START_TIMEOUT):
                while not await self.is_ready():
                    self.check()
                    await asyncio.sleep(0.05)
        except TimeoutError:
            raise self._failure(f"was not ready after {START_TIMEOUT} s") from None

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()

    def check(self) -> None:
        """Raise if the server has ended without being stopped."""
        if self._process and (status := self._process.poll()) is not None:
            raise self._failure(f"exited with status {status}")

    def _failure(self, what: str) -> SandboxError:
        lines = self.log.read_text(errors="replace").strip().splitlines() or ["no output"]
        return SandboxError(f"{self.name} {what}: {lines[-1]} (see {self.log})")


async def is_listening(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection(LOOPBACK, port)
    except OSError:
        return False
    writer.close()
    return True
