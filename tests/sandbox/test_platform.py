"""The sandbox as a whole: its start, its end, and its control API."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from sauropod.sandbox import SandboxError, binaries
from tests.harness import RunningSandbox, wait_until
from tests.harness.sandbox import SAUROPOD, guard, sandbox_process


def processes_in(folder):
    """The command line of each process that names something inside the folder, by pid."""
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,args="], capture_output=True, text=True, check=True)
    return dict(line.split(maxsplit=1) for line in listing.stdout.splitlines() if f"{folder}/" in line)


def programs(folder, script, names=binaries.SERVERS.programs):
    """A folder of stand-ins for the servers."""
    folder.mkdir(parents=True)
    for name in names:
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return folder


def refusal(*options):
    """The one line with which `sauropod sandbox` fails."""
    result = subprocess.run([SAUROPOD, "sandbox", *options], capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def test_env_serves_a_shell(sandbox):
    script = '. "$0" && kubectl get crd -o name && temporal operator namespace list'
    shell = subprocess.run(
        ["/bin/sh", "-c", script, sandbox.dir / "env"],
        env={"PATH": os.defpath, "HOME": str(sandbox.dir)},
        capture_output=True,
        text=True,
    )
    assert shell.returncode == 0, shell.stderr
    assert "ytsaurus.cluster.ytsaurus.tech" in shell.stdout
    assert "default" in shell.stdout
    assert sandbox.http.get(sandbox.env["SAUROPOD_TEMPORAL_UI"], timeout=30).ok


def test_access_is_checked(cluster):
    user = f"--as=system:serviceaccount:{cluster.namespace}:default"
    assert cluster.kubectl("auth", "can-i", "get", "secrets", user, check=False).stdout.strip() == "no"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_every_listener_is_on_loopback(sandbox):
    servers = processes_in(sandbox.dir)
    parent = re.search(r"PPid:\s*(\d+)", Path(f"/proc/{_pid_of('etcd', servers)}/status").read_text())[1]
    pids = [
        parent,
        *(_pid_of(name, servers) for name in ("etcd", "kube-apiserver", "kube-controller-manager", "temporal")),
    ]
    files = {os.path.realpath(fd).rpartition("/")[2] for pid in pids for fd in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in files]
    assert len(listening) >= 9
    assert {address.partition(":")[0] for address in listening} == {"0100007F"}


def _pid_of(program, processes):
    return next(pid for pid, command in processes.items() if f"/{program} " in command)


def test_https_needs_the_private_ca(sandbox):
    url = sandbox.env["SAUROPOD_SANDBOX_YT_HTTPS"].format(namespace="nowhere", name="yt") + "/ping"
    with pytest.raises(requests.exceptions.SSLError):
        sandbox.http.get(url, timeout=30)
    base = url.partition("/proxy/")[0]
    assert sandbox.http.get(f"{base}/delays", verify=sandbox.env["SAUROPOD_SANDBOX_YT_CA"], timeout=30).ok


def test_a_namespace_has_its_own_delays(sandbox, namespace):
    sandbox.set_delays(namespace, job=1.5, snapshot=2)
    sandbox.set_delays(namespace, job=3)
    delays = sandbox.control("GET", f"/delays?namespace={namespace}")
    assert {name: seconds for name, seconds in delays.items() if seconds} == {"job": 3}
    assert sandbox.control("GET", "/delays")["job"] == 0


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/delays", b"", "not JSON"),
        ("/delays", b"\xff", "not JSON"),
        ("/delays", b"[1]", "JSON object"),
        ("/delays", b'{"jobs": 1}', "unknown delay 'jobs'"),
        *(
            ("/delays", b'{"job": %b}' % bad, "job must be")
            for bad in (b"-1", b'"1"', b"true", b"NaN", b"null", b"1e9")
        ),
        ("/clusters/nowhere/yt/conditions", b"3", "JSON object"),
        ("/clusters/nowhere/yt/conditions", b'{"weather": 1}', "weather"),
    ],
)
def test_bad_settings_are_refused(sandbox, path, body, cause):
    response = sandbox.http.put(f"{sandbox.url}{path}?namespace=nowhere", data=body, timeout=30)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_an_unknown_cluster_has_no_report(cluster):
    assert cluster.report() is None


def test_a_second_sandbox_in_the_same_folder_is_refused(sandbox):
    assert "another sandbox is running" in refusal("--dir", sandbox.dir)
    assert (sandbox.dir / "env").exists()


@pytest.mark.parametrize("name", ["env", "env/pyvenv.cfg", "sauropod-sandbox/notes"])
def test_files_that_are_not_ours_are_kept(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert "choose another folder" in refusal("--dir", tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_a_missing_program_is_named(tmp_path):
    folder = programs(tmp_path / "bin", "", ["etcd", "kubectl", "kube-apiserver", "kube-controller-manager"])
    assert refusal("--dir", tmp_path, "--bin-dir", folder).endswith("lacks these programs: temporal")


def test_a_server_that_dies_shows_its_last_line(tmp_path):
    folder = programs(tmp_path / "bin", "echo starting; echo the disk is full >&2; exit 3")
    assert "exited with status 3: the disk is full" in refusal("--dir", tmp_path, "--bin-dir", folder)


def test_a_file_without_crds_is_refused(tmp_path):
    (tmp_path / "pod.yaml").write_text("kind: Pod\n")
    assert "holds no CustomResourceDefinition" in refusal("--dir", tmp_path, "--crds", tmp_path / "pod.yaml")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_signal_during_the_start(tmp_path, number):
    folder = programs(tmp_path / "bin", "trap '' INT TERM; while :; do sleep 1; done")
    with guard() as children:
        command = [SAUROPOD, "sandbox", "--dir", tmp_path, "--bin-dir", folder]
        process = children.spawn(command, tmp_path / "log", os.environ)
        wait_until(lambda: len(processes_in(folder)) >= 2 or process.poll() is not None)
        assert process.poll() is None, (tmp_path / "log").read_text()
        process.send_signal(number)
        process.wait(30)
        wait_until(lambda: not processes_in(folder))
    assert "Traceback" not in (tmp_path / "log").read_text()


async def test_installers_take_turns_and_redo_a_broken_installation(tmp_path, monkeypatch):
    attempts = []

    async def install(toolset, prefix):
        attempts.append(prefix)
        programs(prefix / "bin", "")  # fails if an earlier attempt's files are still there
        await asyncio.sleep(0.05)
        if len(attempts) == 1:
            raise ConnectionError("the network\nwent away")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("SAUROPOD_SANDBOX_BIN", raising=False)
    monkeypatch.setattr(binaries, "_install", install)
    with pytest.raises(SandboxError, match=r"the network went away.*SAUROPOD_SANDBOX_BIN"):
        await binaries.locate(binaries.SERVERS)
    first, second = await asyncio.gather(binaries.locate(binaries.SERVERS), binaries.locate(binaries.SERVERS))
    assert first == second
    assert len(attempts) == 2


@pytest.mark.exclusive
def test_a_killed_sandbox_leaves_nothing_running_and_its_folder_starts_afresh(tmp_path):
    folder = tmp_path / "it's $a folder"
    with sandbox_process(folder) as process:
        RunningSandbox(folder).api.create("namespaces", {"metadata": {"name": "old"}})
        assert len(processes_in(folder)) == 5  # four servers and their guard
        process.kill()
        wait_until(lambda: not processes_in(folder))
    assert not (folder / "env").exists()
    (folder / "notes").write_text("mine")
    with sandbox_process(folder) as process:
        assert "old" not in RunningSandbox(folder).run("kubectl", "get", "namespaces").stdout
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert not processes_in(folder)
    assert not (folder / "env").exists()
    assert (folder / "notes").read_text() == "mine"


@pytest.mark.exclusive
def test_temporal_keeps_workflows_over_a_restart_and_loses_them_in_a_wipe(sandbox, namespace):
    def describe():
        return sandbox.run("temporal", "workflow", "describe", "-w", namespace, check=False)

    sandbox.run("temporal", "workflow", "start", "-w", namespace, "--type", "Idle", "--task-queue", "nobody")
    sandbox.stop_temporal()
    try:
        with pytest.raises(requests.ConnectionError):
            sandbox.http.get(f"http://{sandbox.env['TEMPORAL_ADDRESS']}", timeout=30)
    finally:
        sandbox.start_temporal()
    assert describe().returncode == 0
    sandbox.wipe_temporal()
    assert "workflow not found" in describe().stderr
