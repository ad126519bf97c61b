"""Whether a quota can hold the new pods."""

import pytest

from sauropod.model.quota import shortfall


def pod(init=(), phase="Running", priority=None, **resources):
    spec = {"containers": [{"resources": resources}], "initContainers": list(init), "priorityClassName": priority}
    return {"spec": spec, "status": {"phase": phase}}


def quota(name, hard, used, **spec):
    return {"metadata": {"name": "team"}, "spec": spec, "status": {"hard": {name: hard}, "used": {name: used}}}


ONE, TWO = (pod(requests={"cpu": cpu}) for cpu in ("1", "2"))
HIGH = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}
SIDECAR = {"resources": {"requests": {"cpu": "1"}}, "restartPolicy": "Always"}


@pytest.mark.parametrize(
    ("limit", "leaving", "coming", "fits"),
    [
        (quota("requests.cpu", "2", "2"), [ONE, ONE], (ONE, 2), True),
        (quota("cpu", "3", "2"), [ONE, ONE], (TWO, 2), False),
        (quota("cpu", "1", "2"), [ONE, ONE], (ONE, 2), False),  # it was lowered under the running pods
        (quota("cpu", "1", "2"), [], (pod(), 1), True),
        (quota("cpu", "2", "2"), [pod(phase="Failed", requests={"cpu": "1"})], (ONE, 1), False),
        (quota("pods", "2", "2"), [ONE], (pod(), 2), False),
        (quota("requests.memory", "1Gi", "0"), [], (pod(limits={"memory": "2Gi"}), 1), False),
        (
            quota("cpu", "1", "0"),
            [],
            (pod([{"resources": {"requests": {"cpu": "1"}}}], requests={"cpu": "1"}), 1),
            True,
        ),
        (quota("cpu", "1", "0"), [], (pod([SIDECAR], requests={"cpu": "1"}), 1), False),
        (quota("cpu", "1", "0", scopeSelector=HIGH), [], (TWO, 1), True),
        (quota("cpu", "1", "0", scopeSelector=HIGH), [], (pod(priority="high", requests={"cpu": "2"}), 1), False),
        (quota("pods", "0", "0", scopes=["BestEffort"]), [], (ONE, 1), True),
        (quota("pods", "0", "0", scopes=["NotTerminating"]), [], (ONE, 1), False),
    ],
)
def test_only_what_stays_counts_against_the_new_pods(limit, leaving, coming, fits):
    assert (shortfall(limit, leaving, [coming]) is None) == fits


def test_the_amounts_are_named():
    lack = shortfall(quota("limits.memory", "4Gi", "1536Mi"), [], [(pod(limits={"memory": "1Gi"}), 3)])
    assert lack.endswith("team allows limits.memory=4Gi, but the new pods need 3Gi and other pods use 1.5Gi")
