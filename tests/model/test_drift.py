"""Why a component differs from the spec."""

from copy import deepcopy

import pytest

from sauropod.model import marks
from sauropod.model.disclosure import HIDDEN
from sauropod.model.drift import Cause, acceptance
from tests.harness import specs
from tests.model.situations import drift, rendering, situation

CONFIG = "ConfigMap/yt-data-node-config:ytserver-data-node.yson"


def nodes(overrides=None, **fields):
    return rendering(specs.small(dataNodes=[specs.data_nodes(**fields)]), overrides).revisions["dnd"]


def told(reasons):
    return [(reason.cause, reason.old, reason.new) for reason in reasons]


def causes(reasons):
    return {reason.cause for reason in reasons}


def zones(*names):
    term = {"matchExpressions": [{"key": "zone", "operator": "In", "values": list(names)}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}


def edited(revision, edit):
    workload = deepcopy(revision.workload)
    edit(workload["spec"]["template"])
    return workload


def rendered_differently(revision):
    """As an older version of the operator might have left it."""
    old = edited(revision, lambda template: template["spec"].update(priorityClassName="old"))
    return revision.with_objects([old if each["kind"] == "StatefulSet" else each for each in revision.objects])


def test_scaling_is_no_drift():
    found = drift(nodes(count=3), nodes(count=5))
    assert (found.edits, found.pending, found.restarts) == ([], [], False)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"image": specs.NEW}, (Cause.IMAGE, specs.OLD, specs.NEW)),
        ({"rack": "r1"}, (Cause.CONFIG, None, "r1")),
        ({"runtimeClassName": "kata"}, (Cause.TEMPLATE, None, "kata")),
        ({"nodeSelector": {"disk": "ssd"}}, (Cause.PLACEMENT, None, '{"disk": "ssd"}')),
    ],
)
def test_an_edit_restarts_and_is_told_with_both_values(fields, reason):
    found = drift(nodes(), nodes(**fields))
    assert (set(told(found.edits)), found.pending, found.restarts) == ({reason}, [], True)


def test_a_config_differs_by_path():
    assert list(map(str, drift(nodes(rack="a"), nodes(rack="b")).edits)) == [f"config {CONFIG}/rack: a -> b"]


def test_a_service_changes_in_place():
    proxies = [{"instanceCount": 1, "serviceType": "NodePort"}]
    found = situation(specs.small(), specs.small(httpProxies=proxies)).drifts["hp"]
    assert (told(found.edits), found.restarts) == ([(Cause.OBJECT, None, "NodePort")], False)
    assert found.in_place() == found.desired


def test_an_edit_in_place_keeps_a_template_that_was_only_reordered():
    def proxies(names, **fields):
        return specs.small(httpProxies=[{"instanceCount": 1, "affinity": zones(*names), **fields}])

    found = situation(proxies("ab"), proxies("ba", serviceType="NodePort")).drifts["hp"]
    assert not found.restarts and found.in_place().workload == found.applied.workload != found.desired.workload


def test_a_larger_claim_restarts_nothing():
    masters = specs.masters()
    masters["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = "20Gi"
    found = situation(specs.small(), specs.small(primaryMasters=masters)).drifts["ms"]
    assert (told(found.edits), found.restarts) == ([(Cause.CLAIM_SIZE, "10Gi", "20Gi")], False)


def test_a_removed_group():
    found = drift(nodes(), nodes().with_objects([]))
    assert (list(map(str, found.edits)), found.restarts) == (["removed from the spec"], True)


def test_placement_is_compared_as_sets():
    a, b = ({"key": key, "operator": "Exists"} for key in "ab")
    applied = nodes(affinity=zones("a", "b"), tolerations=[a, b])
    assert drift(applied, nodes(affinity=zones("b", "a", "b"), tolerations=[b, a])).edits == []
    assert causes(drift(applied, nodes(affinity=zones("a", "c"), tolerations=[a, b])).edits) == {Cause.PLACEMENT}


def test_quantities_are_compared_by_value():
    assert drift(nodes(resources={"limits": {"cpu": "1000m"}}), nodes(resources={"limits": {"cpu": 1}})).edits == []


@pytest.mark.parametrize(
    "text", ['{{s3={{secret_key="{}"}}}}', '{{stores=[{{password="{}"}}]}}', '{{url="https://a/?token={}"}}']
)
def test_a_secret_in_a_config_is_hidden(text):
    old, new = (nodes({"ytserver-data-node.yson": text.format(word)}) for word in ("hunter2", "hunter3"))
    assert told(drift(old, new).edits) == [(Cause.CONFIG, HIDDEN, HIDDEN)]
    assert told(drift(nodes(), new).edits) == [(Cause.CONFIG, None, HIDDEN)]


def test_a_secret_in_the_environment_is_hidden():
    ui = {"image": "ui:1", "extraEnvVariables": [{"name": "API_KEY", "value": "hunter2"}]}
    edits = situation(specs.small(ui={"image": "ui:1"}), specs.small(ui=ui)).drifts["ui"].edits
    assert {(reason.new, "API_KEY" in reason.path) for reason in edits} == {(HIDDEN, True)}


def test_an_edit_to_the_live_template_is_drift_unless_the_api_server_made_it():
    applied = nodes()
    live = edited(applied, lambda template: template["spec"]["containers"][0].update(image=specs.NEW))
    found = drift(applied, applied, live)
    assert (told(found.edits), found.live_image) == ([(Cause.TAMPERED, specs.NEW, specs.OLD)], specs.NEW)
    live["metadata"]["annotations"] = {marks.ACCEPTED: acceptance(applied.workload, live)}
    assert drift(applied, applied, live).edits == []


def test_what_others_add_to_the_live_template_is_no_drift():
    live = edited(nodes(), lambda template: template["metadata"]["annotations"].update(restartedAt="noon"))
    assert drift(nodes(), nodes(), live).edits == []


def test_a_change_in_our_own_rendering_is_pending():
    applied = rendered_differently(nodes()).model_copy(update={"operator_version": "0.0.0"})
    found = drift(applied, nodes(), today=nodes())
    assert (found.edits, found.restarts) == ([], False)
    assert [(reason.cause, reason.old) for reason in found.pending] == [
        (Cause.TEMPLATE, "old"),
        (Cause.OPERATOR, "0.0.0"),
    ]


def test_an_edit_is_told_apart_from_what_is_pending():
    found = drift(rendered_differently(nodes()), nodes(rack="r1"), today=nodes())
    assert (causes(found.edits), causes(found.pending), found.restarts) == ({Cause.CONFIG}, {Cause.TEMPLATE}, True)


def test_an_edit_in_place_does_not_release_what_is_pending():
    today, desired = (
        rendering(specs.small(httpProxies=[{"instanceCount": 1, "serviceType": type}])).revisions["hp"]
        for type in ("ClusterIP", "NodePort")
    )
    applied = rendered_differently(today)
    result = drift(applied, desired, today=today).in_place()
    assert result.workload == applied.workload
    assert [each for each in result.objects if each["kind"] == "Service"] == [
        each for each in desired.objects if each["kind"] == "Service"
    ]
