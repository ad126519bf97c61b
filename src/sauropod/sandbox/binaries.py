"""Finds the programs that the sandbox runs, installing pinned versions from conda-forge on first use."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from sauropod.sandbox.errors import SandboxError, one_line


@dataclass(frozen=True)
class Toolset:
    name: str
    packages: tuple[str, ...]
    programs: tuple[str, ...]
    folder_variable: str
    """The environment variable that names a folder to use instead of installing."""


SERVERS = Toolset(
    name="servers",
    packages=("etcd==3.4.16", "kubernetes-server==1.34.3", "kubernetes-client==1.34.3", "temporalio-cli==1.7.0"),
    programs=("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "temporal"),
    folder_variable="SAUROPOD_SANDBOX_BIN",
)
DEVELOPER_TOOLS = Toolset(
    name="tools",
    packages=("kubernetes-helm==4.2.0", "docker-compose==5.5.1", "prometheus==2.34.0"),
    programs=("helm", "docker-compose", "prometheus"),
    folder_variable="SAUROPOD_TOOLS_BIN",
)


async def locate(toolset: Toolset, folder: Path | None = None) -> Path:
    """Return a folder that holds every program of the set: the one that the user names, or our own installation."""
    named = folder or os.environ.get(toolset.folder_variable)
    found = Path(named).expanduser().absolute() if named else await _installed(toolset)
    if missing := [program for program in toolset.programs if not shutil.which(found / program)]:
        raise SandboxError(f"{found} lacks these programs: {', '.join(missing)}")
    return found


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "sauropod"


async def _installed(toolset: Toolset) -> Path:
    """Install the programs once. A lock makes other installers wait, and a marker written last means complete."""
    pins = hashlib.sha256(" ".join(toolset.packages).encode()).hexdigest()[:12]
    prefix = cache_folder() / f"{toolset.name}-{pins}"
    marker = prefix / "complete"
    if marker.exists():
        return prefix / "bin"
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with prefix.with_suffix(".lock").open("w") as lock:
            while not try_lock(lock.fileno()):
                await asyncio.sleep(0.2)
            if not marker.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                await _install(toolset, prefix)
                marker.touch()
    except Exception as error:  # py-rattler's errors share no narrower base
        raise SandboxError(
            f"cannot install the sandbox's {toolset.name} ({one_line(error)}); to use your own, "
            f"set {toolset.folder_variable} to a folder with {', '.join(toolset.programs)}"
        ) from error
    return prefix / "bin"


async def _install(toolset: Toolset, prefix: Path) -> None:
    import rattler  # slow to load, and needed only once

    print(f"Installing {', '.join(toolset.packages)} into {prefix} (first use only)", file=sys.stderr)
    records = await rattler.solve(["conda-forge"], toolset.packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, execute_link_scripts=False, show_progress=sys.stderr.isatty())


def try_lock(descriptor: int) -> bool:
    """Lock an open file until it is closed or this process dies."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
