"""Conditions, as Flux, Helm and `kubectl wait` read them."""

from datetime import UTC, datetime, timedelta

import pytest

from sauropod.model.conditions import MESSAGE_LIMIT, READY, RECONCILING, STALLED, Conditions
from sauropod.model.crd import ytsaurus_crd
from sauropod.model.status import ClusterStatus
from sauropod.model.update import Outcome, Update
from tests.model.situations import choice, edit

THEN = datetime(2026, 1, 1, tzinfo=UTC)
NOW = THEN + timedelta(minutes=1)


def having(**statuses):
    conditions = Conditions([], 1, THEN + timedelta(microseconds=5))
    for type, status in statuses.items():
        conditions.set(type, status, f"{type}Reason", f"about {type}")
    return conditions


def said(condition):
    return condition.status, condition.reason, condition.message


def test_an_unchanged_condition_takes_the_new_generation_and_keeps_its_time():
    conditions = Conditions(having(A=True), 2, NOW)
    conditions.set("A", True, "AReason", "about A")
    assert [(each.observed_generation, each.last_transition_time) for each in conditions] == [(2, THEN)]


@pytest.mark.parametrize("new", [(False, "AReason", "about A"), (True, "Other", "about A"), (True, "AReason", "other")])
def test_the_time_moves_with_status_reason_or_message(new):
    conditions = Conditions(having(A=True), 1, NOW)
    conditions.set("A", *new)
    assert conditions.get("A").last_transition_time == NOW


def test_a_long_message_is_cut_between_letters():
    conditions = having()
    conditions.set("A", True, "Reason", "я" * MESSAGE_LIMIT)
    assert conditions.get("A").message == "я" * ((MESSAGE_LIMIT - 3) // 2) + "..."


def test_order():
    conditions = having(B=True, Ready=True, A=True, Reconciling=True, Stalled=True)
    assert [each.type for each in conditions] == [STALLED, RECONCILING, READY, "A", "B"]


def test_stalled_and_reconciling_exclude_each_other():
    conditions = having(Ready=True)
    conditions.mark_reconciling("Updating", "")
    conditions.mark_stalled("Stuck", "")
    assert [each.type for each in conditions] == [STALLED, READY]
    conditions.mark_reconciling("Updating", "")
    assert [each.type for each in conditions] == [RECONCILING, READY]


@pytest.mark.parametrize(
    ("statuses", "status", "source"),
    [
        ({"A": False, "Stalled": True}, "False", "Stalled"),
        ({"A": True, "B": "Unknown", "C": False}, "False", "C"),
        ({"B": False, "A": False}, "False", "B"),
        ({"Stalled": False, "A": True}, "True", "A"),
        ({"Stalled": False}, "True", "Stalled"),
        pytest.param({"A": True, "B": "Unknown"}, "Unknown", "B", id="true does not hide unknown"),
    ],
)
def test_a_summary_takes_the_worst_news(statuses, status, source):
    conditions = having(**statuses)
    conditions.summarize(READY, list(statuses))
    assert said(conditions.get(READY)) == (status, f"{source}Reason", f"about {source}")


def test_a_negative_summary_is_inverted_and_an_empty_one_changes_nothing():
    conditions = having(A=False, Ready=True)
    conditions.summarize(STALLED, ["A"])
    conditions.summarize(READY, ["Absent"])
    assert conditions.is_true(STALLED) and conditions.is_true(READY)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (having(B=True).get("B"), ("True", "AReason", "2 of 2 ready")),
        (having(B=False).get("B"), ("False", "BReason", "1 of 2 ready; hp: about B")),
        pytest.param(None, ("Unknown", "Unknown", "1 of 2 ready; hp: not observed"), id="missing is not ignored"),
    ],
)
def test_an_aggregate_counts_and_names_the_source_outside_the_reason(other, expected):
    conditions = having()
    conditions.aggregate(READY, {"ms": having(A=True).get("A"), "hp": other})
    assert said(conditions.get(READY)) == expected


def test_a_mirror_copies_ready_or_takes_the_fallback():
    conditions = having()
    conditions.mirror("Copied", having(A=True, Ready=False), (True, "Fallback", ""))
    conditions.mirror("FellBack", having(A=True), (True, "Fallback", ""))
    conditions.mirror("Absent", having(A=True))
    assert list(map(said, conditions)) == [("False", "ReadyReason", "about Ready"), ("True", "Fallback", "")]


def test_a_resource_that_no_worker_has_seen_is_not_current():
    schema = ytsaurus_crd()["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert schema["properties"]["status"]["default"]["observedGeneration"] == -1


def test_an_update_that_ended_over_an_invalid_spec_is_not_said_to_be_under_way():
    resource = {"kind": "Ytsaurus", "metadata": {"name": "yt", "namespace": "ns", "uid": "1", "generation": 2}}
    status, update = ClusterStatus(resource, NOW), Update.opening(resource, 1, choice(*edit("ds")).plan)
    status.show_update(update)
    assert status.conditions.get("UpToDate").message == "update yt-1 is under way"
    update.status.outcome = Outcome.SUCCEEDED
    status.show_update(update)
    status.show_problem("InvalidSpec", "spec.coreImage: is missing")
    assert status.conditions.get("UpToDate").message.startswith("update yt-1 has ended")
