"""The docs' `tctl` lines, sent as tctl 1.18.4 would send them. This follows its source, in `cli_curr`."""

import argparse
import asyncio
import json
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

from temporalio.api.filter.v1 import StartTimeFilter
from temporalio.api.workflowservice.v1 import ListOpenWorkflowExecutionsRequest

from tests.harness import specs
from tests.harness.temporal import connect, payload, send

ROOT = Path(__file__).parents[2]
LINES = [
    found
    for file in (ROOT / "README.md", ROOT / "docker-compose.yml", *(ROOT / "docs").glob("*.md"))
    for found in re.findall(r"^(?:docker compose exec admin-tools )?tctl (.*)", file.read_text(), re.MULTILINE)
]


def parse(line):
    """Takes only flags that tctl has, each in its place: the namespace comes before the command."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--namespace", "--ns", default="default")
    verbs = parser.add_subparsers(required=True).add_parser("workflow").add_subparsers(dest="verb", required=True)
    verbs.add_parser("list", allow_abbrev=False).add_argument("--open", action="store_true")
    signal = verbs.add_parser("signal", allow_abbrev=False)
    signal.add_argument("--workflow_id", "--wid", "-w", required=True)
    signal.add_argument("--name", "-n", required=True)
    signal.add_argument("--input", "-i", action="append", default=[], type=json.loads)
    return parser.parse_args(shlex.split(line, comments=True))


def encoded(value):
    """tctl parses each input as JSON, and encodes it again with the Go SDK's default converter."""
    return payload(b"", "binary/null") if value is None else payload(json.dumps(value, separators=(",", ":")).encode())


async def open_workflows(cluster):
    """Without `--open`, tctl lists only those that have closed."""
    (line,) = (given for given in map(parse, LINES) if given.verb == "list")
    assert line.open
    client, started = await connect(cluster), StartTimeFilter(earliest_time=datetime.min, latest_time=datetime.now(UTC))
    request = ListOpenWorkflowExecutionsRequest(
        namespace=line.namespace, maximum_page_size=500, start_time_filter=started
    )
    page = await client.workflow_service.list_open_workflow_executions(request)
    return [each.execution.workflow_id for each in page.executions]


def test_the_documented_signals_approve_and_cancel_an_update(cluster, running):
    def send_line(name, plan_id):
        (line,) = (each for each in LINES if vars(parse(each)).get("name") == name)
        given = parse(line.replace("PLAN_ID", plan_id).replace("default/demo", f"{cluster.namespace}/yt"))

        async def signal():
            client, payloads = await connect(cluster), map(encoded, given.input)
            assert given.namespace == client.namespace
            await send(client, given.workflow_id, given.name, *payloads, identity="tctl@laptop", request_id="")

        asyncio.run(signal())

    running(annotations={"sauropod.dev/approval": "manual", "sauropod.dev/trust-signals": "true"})
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("waits for approval")
    plan_id = cluster.record()["spec"]["plan"]["id"]
    cluster.wait_for(lambda: cluster.update_workflow_id in asyncio.run(open_workflows(cluster)))
    send_line("approve", plan_id)
    cluster.wait_for_blocker("have yet to go")
    send_line("cancel", plan_id)
    cluster.wait_for_state("UpdateBlocked")
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    requests = [(each["control"], each["user"]) for each in cluster.record()["status"]["requests"]]
    assert requests == [("approve", "tctl@laptop"), ("cancel", "tctl@laptop")]
