"""`plan`, `status --watch`, `doctor`, the metrics, and what a command says when it cannot work."""

import json
import re
import socket
import subprocess
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.harness import specs


def plan(cluster, spec, *options, overrides=None):
    documents = [cluster.manifest(spec)]
    if overrides:
        metadata = {"name": "tuning", "namespace": cluster.namespace}
        documents.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": overrides})
    return cluster.sauropod("plan", "-f", "-", *options, input=yaml.safe_dump_all(documents), check=False)


def test_plan_foretells_the_update_and_writes_nothing(cluster, running):
    assert (created := plan(cluster, specs.small())).returncode == 2 and "is created" in created.stdout
    running()
    assert (same := plan(cluster, specs.small())).returncode == 0 and "no changes" in same.stdout
    recordings = [cluster.api.record(kind) for kind in ("ytsaurus", "ytsaurusupdates", "controllerrevisions")]

    shown = plan(cluster, specs.small(coreImage=specs.NEW))
    assert shown.returncode == 2
    for text in ("Full update", f"{specs.OLD} -> {specs.NEW}", "Leave read-only  <- point of no return", "unknown;"):
        assert text in shown.stdout
    assert re.search(r"Unavailable:\n  .*writes", shown.stdout)

    overrides = {"ytserver-discovery.yson": '{rpc={limit=5};oauth={secret_token="hunter2"}}'}
    tuned = plan(cluster, specs.small(configOverrides={"name": "tuning"}), overrides=overrides).stdout
    assert "ytserver-discovery.yson/rpc/limit: (none) -> 5" in tuned and "<hidden>" in tuned and "hunter2" not in tuned

    blocked = plan(cluster, specs.small(coreImage=specs.NEW, updatePlan=[{"class": "Stateless"}]), "-o", "json")
    assert "spec.updatePlan" in json.loads(blocked.stdout)["blocked"]["ms"]
    refused = plan(cluster, specs.small(useShortNames=False))
    assert refused.returncode == 1 and "spec.useShortNames" in refused.stderr
    assert [each.events for each in recordings] == [[], [], []]

    command = ["sauropod", "status", "yt", "-n", cluster.namespace, "--watch"]
    with subprocess.Popen(command, env=cluster.sandbox.env, stdout=subprocess.PIPE, text=True) as watching:
        assert "Running, ready" in watching.stdout.readline()
        cluster.edit(coreImage=specs.NEW)
        assert "Recover tablet cells" in watching.communicate(timeout=90)[0] and watching.returncode == 0
    assert f"plan {cluster.record()['spec']['plan']['id']}" in shown.stdout
    later = plan(cluster, specs.small(coreImage=specs.image("stable-25.4.0")), "-o", "json")
    assert json.loads(later.stdout)["expectedDowntimeSeconds"] == cluster.record()["status"]["downtimeSeconds"] > 0


def test_metrics_logs_events_and_columns_tell_of_an_update(sandbox, cluster, running):
    started = running()
    lines = [json.loads(line) for line in started.log.splitlines()]
    url = f"http://127.0.0.1:{next(line['port'] for line in lines if 'port' in line)}"

    def metric(name, **labels):
        families = text_string_to_metric_families(sandbox.http.get(f"{url}/metrics").text)
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return next((sample.value for sample in samples if labels.items() <= sample.labels.items()), None)

    assert [sandbox.http.get(f"{url}/{path}").status_code for path in ("healthz", "readyz")] == [200, 200]
    cluster.edit(coreImage=specs.CRASHING)
    cluster.wait_for_blocker("kubectl logs")
    assert metric("sauropod_cluster_state", cluster_namespace=cluster.namespace, cluster="yt", state="Updating") == 1
    assert metric("sauropod_safe_mode_seconds") > metric("sauropod_read_only_seconds") > 0
    assert metric("sauropod_drifted_components", disposition="updating") == 5
    assert metric("sauropod_update_step_seconds", step="build_snapshots") > 0
    assert metric("sauropod_update_cluster_down") == metric("sauropod_temporal_reachable") == 1
    assert metric("temporal_activity_execution_latency_count", activity_type="remove_pods") > 0
    assert re.search(r"yt +Updating +WaitingForMasterReady", cluster.kubectl("get", "ytsaurus").stdout)
    assert re.search(r"yt-1 .*Full .*Running +create_masters", cluster.kubectl("get", "ytsaurusupdates").stdout)
    assert "Cancel would go back" in plugin_status(cluster)

    cluster.command("cancel")
    cluster.wait_for(lambda: metric("sauropod_drifted_components", disposition="blocked") == 5)
    assert metric("sauropod_safe_mode_seconds") == 0 < metric("sauropod_update_downtime_seconds")
    steps = [line for line in map(json.loads, started.log.splitlines()) if line["event"] == "step started"]
    plan_id = cluster.record()["spec"]["plan"]["id"]
    assert {(line["cluster"], line["plan"]) for line in steps} == {(f"{cluster.namespace}/yt", plan_id)}

    def reasons():
        return [each["reason"] for each in cluster.api.list("events") if each["involvedObject"]["kind"] == "Ytsaurus"]

    cluster.wait_for(lambda: reasons() == ["Initializing", "Running", "Updating", "UpdateCanceled", "UpdateBlocked"])
    assert "its proxy answers" in cluster.sauropod("doctor").stdout


def plugin_status(cluster):
    return cluster.sandbox.run("kubectl", "sauropod", "status", "yt", "-n", cluster.namespace).stdout


@pytest.fixture
def closed_port():
    """Ours, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def kubeconfig(sandbox, folder, *, server=None, token=None):
    config = json.loads(Path(sandbox.env["KUBECONFIG"]).read_bytes())
    config["clusters"][0]["cluster"]["server"] = server or sandbox.api.url
    config["users"][0]["user"] |= {"token": token} if token else {}
    (path := folder / "kubeconfig").write_text(json.dumps(config))
    return {"KUBECONFIG": str(path)}


def assert_one_line(result, text):
    __tracebackhide__ = True
    lines = [line for line in (result.stdout + result.stderr).splitlines() if not line.startswith(("ok ", "{"))]
    assert result.returncode == 1 and len(lines) == 1 and text in lines[0], lines


@pytest.mark.parametrize("verb", ["status", "history", "approve", "cancel", "retry", "adopt", "release", "recover"])
def test_an_unknown_cluster(verb, cluster):
    assert_one_line(cluster.command(verb, check=False), "has no Ytsaurus resource named yt")


def test_a_wrong_address(sandbox, cluster, closed_port, tmp_path):
    env = kubeconfig(sandbox, tmp_path, server=f"https://127.0.0.1:{closed_port}")
    for command in (("status", "yt"), ("worker",), ("doctor",)):
        assert_one_line(cluster.sauropod(*command, env=env, check=False), "cannot reach Kubernetes at https://127")
    doctor = cluster.sauropod("doctor", env={"TEMPORAL_ADDRESS": f"127.0.0.1:{closed_port}"}, check=False)
    assert_one_line(doctor, f"cannot use Temporal at 127.0.0.1:{closed_port}")
    assert_one_line(cluster.command("status", env={"KUBECONFIG": str(tmp_path / "absent")}, check=False), "KUBECONFIG")
    assert_one_line(cluster.sauropod("worker", env={"SAUROPOD_HEALTH_PORT": "x"}, check=False), "SAUROPOD_HEALTH_PORT")


def test_a_missing_permission(sandbox, cluster, tmp_path):
    env = kubeconfig(sandbox, tmp_path, token=cluster.kubectl("create", "token", "default").stdout.strip())
    assert_one_line(cluster.command("status", env=env, check=False), 'cannot list resource "ytsaurusupdates"')
    assert_one_line(cluster.sauropod("worker", env=env, check=False), "cannot list resource")
    assert_one_line(cluster.sauropod("doctor", env=env, check=False), "these credentials may not create configmaps")


@pytest.mark.long
@pytest.mark.parametrize("options", [(), ("--server-side", "--force-conflicts")])
def test_plan_says_that_the_file_drops_a_safeguard_which_still_holds_this_change(options, cluster, running):
    running(annotations={"sauropod.dev/hold-after-snapshots": "true"})
    earlier = cluster.manifest(specs.small(), annotations={"sauropod.dev/approval": "manual"})
    cluster.kubectl("apply", *options, "-f", "-", input=json.dumps(earlier))
    shown = plan(cluster, specs.small(coreImage=specs.NEW)).stdout
    assert "removes the annotation sauropod.dev/approval" in shown and "Wait for approval" in shown
    assert "Hold for the snapshots" in shown
