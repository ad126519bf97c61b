"""Other callers than the Python library: plain HTTP, the `yt` command and upstream's recorded Go client."""

import hashlib
import json
import subprocess
from http.client import HTTPConnection
from pathlib import Path

import pytest

from sauropod.sandbox.ytsaurus.formats import encode
from tests.sandbox.standalone import NEW, OLD, TOKEN, USUAL_PODS, Standalone, address

RECORDING = Path(__file__).parents[3] / "shared/conformance/upstream-requests.jsonl"
AUTHORIZED = {"Authorization": f"OAuth {TOKEN}"}
SCRIPT = """
set -e
yt check-permission --format json root administer /; echo
yt get //sys/@cluster_connection | yt set //sys/clusters/copy
yt mount-table //tmp/queue --sync
yt execute build_master_snapshots '{set_read_only=%true;wait_for_snapshot_completion=%true;retry=%true}' >/dev/null
yt exists //sys/clusters/copy/primary_master
"""


def send(cluster, method, url, headers=AUTHORIZED, body=None):
    connection = HTTPConnection(cluster.url.removeprefix("http://"), timeout=20)
    try:
        connection.request(method, url, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_routes_and_statuses():
    with Standalone() as cluster:
        cluster.create()
        proxy, name = "/proxy/default/minisaurus", "/api/v4/get?path=//sys/@cluster_name"
        assert send(cluster, "GET", proxy + name) == (200, b'{"value":"minisaurus"}')
        assert send(cluster, "GET", "/native/default/minisaurus" + name, {})[0] == 200
        assert send(cluster, "GET", proxy + name, {})[0] == 401
        assert send(cluster, "GET", proxy + "/api/v4/nonsense")[0] == 404
        assert send(cluster, "GET", proxy + "/api/v4/remove?path=//tmp")[0] == 405
        assert send(cluster, "POST", proxy + "/api/v4/create", body="{")[0] == 400
        assert json.loads(send(cluster, "GET", proxy + "/hosts", {})[1]) == [address("hp-0")]

        create = json.dumps({"type": "tablet_cell", "mutation_id": "1-2-3-4", "retry": False})
        assert [send(cluster, "POST", "/api/v4/create", body=create)[0] for _ in range(2)] == [200, 400]

        cluster.client().add_maintenance("http_proxy", address("hp-0"), "ban", "a mistake")
        assert send(cluster, "GET", proxy + "/ping", {})[0] == 503
        with pytest.raises(ConnectionError):
            send(cluster, "GET", "/proxy/default/other" + name)


def test_pretty_yson_keeps_an_empty_collection_on_one_line():
    pretty = {"$value": "yson", "$attributes": {"format": "pretty"}}
    assert encode([], pretty) == b"[]\n"
    assert encode({"a": {}, "b": "[\n]"}, pretty) == b'{\n    "a" = {};\n    "b" = "[\\n]";\n}\n'


def test_the_yt_command(tmp_path):
    with Standalone() as cluster:
        cluster.create().client().create("table", "//tmp/queue", attributes={"dynamic": True})
        environment = cluster.environment() | {"HOME": str(tmp_path)}
        result = subprocess.run(["bash", "-c", SCRIPT], env=environment, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        assert result.stdout.split() == ['{"action":"allow"}', "true"]
        assert cluster.report()["read_only"]


@pytest.mark.skipif(not RECORDING.exists(), reason="the conformance data is not beside the checkout")
def test_upstreams_creation_and_full_update_replay():
    """The recording holds no pod events, so they are added where upstream causes them."""
    with Standalone() as cluster:
        for robot in ("ui", "scheduler", "yql-agent", "strawberry-controller"):
            cluster.secrets[f"yt-{robot}-secret"] = {"YT_TOKEN": robot}
        cluster.start("ms-0")
        for line in RECORDING.read_text().splitlines():
            step = json.loads(line.replace("<token>", TOKEN).replace("<sha256>", hashlib.sha256(b"qt").hexdigest()))
            if "job" in step:
                replay_job(cluster, step["job"], step["reason"])
            else:
                replay_request(cluster, step)
        report = cluster.wait(lambda report: report["serving"])
        assert report["violations"] == [] and report["tablet_cells"] == {"default": 1, "sys": 1}
        assert report["masters"][0]["reign"] == 2503 and len(report["downtime_intervals"]) == 1


def replay_job(cluster, name, reason):
    assert cluster.job(name, reason) is None
    if reason == "CellsInitialization":
        cluster.stop("ms-0")
        cluster.start("ms-0")
    elif reason == "WaitingForSnapshots":
        cluster.stop("ms-0", *USUAL_PODS)
        cluster.start("ms-0", image=NEW)
    elif reason in ("ClusterInitialization", "WaitingForMasterExitReadOnly"):
        cluster.start(*USUAL_PODS, image=OLD if reason == "ClusterInitialization" else NEW)


def replay_request(cluster, step):
    body = step["body"]
    if step["url"].endswith("/remove") and "//sys/tablet_cells/" in body:
        recorded, live = body.split("//sys/tablet_cells/")[1].split('"')[0], cluster.report()["cell_ids"][0]
        assert send(cluster, "POST", step["url"], step["headers"], body.replace(recorded, live))[0] == 200
        cluster.wait(lambda report: live not in report["cell_ids"])
    else:
        status, reply = send(cluster, step["method"], step["url"], step["headers"], body)
        # The recording's stand-in accepted a member twice; YTsaurus refuses, and upstream expects that.
        assert status == step["status"] or b"already present in group" in reply, (step, reply)
