"""In each kind of trouble, `status`, `doctor`, `wait` and the alerts all tell of it."""

import contextlib
import json
import re
import socket

import pytest
import yaml

from tests.deploy.promtool import Recording
from tests.harness import specs


@pytest.fixture
def record(tools, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda worker: stack.enter_context(contextlib.closing(Recording(tools, worker, tmp_path)))


@pytest.fixture
def away():
    """The setting that points at a Temporal which refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {"TEMPORAL_ADDRESS": f"127.0.0.1:{closed.getsockname()[1]}"}


def status(cluster):
    return cluster.command("status").stdout.splitlines()


def failures(cluster, **env):
    """The lines of `doctor` that fail, by check."""
    result = cluster.sauropod("doctor", "-o", "json", env=env, check=False)
    failed = {each["check"].split()[0]: each["message"] for each in json.loads(result.stdout) if not each["ok"]}
    assert result.returncode == bool(failed)
    return failed


def wait_fails(cluster, timeout="60s"):
    result = cluster.command("wait", "--timeout", timeout, check=False)
    assert result.returncode == 1, result.stdout
    return result.stderr


@pytest.mark.long
def test_a_crashing_image_and_then_a_refused_one(cluster, running, record):
    metrics = record(running(deadlines="failure=1h"))
    cluster.edit(coreImage=specs.CRASHING)
    cluster.wait_for_blocker("kubectl logs")
    first, following, command, *_ = status(cluster)
    assert re.search(r"users CANNOT read or write, since \d\d:.*A worker is running update yt-1", first)
    assert re.match(r"Next: .* by .*\(in 59m.*goes back", following) and command.startswith("Run: kubectl logs")
    assert "users CANNOT read or write" in failures(cluster)["cluster"]

    cluster.patch({"metadata": {"annotations": {"sauropod.dev/deadlines": "failure=1s"}}})
    assert "crashed at start" in wait_fails(cluster)
    cluster.wait_for_state("UpdateBlocked")
    metrics.assert_firing("SauropodUpdateRolledBack")
    shown = status(cluster)
    assert "users can read and write" in shown[0] and shown[2].startswith("Run: sauropod retry yt")
    assert "kubectl logs" not in "".join(shown) + cluster.record()["status"]["message"]

    downgrade = specs.small(coreImage=specs.image("stable-25.1.0"))
    cluster.apply(downgrade)
    assert "downgrade" in wait_fails(cluster)
    cluster.wait_for_state("UpdateBlocked")
    metrics.assert_firing("SauropodChangeRefused")
    assert cluster.conditions["UpToDate"]["reason"] == "Refused"
    file = yaml.safe_dump(cluster.manifest(downgrade))
    codes = [cluster.sauropod("plan", "-f-", *flag, input=file, check=False).returncode for flag in ((), ["--strict"])]
    assert codes == [2, 1]


def test_a_lost_quorum_and_then_a_dead_worker(cluster, running, record):
    worker = running(specs.small(primaryMasters=specs.rolling()["primaryMasters"]))
    metrics = record(worker)

    def lose(pod):
        """Its finalizer keeps the StatefulSet from replacing it."""
        cluster.api.patch("pods", pod, {"metadata": {"finalizers": ["example.com/keep"]}})
        cluster.api.delete("pods", pod)

    lose("ms-2")
    metrics.assert_firing(after_minutes=10)
    lose("ms-1")
    try:
        metrics.assert_firing("SauropodQuorumLost", after_minutes=2)
        assert re.search("users CANNOT read or write, since .* no quorum: 1 of its 3", status(cluster)[0])
        assert "no quorum" in failures(cluster)["cluster"]
    finally:
        for pod in ("ms-1", "ms-2"):
            cluster.api.patch("pods", pod, {"metadata": {"finalizers": None}})
    cluster.command("wait", "--timeout", "60s")

    worker.kill()
    assert failures(cluster).keys() == {"workers"}
    first = status(cluster)[0]
    assert "users can read and write" in first and "NOTHING is working on it: no worker has run since" in first
    assert "Running" not in first
    metrics.assert_firing("SauropodWorkersAbsent", after_minutes=3)


@pytest.mark.long
def test_a_plan_that_waits_and_then_a_hold_with_temporal_down(cluster, running, worker, record, away):
    safeguards = {"sauropod.dev/approval": "manual", "sauropod.dev/hold-after-snapshots": "true"}
    first = running(annotations=safeguards)
    metrics = record(first)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("waits for approval")
    metrics.assert_firing(after_minutes=60)
    metrics.assert_firing("SauropodApprovalOverdue", after_minutes=241)
    cluster.command("approve", "--yes", "--reason", "CHG-17")
    cluster.wait_for_blocker("on hold")
    assert re.search("users can read but CANNOT write, since .* is on hold", status(cluster)[0])

    first.kill()
    metrics.follow(worker(**away))
    cluster.wait_for_condition("TemporalReachable", "False")
    shown, failed = status(cluster), failures(cluster, **away)
    metrics.assert_firing("SauropodTemporalUnreachable", after_minutes=3)
    assert re.search("CANNOT write, .*NOTHING is working on it: Temporal has been unreachable since", shown[0])
    assert shown[2] == f"Run: sauropod recover yt -n {cluster.namespace}"
    assert failed.keys() == {"Temporal", "cluster"} and failed["Temporal"].endswith("the connection is refused")
    assert "tonic" not in "".join(shown)

    history = cluster.command("history").stdout
    assert re.search(r'approve \w+ by admin \(unverified\) through sauropod-cli: "CHG-17"', history)
    assert f"{specs.OLD} -> {specs.NEW}: masters (ms)" in history and "s so far" in history
    assert "hold after the snapshots" in history and "pause" not in history


@pytest.mark.long
def test_no_pod_is_left_and_temporal_is_down(cluster, running, worker, away):
    first = running()
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": ["example.com/keep"]}})
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for(lambda: len(cluster.pods()) == 1)
    first.kill()
    cluster.api.patch("pods", "ms-0", {"metadata": {"finalizers": None}})
    cluster.wait_for(lambda: not cluster.pods())
    worker(**away)
    cluster.wait_for_condition("TemporalReachable", "False")
    shown, failed = status(cluster), failures(cluster, **away)
    assert re.search("users CANNOT read or write, since .*NOTHING is working on it: Temporal has been", shown[0])
    assert shown[2] == f"Run: sauropod recover yt -n {cluster.namespace}"
    assert failed.keys() == {"Temporal", "cluster"}

    cluster.command("recover", "--yes")
    cluster.assert_serves(specs.OLD, cluster.first_cells)


@pytest.mark.long
def test_wait_sees_the_overrides_and_needs_no_secrets_and_history_outlasts_the_limit(
    sandbox, cluster, running, tmp_path
):
    cluster.api.create("configmaps", {"metadata": {"name": "tuning"}, "data": {}})
    spec = specs.small(configOverrides={"name": "tuning"})
    worker = running(spec, SAUROPOD_HISTORY_LIMIT="1")
    kinds = "ytsaurus,ytsaurusupdates,controllerrevisions,statefulsets,deployments,services,configmaps,jobs,pods"
    cluster.kubectl("create", "role", "reader", "--verb=get,list", f"--resource={kinds}")
    cluster.kubectl("create", "rolebinding", "reader", "--role=reader", f"--serviceaccount={cluster.namespace}:default")
    config = json.loads(sandbox.run("kubectl", "config", "view", "--raw", "-o", "json").stdout)
    config["users"][0]["user"]["token"] = cluster.kubectl("create", "token", "default").stdout.strip()
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    reader = {"KUBECONFIG": str(tmp_path / "kubeconfig")}

    same = cluster.sauropod("plan", "-f-", "--strict", input=yaml.safe_dump(cluster.manifest(spec)), env=reader)
    assert "no changes" in same.stdout and "may not list Secrets" in same.stdout

    worker.freeze()
    cluster.api.patch("configmaps", "tuning", {"data": {"ytserver-discovery.yson": "{rpc={limit=5}}"}})
    assert cluster.condition("Ready") and "its update has not begun" in wait_fails(cluster, "1s")
    worker.thaw()
    cluster.command("wait", "--timeout", "90s", env=reader)
    assert cluster.restarted_since(cluster.first_pods) == {"discovery"}

    cluster.patch({"metadata": {"annotations": {"sauropod.dev/approval": "manual"}}})
    for number in (2, 3):
        cluster.edit(discovery={"podLabels": {"round": str(number)}})
        cluster.wait_for_blocker(f"update yt-{number}: Wait for approval")
    cluster.ask(paused=True)
    cluster.wait_for_blocker("paused on request")
    cluster.temporal("workflow", "signal", "-w", cluster.update_workflow_id, "--name", "cancel", "--identity", "bob")
    cluster.wait_for_state("UpdateBlocked")
    assert [each["metadata"]["name"] for each in cluster.updates()] == ["yt-3"]
    history = json.loads(cluster.command("history", "-o", "json").stdout)
    assert [(each["name"], each["outcome"]) for each in history] == [("yt-1", "Succeeded"), ("yt-3", "Cancelled")]
    assert [(each["control"], each["user"]) for each in history[1]["requests"][:2]] == [
        ("pause", "unknown"),
        ("cancel", "bob"),
    ]

    cluster.yt("set", True, path="//sys/@config/enable_safe_mode")
    assert "users can read but CANNOT write" in status(cluster)[0] and "safe mode is on" in failures(cluster)["cluster"]
