"""What one operator writes to YTsaurus while it creates a conformance case and then updates it in full."""

import base64
import contextlib
import hashlib
import json
import tempfile
from pathlib import Path

from sauropod.sandbox.ytsaurus.ypath import literal
from tests.harness import Cluster
from tests.harness.cluster import MANAGED
from tests.harness.conformance import DOMAIN, Case
from tests.harness.upstream import running_upstream
from tests.harness.worker import Workers
from tests.upstream.scripts import Scripts

ONE_NODE = {"nodeSelector": {"kubernetes.io/hostname": "node-1"}}
"""Upstream's Jobs have no affinity to the claim that they log to, so they can mount it only by chance."""
_OF_SERVERS = {"orchid", "cluster_node", "tablet_cell", "tablet_action"}
"""The types of node that follow the pods and the cells, and that no operator writes."""


def record(sandbox, operator, name):
    """For each phase its writes, the programs that its Jobs ran, and the tree after it. `operator` may be upstream."""
    case, phases = Case(name), {}
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        namespace = stack.enter_context(sandbox.namespace())
        cluster = stack.enter_context(contextlib.closing(Cluster(sandbox, namespace, case.cluster_name)))
        stack.callback(cluster.api.delete, "services")  # at once, since the other operator needs the same node ports
        case.provide(cluster.api, job_claims=operator == "upstream")
        cluster.configure(record_writes=True)
        scripts = stack.enter_context(Scripts(cluster, folder).running())
        if operator == "upstream":
            stack.enter_context(running_upstream(sandbox, namespace, DOMAIN))
        else:
            stack.enter_context(Workers(sandbox, namespace, folder))(SAUROPOD_CLUSTER_DOMAIN=DOMAIN)

        writes = programs = 0
        spec = case.spec | (ONE_NODE if "InitJobLogs" in json.dumps(case.spec) else {})
        cluster.apply(spec, labels={} if operator == "upstream" else MANAGED)
        for phase in _phases(spec):
            if phase == "update":
                cluster.edit(**case.full_update)
            cluster.wait_for(lambda: scripts.failures or _is_settled(cluster, case, phase), f"the {phase}", 600)  # noqa: B023
            assert scripts.failures == [], scripts.failures
            log, run = cluster.report()["write_log"], scripts.programs_run
            phases[phase] = {"writes": log[writes:], "programs": run[programs:], "tree": _tree(cluster)}
            writes, programs = len(log), len(run)
        return _anonymous(cluster, phases)


def _phases(spec):
    """Upstream's update migrates the operations archive even with no tablet node to hold it, and so never ends."""
    return ["creation"] if "schedulers" in spec and not spec.get("tabletNodes") else ["creation", "update"]


def _is_settled(cluster, case, phase):
    resource = cluster.resource
    status = resource.get("status", {})
    image = case.next_image if phase == "update" else case.spec["coreImage"]
    is_current = status.get("observedGeneration") == resource["metadata"]["generation"]
    return is_current and status.get("state") == "Running" and cluster.images("master") == {image}


def _tree(cluster):
    """Each node's attributes, and its value under the empty key, by path."""
    found = {}

    def visit(path, node):
        value, kind = node["$value"], node["$attributes"]["type"]
        if kind not in _OF_SERVERS:
            is_directory = isinstance(value, dict) and kind != "document"
            found[path] = cluster.yt("get", path=f"{path}{'&' * (kind == 'link')}/@")
            found[path] |= {} if is_directory else {"": value}
            for key, child in value.items() if is_directory else ():
                visit(f"{path}/{literal(key)}", child)

    visit("/", cluster.yt("get", path="/", attributes=["type"]))
    return found


def _anonymous(cluster, phases):
    """Names in place of the namespace and of the hashes of what Secrets hold."""
    text = json.dumps(phases).replace(cluster.namespace, "NAMESPACE")
    for secret in cluster.api.list("secrets"):
        for key, value in secret.get("data", {}).items():
            digest = hashlib.sha256(base64.b64decode(value)).hexdigest()
            text = text.replace(digest, f"<{secret['metadata']['name']} {key}>")
    return json.loads(text)
