"""The ConfigMap of Cypress patches. They are applied in `activities/test_cypress_setup.py`."""

import pytest

from sauropod.model.components import KINDS, groups
from sauropod.model.problems import SpecError
from sauropod.render import yson
from sauropod.render.patches import CONNECTION, PATCH_FILE, patch_config_map
from tests.render.job_specs import AWKWARD, inputs, masters, server

MASTER, SCHEDULER = f"yt-master-{PATCH_FILE}", f"yt-scheduler-{PATCH_FILE}"


def note(value):
    return yson.dumps({"//sys/@note": [{"op": "add", "path": "", "value": value}]})


def merged(config_map):
    return yson.loads(config_map["data"][PATCH_FILE])


def notes(config_map):
    return [operation["value"] for operation in merged(config_map)["//sys/@note"]]


def test_every_kind_has_its_own_place_in_the_merge():
    assert len({kind.patch_rank for kind in KINDS.values()}) == len(KINDS)


def test_each_cell_is_checked_before_its_addresses_are_replaced_and_the_copy_comes_last():
    given = inputs(secondaryMasters=[masters(7, instanceCount=0), masters(3)], yqlAgents=None)
    patch_set = merged(patch_config_map(given))
    assert list(patch_set) == [CONNECTION, "<>//sys/clusters"]
    assert [(each["op"], each["path"]) for each in patch_set[CONNECTION]] == [
        ("test", "/secondary_masters/0/cell_id"),
        ("replace", "/secondary_masters/0/addresses"),
        ("replace", "/secondary_masters/0/peers"),
        ("test", "/primary_master/cell_id"),
        ("replace", "/primary_master/addresses"),
        ("replace", "/primary_master/peers"),
        ("remove", "/bus_client"),
    ]
    assert patch_set[CONNECTION][1]["value"][0].startswith("ms-3-0.")


def test_the_clusters_override_comes_after_those_of_components_and_text_stays_text():
    overrides = {PATCH_FILE: note(AWKWARD), SCHEDULER: note("scheduler"), MASTER: note("master")}
    assert notes(patch_config_map(inputs(overrides))) == ["master", "scheduler", AWKWARD]


def test_a_components_patch_waits_for_its_update_and_the_clusters_does_not():
    old = inputs({PATCH_FILE: note("old cluster"), MASTER: note("old master"), SCHEDULER: note("old scheduler")})
    new = inputs(
        {PATCH_FILE: note("new cluster"), MASTER: note("new master"), SCHEDULER: note("new scheduler")},
        yqlAgents=server(instanceCount=2),
    )
    applied = {group.key: old for group in groups(old.spec)} | {"sch": new}

    config_map = patch_config_map(new, applied)

    assert notes(config_map) == ["old master", "new scheduler", "new cluster"]
    assert len(merged(config_map)[CONNECTION][-1]["value"]) == 1
    assert {key for key in config_map["data"] if "pending" in key} == {
        f"yt-master-pending-{PATCH_FILE}",
        f"yt-yql-agent-pending-{PATCH_FILE}",
    }
    assert patch_config_map(new, dict.fromkeys(applied, new.model_copy())) == patch_config_map(new)


def test_a_component_that_runs_nothing_yet_takes_the_new_patch():
    assert notes(patch_config_map(inputs({SCHEDULER: note("new")}), {"ms": inputs(schedulers=None)})) == ["new"]


@pytest.mark.parametrize(
    "fields",
    [{"clusterFeatures": {"enableImageHeater": True}}, {"updatePlan": [{"component": {"type": "ImageHeater"}}]}],
)
def test_the_image_heater_has_a_key_when_it_is_on(fields):
    key = f"yt-image-heater-{PATCH_FILE}"
    assert patch_config_map(inputs(**fields))["data"][key] == "{\n}"
    assert key not in patch_config_map(inputs())["data"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"//a"=[', "line 1"),
        ("[]", "must map Cypress paths"),
        ('{"//a"={op=add}}', "//a needs a list"),
        ('{"//a"=[{op=delete}]}', "operation 0 of //a needs an op"),
        ('{"//a"=[{op=add; vaule=1}]}', "unknown field vaule"),
        ('{"//a"=[{op=add; path=1}]}', "needs strings"),
    ],
)
def test_a_malformed_patch_is_refused_by_its_key(text, complaint):
    with pytest.raises(SpecError, match=f"spec.configOverrides: key {MASTER}: .*{complaint}"):
        patch_config_map(inputs({MASTER: text}))
