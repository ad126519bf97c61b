"""What the node needs of this machine: programs, a folder, control groups and namespaces. All but programs go again."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from sauropod.sandbox import binaries
from tests.node.addresses import DNS, NODE

HERE = Path(__file__).parent
CGROUP = "sauropod-node"
# Each Debian package, and a file that it brings.
PACKAGES = {
    "buildah": "/usr/bin/buildah",
    "busybox-static": "/usr/share/doc/busybox-static",
    "ca-certificates": "/etc/ssl/certs/ca-certificates.crt",
    "containerd": "/usr/bin/containerd",
    "containernetworking-plugins": "/usr/lib/cni/ptp",
    "debian-archive-keyring": "/usr/share/keyrings/debian-archive-keyring.gpg",
    "iproute2": "/sbin/ip",
    "iptables": "/usr/sbin/iptables",
    "mmdebstrap": "/usr/bin/mmdebstrap",
    "nftables": "/usr/sbin/nft",
    "runc": "/usr/sbin/runc",
}
NODE_PROGRAMS = binaries.Toolset("node", ("coredns==1.8.4",), ("coredns",), "SAUROPOD_NODE_BIN")


def install_packages():
    missing = [package for package, file in PACKAGES.items() if not (Path(file).exists() or shutil.which(package))]
    if not missing:
        return
    if not shutil.which("apt-get"):
        raise SystemExit(f"The node needs Debian or Ubuntu, to install these packages: {', '.join(missing)}")
    print(f"Installing {', '.join(missing)} (first use only)", flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(["apt-get", "update", "-qq"], env=environment)  # a source that we do not need may be down
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing]
    subprocess.run(install, env=environment, stdout=subprocess.DEVNULL, check=True)


def search_path(*toolsets):
    """A PATH with this Python's commands and those of the toolsets, which are installed on first use."""
    folders = [asyncio.run(binaries.locate(toolset)) for toolset in toolsets]
    return os.pathsep.join(map(str, [Path(sys.executable).parent, *folders, *os.get_exec_path(), "/usr/sbin", "/sbin"]))


@contextlib.contextmanager
def folder():
    """Yield the node's empty folder. Its name is fixed, so a run clears what a killed one left."""
    path = binaries.cache_folder() / "node-run"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        if not binaries.try_lock(lock.fileno()):
            raise SystemExit(f"Another node is running in {path}. Stop it first.")
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(mode=0o700)
        try:
            yield path
        finally:
            shutil.rmtree(path)


@contextlib.contextmanager
def node(folder, archives, path):
    """Run the node, and yield the words that put a command on its network. The end of the block kills all in it."""
    groups = _control_groups()

    def join():
        for group in groups:
            (group / "cgroup.procs").write_text("0")

    namespaces = ["--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup", "--fork", "--kill-child", "--mount-proc"]
    command = ["unshare", *namespaces, HERE / "namespaces.sh", folder, NODE, DNS]
    command += [sys.executable, "-m", "tests.node.servers", folder, *archives]
    try:
        for group in groups:
            _remove(group)
            group.mkdir()
            if (group / "cpuset.memory_pressure").exists():  # only version 1 has it, where a new group starts empty
                for name in ("cpuset.cpus", "cpuset.mems"):
                    (group / name).write_text((group.parent / name).read_text())
        # The node ends when its input does, so it cannot outlive this process.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env={"PATH": path}, preexec_fn=join, start_new_session=True, **pipes) as process:
            if not process.stdout.readline():
                raise SystemExit("The node did not start.")
            yield ["nsenter", f"--net=/proc/{process.pid}/ns/net"]
    finally:
        for group in groups:
            _remove(group)


def _control_groups():
    """One new group in each hierarchy. In version 1 it is under this process's own, whose limits it keeps."""
    root = Path("/sys/fs/cgroup")
    if (root / "cgroup.controllers").exists():
        return [root / CGROUP]
    entries = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    groups = [root / (names.removeprefix("name=") or "unified") / own.lstrip("/") for _, names, own in entries]
    return [group / CGROUP for group in groups if group.is_dir()]


def _remove(group):
    """The kernel may still be ending a group's last processes."""
    deadline = time.monotonic() + 30
    for path, _, _ in os.walk(group, topdown=False):
        while Path(path, "cgroup.procs").read_text() and time.monotonic() < deadline:
            time.sleep(0.1)
        os.rmdir(path)
