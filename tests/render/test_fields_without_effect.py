"""The pod settings of the UI and Strawberry apply, and what still has no effect is named."""

import pytest

from sauropod.render.objects.inert import inert_fields
from tests.harness import specs
from tests.model.situations import drift, rendering

RESOURCES = {"requests": {"cpu": "1"}, "limits": {"memory": "1Gi"}}
SETTINGS = {"podLabels": {"a": "1"}, "podAnnotations": {"b": "2"}, "runtimeClassName": "kata"}
SETTINGS |= {"terminationGracePeriodSeconds": 0}


@pytest.mark.parametrize("key", ["ui", "strawberry"])
@pytest.mark.parametrize("of_cluster", [False, True])
def test_pod_settings_reach_the_deployment_and_restart_nothing_by_themselves(key, of_cluster):
    spec = specs.complete(**SETTINGS if of_cluster else {})
    spec[key] |= {"resources": RESOURCES} | ({} if of_cluster else SETTINGS)
    today = rendering(spec)
    template = today.revisions[key].workload["spec"]["template"]
    pod = template["spec"]
    assert (template["metadata"]["labels"]["a"], template["metadata"]["annotations"]["b"]) == ("1", "2")
    assert (pod["runtimeClassName"], pod["terminationGracePeriodSeconds"]) == ("kata", 0)
    assert all(each["resources"] == RESOURCES for each in pod.get("initContainers", []) + pod["containers"])
    assert today.warnings == []
    as_released = today.revisions[key].with_objects(rendering(specs.complete()).revisions[key].objects)
    assert drift(as_released, today.revisions[key], today=today.revisions[key]).is_pending


def executing(**environment):
    return specs.compute() | {"execNodes": [specs.exec_nodes(jobEnvironment=environment)]}


BOTH = {"component": {"type": "DataNode"}, "strategy": {"rollingUpdate": {}, "onDelete": {}}}
STDERR = {"name": "a", "writerType": "stderr", "rotationPolicy": {"maxSegmentCountToKeep": 1}}


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"enableFullUpdate": False}, "enableFullUpdate"),
        ({"updateSelector": "Nothing"}, "updateSelector"),
        ({"updatePlan": [{"component": {"type": "ExecNode"}}]}, "updatePlan[0].component.type"),
        ({"updatePlan": [BOTH]}, "updatePlan[0].strategy.onDelete"),
        ({"jobImage": "a"}, "jobImage"),
        ({"usePorto": True}, "usePorto"),
        ({"uiImage": "a"}, "uiImage"),
        ({"timbertruck": {"image": "a"}}, "timbertruck"),
        ({"bootstrap": {}, "tabletNodes": None}, "bootstrap"),
        ({"nodeSelector": {"a": "b"}, "ui": {"image": "a"}}, "nodeSelector"),
        ({"primaryMasters": specs.masters(hostAddressLabel="a")}, "primaryMasters.hostAddressLabel"),
        ({"discovery": {"loggers": [STDERR]}}, "discovery.loggers[0].rotationPolicy"),
        ({"tabletNodes": [specs.data_nodes()]}, "tabletNodes[0].locations[0].locationType"),
        ({"httpProxies": [{"httpsPort": 8443}]}, "httpProxies[0].httpsPort"),
        (executing(isolated=True), "execNodes[0].jobEnvironment.isolated"),
        (executing(cri={"imagePullSecret": {"name": "a"}}), "execNodes[0].jobEnvironment.cri.imagePullSecret"),
    ],
)
def test_a_field_with_no_effect_in_its_setting_is_named(fields, path):
    assert [each.path for each in inert_fields(rendering(specs.small(**fields)).inputs.spec)] == [f"spec.{path}"]
