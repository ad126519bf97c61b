"""Equal values restart nothing, and neither does another group's growth."""

import json
from functools import partial

import pytest

from sauropod.cli.adoption import _upstream_notices
from sauropod.model.drift import detect
from sauropod.render.rendering import parse_config, rendered_today
from tests.harness import specs
from tests.model.situations import rendering

MASTER = "ytserver-master.yson"


def drifts(old, new):
    """Takes renderings. Gives the components that differ, as the worker finds them."""
    found = {
        key: detect(applied, new.revisions[key], None, partial(rendered_today, applied, new.inputs.spec), parse_config)
        for key, applied in old.revisions.items()
    }
    return {key: drift for key, drift in found.items() if drift.edits or drift.pending}


def verdicts(old, new):
    found = drifts(rendering(specs.small(**old)), rendering(specs.small(**new)))
    return {key: "restarts" if drift.restarts else "pending" for key, drift in found.items()}


def overridden(text):
    return rendering(specs.small(), None if text is None else {MASTER: text})


@pytest.mark.parametrize(
    ("old", "new"),
    [(None, "{}"), ("{}", None), (None, "{use_new_hydra=%true}"), ("{a=5;b=%nan}", "{b=%nan;a=5u}"), (None, "#")],
)
def test_a_new_layout_is_written_in_place(old, new):
    before, after = overridden(old), overridden(new)
    [drift] = drifts(before, after).values()
    assert (drift.restarts, drift.pending) == (False, [])
    assert _upstream_notices(drift.edits[0], specs.OLD)  # until it is written, a hand-back would restart the masters
    written = drift.in_place()
    assert written.workload["spec"]["template"] == drift.applied.workload["spec"]["template"]
    assert written.objects[1:] == drift.desired.objects[1:]
    again = detect(written, drift.desired, None, partial(rendered_today, written, after.inputs.spec), parse_config)
    assert (again.edits, again.pending) == ([], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{a=1}", "{a=%true}"),
        ("{a=1}", "{a=1.0}"),
        ("{a=[1]}", "{a=[%true]}"),
        ("{a=[1;2]}", "{a=[2;1]}"),
        ("{}", "{a=#}"),
        ("{}", "{a={}}"),
        ("{a={}}", "{a=#}"),
        ("{a={}}", "{a=[]}"),
        ("{a=0}", '{a=""}'),
        ("{a=1}", "{a=<b=1>1}"),
        ("{tolerations=[1;2]}", "{tolerations=[2;1]}"),
    ],
)
def test_values_that_a_server_tells_apart_restart_it(old, new):
    assert drifts(overridden(old), overridden(new))["ms"].restarts


def sidecar(name="a", **fields):
    return json.dumps({"name": name, "image": "a:1"} | fields)


LISTS = {
    "tags": ["a", "b"],
    "loggers": [{"name": name, "writerType": "file"} for name in "ab"],
    "volumes": [{"name": name, "emptyDir": {}} for name in "ab"],
    "sidecars": [sidecar("a"), sidecar("b")],
}


def executing(**fields):
    return specs.compute() | {"execNodes": [specs.exec_nodes(**fields)]}


def masters_with(**edits):
    masters = specs.small()["primaryMasters"]
    return {"primaryMasters": masters | {field: edit(masters[field]) for field, edit in edits.items()}}


def environment(*values):
    return executing(sidecars=[sidecar(env=[{"name": name, "value": value} for name, value in values])])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (executing(**LISTS), executing(**{key: items[::-1] for key, items in LISTS.items()})),
        (environment("A1", "B2"), environment("B2", "A1")),
        ({}, masters_with(locations=lambda each: each[::-1])),
        ({}, masters_with(volumeMounts=lambda each: [mount | {"mountPropagation": "None"} for mount in each])),
        ({}, masters_with(volumeMounts=lambda each: [mount | {"recursiveReadOnly": "Disabled"} for mount in each])),
        ({"tolerations": [{"key": "a"}]}, {"tolerations": [{"key": "a", "operator": "Equal"}]}),
        ({"imagePullSecrets": [{"name": "a"}, {"name": "b"}]}, {"imagePullSecrets": [{"name": "b"}, {"name": "a"}]}),
    ],
)
def test_another_order_or_spelling_restarts_nothing(old, new):
    assert "restarts" not in verdicts(old, new).values()


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_override_is_an_empty_one(blank):
    keys = (MASTER, "cypress-patch.yson")
    assert rendering(specs.small(), dict.fromkeys(keys, blank)) == rendering(specs.small(), dict.fromkeys(keys, "{}"))


def test_a_request_that_kubernetes_takes_from_the_limit_restarts_nothing():
    def asking(**requests):
        return {"discovery": {"instanceCount": 1, "resources": {"limits": {"memory": "1Gi"}, "requests": requests}}}

    assert verdicts(asking(), asking(memory="1Gi")) == verdicts(asking(memory="1024Mi"), asking()) == {}
    assert verdicts(asking(), asking(memory="512Mi")) == {"ds": "restarts"}


def test_an_order_that_matters_restarts():
    assert verdicts(environment("A1", ("B", "$(A)")), environment(("B", "$(A)"), "A1")) == {"end": "restarts"}
    first, second = LISTS["sidecars"]
    assert verdicts(*(executing(initContainers=each) for each in ([first, second], [second, first]))) == {
        "end": "restarts"
    }


def data_nodes(*counts):
    return {"dataNodes": [specs.data_nodes(count, name=f"g{at}") for at, count in enumerate(counts)]}


def counted(field, count):
    return {field: {"instanceCount": count}}


ONE = {"instanceCount": 1}
YQL = specs.compute() | {"queryTrackers": ONE, "yqlAgents": ONE | {"dqEngine": {}}}
EVERYONE = dict.fromkeys(("ms", "ds", "hp", "dnd", "tnd"), "pending")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (data_nodes(3), data_nodes(5), {"ms": "pending"}),
        (data_nodes(3), data_nodes(3, 2), {"ms": "pending"}),
        (data_nodes(5) | YQL, data_nodes(6) | YQL, {"yqla": "pending"}),
        (data_nodes(5), data_nodes(3), {"ms": "restarts"}),  # or new journals would want five replicas
        (
            data_nodes(3),
            data_nodes(5) | {"primaryMasters": specs.masters(maxSnapshotCountToKeep=3)},
            {"ms": "restarts"},
        ),
        ({}, counted("discovery", 3), EVERYONE | {"ds": "restarts"}),
        (counted("discovery", 3), {}, dict.fromkeys(EVERYONE, "restarts")),
        ({}, counted("masterCaches", 1), EVERYONE),
        (counted("masterCaches", 1), counted("masterCaches", 2), EVERYONE | {"msc": "pending"}),
        (counted("cypressProxies", 1), counted("cypressProxies", 2), EVERYONE | {"cyp": "pending"}),
        ({}, counted("bundleController", 1), {"tnd": "pending"}),
    ],
)
def test_a_count_that_reaches_other_configs(old, new, expected):
    assert verdicts(old, new) == expected


def test_a_new_layout_does_not_release_what_is_pending():
    grown = rendering(specs.small(**data_nodes(5)), {MASTER: "{}", "client.yson": "{}"})
    masters = drifts(rendering(specs.small(**data_nodes(3))), grown)["ms"]
    assert masters.edits == [] and masters.is_pending
