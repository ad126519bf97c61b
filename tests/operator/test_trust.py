"""By default a signal may cancel and pause, but not approve or lift another's pause."""

import asyncio

from tests.harness import specs
from tests.harness.temporal import run_of
from tests.operator.test_installations import run_as_stranger

TRUST = "sauropod.dev/trust-signals"
GATED = {"sauropod.dev/approval": "manual", "sauropod.dev/hold-after-snapshots": "true"}


def requests(cluster):
    return cluster.record()["status"].get("requests", [])


def answer_to(cluster, act):
    before = len(requests(cluster))
    act()
    return cluster.wait_for(lambda: requests(cluster)[before:])[0]


def assert_refused(cluster, command, *signal):
    request = answer_to(cluster, lambda: cluster.signal(*signal))
    assert not request["accepted"] and TRUST in request["answer"] and f"sauropod {command} yt" in request["answer"]


def test_a_signal_approves_and_lifts_the_pauses_of_others_only_where_it_is_trusted(cluster, running):
    running(annotations=GATED)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("waits for approval")
    plan_id = cluster.record()["spec"]["plan"]["id"]
    assert_refused(cluster, "approve", "approve", plan_id)

    for control in ("pause", "resume", "pause"):  # its own pause, it may lift
        assert answer_to(cluster, lambda: cluster.signal(control))["accepted"]  # noqa: B023
    cluster.wait_for_blocker("paused on request")
    assert answer_to(cluster, lambda: cluster.ask(paused=True))["control"] == "pause"
    cluster.signal("pause")  # which does not make the pause a signal's again
    assert_refused(cluster, "resume", "resume")
    assert cluster.record()["status"]["phase"] == "Paused"

    cluster.command("resume")
    cluster.ask(approve=plan_id)  # the refused signal has not used this approval up
    cluster.wait_for_blocker("THE CLUSTER IS DOWN")
    assert_refused(cluster, "resume", "resume")
    assert cluster.report()["read_only"]

    cluster.patch({"metadata": {"annotations": {TRUST: "true"}}})
    cluster.signal("resume")
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)


def test_a_forged_request_has_no_more_authority_than_a_signal(cluster, running):
    running(annotations=GATED)
    cluster.wait_for(lambda: run_of(cluster, cluster.workflow_id).status.name == "COMPLETED")
    ref = {"namespace": cluster.namespace, "name": "yt", "uid": cluster.resource["metadata"]["uid"]}

    def forge(control):
        request = {"cluster": ref, "control": control, "route": "kubectl-patch", "planId": "0123456789"}
        (answer,) = asyncio.run(run_as_stranger(cluster, [(cluster.update_workflow_id, "request", request)]))
        return answer

    assert TRUST in forge("approve") and "sauropod.dev/approved-plan" not in cluster.resource["metadata"]["annotations"]
    assert "only Kubernetes" in forge("waive") and "only Kubernetes" in forge("retry")
