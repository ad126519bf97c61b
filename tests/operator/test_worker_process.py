"""The worker as a process: its credentials, the addresses that it listens on, and its log."""

import json
import socket
import sys
from pathlib import Path

import pytest

from tests.deploy.chart import NO_CRDS, render
from tests.harness import specs, wait_until
from tests.harness.api import direct_session

PLUGIN = """
import json, pathlib, sys
status = {"token": pathlib.Path(sys.argv[1]).read_text(), "expirationTimestamp": "2001-01-01T00:00:00Z"}
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}))
"""


def test_a_token_that_has_expired_is_renewed_through_the_exec_plugin(sandbox, cluster, worker, tmp_path):
    api, token = cluster.api, tmp_path / "token"
    config = json.loads(Path(sandbox.env["KUBECONFIG"]).read_bytes())
    lasting = config["users"][0]["user"]["token"]
    api.create("serviceaccounts", {"metadata": {"name": "brief"}})
    cluster.kubectl(
        "create", "rolebinding", "brief", "--clusterrole=cluster-admin", f"--serviceaccount={api.namespace}:brief"
    )
    token.write_text(cluster.kubectl("create", "token", "brief").stdout.strip())
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": sys.executable,
        "args": ["-c", PLUGIN, str(token)],
    }
    config["users"][0]["user"] = {"exec": plugin}
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    process = worker(KUBECONFIG=tmp_path / "kubeconfig")
    cluster.wait_for(lambda: "worker started" in process.log)

    brief = token.read_text()
    token.write_text(lasting)
    api.delete("serviceaccounts", "brief")
    cluster.wait_for(lambda: "Unauthorized" in cluster.kubectl("get", "pods", f"--token={brief}", check=False).stderr)
    cluster.apply(specs.small(dataNodes=[specs.data_nodes(name="Bad_Name")]))
    cluster.wait_for_condition("Stalled")
    assert lasting not in process.log


@pytest.fixture
def charts_host(tools):
    (deployment,) = render(tools, NO_CRDS)["Deployment"]
    variables = deployment["spec"]["template"]["spec"]["containers"][0]["env"]
    return next(each["value"] for each in variables if each["name"] == "SAUROPOD_HEALTH_HOST")


def test_the_charts_worker_answers_probes_over_ipv4_and_ipv6(worker, charts_host):
    with socket.create_server(("::1", 0), family=socket.AF_INET6) as probe:
        port = probe.getsockname()[1]
    process = worker(SAUROPOD_HEALTH_HOST=charts_host, SAUROPOD_HEALTH_PORT=port)
    wait_until(lambda: "serving health" in process.log, explain=lambda: process.log)
    for host in ("127.0.0.1", "[::1]"):
        assert direct_session().get(f"http://{host}:{port}/healthz", timeout=30).ok
