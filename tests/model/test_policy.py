"""The annotations that say how updates run."""

import math
from datetime import UTC, datetime

import pytest

from sauropod.model import marks
from sauropod.model.policy import Policy, Window
from sauropod.model.problems import SpecError


def utc(text):
    return text and datetime.fromisoformat(f"2026-{text}").replace(tzinfo=UTC)


SATURDAY, NIGHTLY, SMALL_HOURS = "0 2 * * SAT 4h", "0 1 * * * 4h Europe/Berlin", "30 2 * * * 20m Europe/Berlin"


# Berlin's clocks go from 02:00 to 03:00 on 29 March, and from 03:00 back to 02:00 on 25 October, both at 01:00 UTC.
@pytest.mark.parametrize(
    ("window", "now", "opening"),
    [
        (SATURDAY, "01-03 01:59:59", "01-03 02:00"),
        (SATURDAY, "01-03 02:00", None),
        (SATURDAY, "01-03 05:59:59", None),
        (SATURDAY, "01-03 06:00", "01-10 02:00"),
        ("0 23 * * FRI 1d2h", "01-04 00:30", None),
        pytest.param(NIGHTLY, "01-15 12:00", "01-16 00:00", id="winter"),
        pytest.param(NIGHTLY, "07-15 12:00", "07-15 23:00", id="summer"),
        pytest.param(NIGHTLY, "03-29 03:59", None, id="a short night does not shorten it"),
        (NIGHTLY, "03-29 04:00", "03-29 23:00"),
        (NIGHTLY, "10-25 02:59", None),
        pytest.param(NIGHTLY, "10-25 03:00", "10-26 00:00", id="a long night does not lengthen it"),
        pytest.param(SMALL_HOURS, "03-29 00:00", "03-29 01:00", id="a skipped time opens at the jump"),
        (SMALL_HOURS, "03-29 01:10", None),
        (SMALL_HOURS, "10-25 00:40", None),
        pytest.param(SMALL_HOURS, "10-25 01:10", "10-26 01:30", id="a repeated time opens once"),
        pytest.param(SMALL_HOURS, "10-25 01:25", "10-26 01:30", id="nor is it open in the repeated hour"),
        (SMALL_HOURS, "10-25 01:40", "10-26 01:30"),
    ],
)
def test_windows(window, now, opening):
    found = Window.parse(window).next_opening(utc(now))
    assert (found and found.astimezone(UTC)) == utc(opening)


def test_a_misspelt_annotation_is_refused():
    with pytest.raises(SpecError, match=r"aproval\]: is unknown; did you mean sauropod.dev/approval\?"):
        Policy.parse({"sauropod.dev/aproval": "manual"})


def test_annotations_are_read_and_others_passed_over():
    assert Policy.parse({"example.com/owner": "me"}) == Policy()
    policy = Policy.parse(
        {
            marks.APPROVAL: "manual\n",
            marks.WINDOW: SATURDAY,
            marks.HOLD_AFTER_SNAPSHOTS: "true",
            marks.DEADLINES: "create_pods=1h30m, failure=5s",
        }
    )
    assert policy == Policy(True, SATURDAY, True, {"create_pods": 5400, "failure": 5})
    deadlines = [policy.deadline(name) for name in ("create_pods", "remove_pods", "await_approval")]
    assert deadlines == [5400, 900, math.inf]


@pytest.mark.parametrize(
    ("key", "text", "words"),
    [
        (marks.APPROVAL, "yes", "neither 'manual' nor 'automatic'"),
        (marks.WINDOW, "0 2 * * SAT", "five cron fields"),
        (marks.WINDOW, "0 25 * * * 1h", "bad cron expression"),
        (marks.WINDOW, "0 0 30 2 * 1h", "bad cron expression"),
        (marks.WINDOW, "0 2 * * * 4", "not a duration"),
        (marks.WINDOW, "0 2 * * * 0s", "at least a second"),
        (marks.WINDOW, "0 2 * * * 4h Europe/Berlim", "unknown time zone"),
        (marks.WINDOW, "0 2 * * * 4h Europe", "unknown time zone"),
        (marks.DEADLINES, "create_pod=1m", "no deadline is named 'create_pod'"),
        (marks.DEADLINES, "create_pods", "not a duration"),
    ],
)
def test_a_bad_annotation_is_refused_by_name(key, text, words):
    with pytest.raises(SpecError) as refused:
        Policy.parse({key: text})
    (problem,) = refused.value.problems
    assert problem.path == f"metadata.annotations[{key}]"
    assert words in problem.message
