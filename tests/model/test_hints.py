"""A field that is retired, misplaced or misspelt gets the hint that leads to the right spec."""

import pytest

from sauropod.model.admission import parse_spec
from sauropod.model.problems import SpecError
from tests.harness import specs

ROLLING = {"component": {"type": "HttpProxy"}, "strategy": {"rollingUpdate": {"batchSize": 2}}}


@pytest.mark.parametrize(
    ("fields", "path", "hint"),
    [
        ({"chyt": {"image": "a"}}, "chyt", "now called strawberry"),
        ({"masters": {}}, "masters", "now called primaryMasters"),
        ({"cellTag": 1}, "cellTag", "primaryMasters.cellTag"),
        ({"discovery": {"instanceGroup": {}}}, "discovery.instanceGroup", "up one level"),
        ({"bundleController": {"disable": True}}, "bundleController.disable", "retired"),
        ({"ui": {"useMetrikaCounter": True}}, "ui.useMetrikaCounter", "retired"),
        ({"yqlAgents": {"configureMrJobSystemLibs": True}}, "yqlAgents.configureMrJobSystemLibs", "retired"),
        ({"updatePlan": [ROLLING]}, "updatePlan[0].strategy.rollingUpdate.batchSize", "minReadyInstanceCount"),
        (
            {"discovery": {"loggers": [{"use_timestamp_suffix": True}]}},
            "discovery.loggers[0].use",
            "useTimestampSuffix?",
        ),
        ({"discovery": {"metricsExporter": {}}}, "discovery.metricsExporter", "did you mean metricExporter?"),
        ({"discovery": {"replicas": 1}}, "discovery.replicas", "did you mean instanceCount?"),
        ({"discovery": {"limits": {}}}, "discovery.limits", "belongs in spec.discovery.resources"),
        ({"discovery": {"imagePullSecrets": []}}, "discovery.imagePullSecrets", "belongs in spec"),
        ({"httpProxies": [{"httpsSecret": {}}]}, "httpProxies[0].httpsSecret", "belongs in spec.httpProxies.transport"),
        ({"httpProxies": [{"name": "heavy"}]}, "httpProxies[0].name", "did you mean role?"),
        ({"enableImageHeater": True}, "enableImageHeater", "belongs in spec.clusterFeatures"),
        ({"updatePlan": [{"rollingUpdate": {}}]}, "updatePlan[0].rollingUpdate", "belongs in spec.updatePlan.strategy"),
        ({"tabletNodes": [{"sidecars": []}]}, "tabletNodes[0].sidecars", "spec.secondaryMasters or spec.execNodes"),
    ],
)
def test_the_hint(fields, path, hint):
    with pytest.raises(SpecError) as refusal:
        parse_spec(specs.small(**fields))
    [problem] = refusal.value.problems
    assert problem.path.startswith(f"spec.{path}") and hint in problem.message
