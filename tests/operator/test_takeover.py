"""From the upstream operator to Sauropod and back. Tests marked `upstream` run its binary; the others, a recording."""

import contextlib
import hashlib
import json
import random
import re

import pytest
import yaml

from sauropod.model.documents import read_documents
from tests.harness import Cluster, running_sandbox, specs
from tests.harness.upstream import running_upstream
from tests.operator.test_convergence import edited

pytestmark = pytest.mark.exclusive
CRDS = "conformance/crds"
HASH = "5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8"
USERS = {"yt-query-tracker-secret": "query_tracker", "yt-queue-agent-secret": "queue_agent"}
"""Those that upstream creates itself, and not in a Job."""
STAND_INS = {
    "command": ["bash", "-c", "upstream's own script"],
    "activeDeadlineSeconds": 3600,
    "backoffLimit": 3,
    "restartPolicy": "OnFailure",
    "defaultMode": 0o500,
}
"""For what the recording leaves open."""


@pytest.fixture(scope="module", params=["upstream-crd", pytest.param("our-crd", marks=pytest.mark.long)])
def sandbox(request, shared, tmp_path_factory):
    crds = tmp_path_factory.mktemp("crds")
    for file in (shared / CRDS).iterdir():
        if request.param == "upstream-crd" or not file.stem.endswith("_ytsaurus"):
            (crds / file.name).symlink_to(file)
    with running_sandbox(tmp_path_factory.mktemp("sandbox"), "--crds", crds) as own:
        yield own


class Case:
    """A conformance case, moved to the test's namespace."""

    def __init__(self, folder, namespace):
        self._folder, self._namespace = folder, namespace
        # Upstream's sample reuses an anchor's name, which PyYAML refuses.
        (self.resource,) = (each.value for each in read_documents((folder / "input.yaml").read_bytes()))
        self.name, self.spec = self.resource["metadata"]["name"], self.resource["spec"]

    def read(self, file):
        home = self.resource["metadata"].get("namespace", "default")
        text = (self._folder / file).read_text().replace(f".{home}.svc", f".{self._namespace}.svc")
        return list(
            yaml.load_all(text.replace(f"namespace: {home}", f"namespace: {self._namespace}"), yaml.CSafeLoader)
        )


@pytest.fixture(params=["local", "tablets"])
def case(request, shared, namespace):
    return Case(shared / "conformance/cases" / request.param, namespace)


@pytest.fixture
def cluster(sandbox, namespace, case):
    with contextlib.closing(Cluster(sandbox, namespace, case.name)) as cluster:
        yield cluster


def filled(node, key=None):
    if isinstance(node, dict):
        return {name: filled(value, name) for name, value in node.items()}
    if isinstance(node, list):
        return [filled(value) for value in node]
    return STAND_INS.get(key, f"yt create file //sys/cypress_tokens/{HASH}") if node == "<any>" else node


def restore(cluster, case):
    """Builds the cluster as upstream left it."""
    resource = cluster.apply(case.spec, labels={})
    owner = {key: resource[key] for key in ("apiVersion", "kind")} | {"name": case.name, "controller": True}
    for manifest in sorted(case.read("expected.yaml"), key=lambda each: each["kind"] not in ("Secret", "ConfigMap")):
        if manifest["kind"] == "Secret":
            token = f"{cluster.namespace}-{manifest['metadata']['name']}"
            manifest["stringData"] = dict.fromkeys(manifest.pop("data"), token)
        manifest["metadata"]["ownerReferences"] = [owner | {"uid": resource["metadata"]["uid"]}]
        cluster.api.create(f"{manifest['kind'].lower()}s", filled(manifest))
    cluster.wait_for(lambda: cluster.report() and any(job["result"] == "succeeded" for job in cluster.report()["jobs"]))
    for secret, user in USERS.items():
        token = hashlib.sha256(f"{cluster.namespace}-{secret}".encode()).hexdigest()
        cluster.yt("create", type="user", attributes={"name": user})
        cluster.yt("create", type="map_node", path=f"//sys/cypress_tokens/{token}", attributes={"user": user})
    for bundle in {"sys", "default"} - set(cluster.yt("list", path="//sys/tablet_cell_bundles")):
        cluster.yt("create", type="tablet_cell_bundle", attributes={"name": bundle})
    for bundle in ("sys", "default"):
        cluster.yt("create", type="tablet_cell", attributes={"tablet_cell_bundle": bundle})
    (status,) = case.read("status.yaml")
    for condition in status["conditions"]:
        condition |= {"message": "", "lastTransitionTime": resource["metadata"]["creationTimestamp"]}
    cluster.api.patch("ytsaurus", f"{case.name}/status", {"status": status | {"observedGeneration": 1}})


def settled(cluster):
    """The uids of the pods and of the Jobs, once all are there and no Job runs."""
    workloads = (*cluster.objects("statefulsets"), *cluster.objects("deployments"))
    cluster.wait_for(lambda: len(cluster.pods()) == sum(each["spec"]["replicas"] for each in workloads))
    cluster.wait_for(lambda: all('"Complete"' in json.dumps(job["status"]) for job in cluster.objects("jobs")))
    return cluster.pod_uids(), {job["metadata"]["uid"] for job in cluster.objects("jobs")}


def adopt_update_and_release(cluster, worker):
    before, cells = settled(cluster), cluster.cells()
    worker()
    assert cluster.command("adopt", input="n\n", check=False).returncode == 1
    assert cluster.api.list("controllerrevisions", "sauropod.dev/component") == []
    assert "stay pending" in cluster.command("adopt", "--yes").stdout
    cluster.wait_for_condition("Ready")
    assert "differ from what the spec renders" in cluster.condition("ChangesPending")["message"]
    assert settled(cluster) == before and cluster.updates() == []
    assert "cypress_tokens/" + HASH not in json.dumps(cluster.objects("configmaps"))

    cluster.edit(coreImage=specs.NEW, updatePlan=[{"class": "Everything"}])
    cluster.wait_for_state("Running")
    assert cluster.record()["spec"]["plan"]["flow"] == "Full"
    cluster.assert_serves(specs.NEW, cells)

    pods = cluster.pod_uids()
    cluster.command("approve", "--yes")  # the components with images of their own
    cluster.wait_for(lambda: "ChangesPending" not in cluster.conditions and cluster.condition("Ready"))
    assert "sauropod.dev/approved-plan" not in cluster.resource["metadata"].get("annotations", {})
    restarted = cluster.restarted_since(pods)
    assert "query-tracker" in restarted and not restarted & {"master", "tablet-node", "data-node"}

    after = settled(cluster)
    assert "upstream will restart nothing, and run no Job" in cluster.command("release", "--yes").stdout
    return after


def test_a_recorded_cluster_is_taken_over_and_left_as_upstream_expects(cluster, case, worker):
    restore(cluster, case)
    adopt_update_and_release(cluster, worker)

    (status,) = case.read("status.yaml")
    done = [each["type"] for each in status["conditions"] if each["type"].endswith(("Completed", "Initialized"))]
    assert [name for name in done if not cluster.condition(name)] == [] and "Ready" not in cluster.conditions
    for recorded in case.read("expected.yaml"):
        live = cluster.api.get(f"{recorded['kind'].lower()}s", recorded["metadata"]["name"])
        assert live, recorded["metadata"]["name"]
        if recorded["kind"] == "ConfigMap" and not any(
            word in live["metadata"]["name"] for word in ("-job-", "-patch")
        ):
            assert live["data"] == recorded["data"]


@pytest.mark.upstream
def test_upstream_hands_over_and_takes_back_with_no_restart(sandbox, cluster, case, worker):
    with running_upstream(sandbox, cluster.namespace):
        cluster.create(case.spec, labels={})
        after = adopt_update_and_release(cluster, worker)

        cluster.edit(
            updatePlan=[{"class": "Everything", "concurrency": 99}]
        )  # a new generation, so that `Running` is upstream's own word
        cluster.wait_for_state("Running")
        cluster.wait_for_condition("UpdateIsPossible")
        cluster.stays(lambda: cluster.state == "Running", 10)
        assert settled(cluster) == after and cluster.report()["violations"] == []


@pytest.mark.upstream
def test_on_generated_specs_only_init_containers_and_ignored_labels_differ_from_upstreams(sandbox):
    for seed in range(4):
        rng = random.Random(seed)
        spec = edited(rng, edited(rng, edited(rng, specs.complete())))
        with (
            sandbox.namespace() as namespace,
            contextlib.closing(Cluster(sandbox, namespace)) as cluster,
            running_upstream(sandbox, namespace),
        ):
            settled(cluster.create(spec, labels={}))
            shown = cluster.command("adopt", input="n\n", check=False).stdout.splitlines()
        differences = [line for line in shown if line.startswith(("    ", "Note"))]
        # Upstream drops `podLabels` on the UI and Strawberry, and Sauropod applies them.
        own = re.compile(r"/initContainers/|Deployment/\S+:spec/template/metadata/labels/owner: \(none\)")
        assert differences and [line for line in differences if not own.search(line)] == [], seed
