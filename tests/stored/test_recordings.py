"""What earlier versions stored still serves: records and revisions open whole, and histories name known things.

A history need not replay. One that cannot is replaced from its record, as tests/operator/test_unreplayable.py shows.
"""

import gzip
import json
from importlib.metadata import version
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory

from sauropod.model.manifests import contains
from sauropod.model.revision import Revision
from sauropod.model.runbook import RUNBOOKS, STEPS, dry_run
from sauropod.model.update import Update
from sauropod.render.rendering import rendering_of

FILES = sorted(Path(__file__).with_name("recordings").glob("*/*.json.gz"))


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


@pytest.fixture(params=FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def recording(request):
    return load(request.param)


def histories(recording):
    return [WorkflowHistory.from_json(*entry) for entry in recording["histories"].items()]


def test_this_version_has_recorded_every_workflow():
    own = [each for path in FILES if path.parent.name == version("sauropod") for each in histories(load(path))]
    types = {each.events[0].workflow_execution_started_event_attributes.workflow_type.name for each in own}
    assert types == {"Reconcile", *(flow.workflow for flow in RUNBOOKS)}, "run `make record`"


def test_the_record_of_a_recorded_flow_names_its_workflow_and_steps_that_still_exist(recording):
    _, history = histories(recording)
    started = history.events[0].workflow_execution_started_event_attributes
    assignment = json.loads(started.input.payloads[0].data)["update"]
    (update,) = (
        Update.model_validate(each) for each in recording["records"] if each["metadata"]["name"] == assignment["name"]
    )
    assert update.plan.flow.workflow == started.workflow_type.name
    scheduled = {each.activity_task_scheduled_event_attributes.activity_type.name for each in history.events}
    assert update.begun() | update.begun(undo=True) <= scheduled & STEPS.keys()


def test_records_open_whole(recording):
    for stored in recording["records"]:
        update = Update.model_validate(stored)
        assert contains(update.manifest(), stored)  # it may gain the defaults of newer fields
        assert {step.name for step in update.status.steps} <= STEPS.keys()
        assert [name for name in dry_run(update.plan) if name in update.plan.steps] == update.plan.steps
        assert update.journal.needed.keys() == {target.component for target in update.plan.targets}


def test_revisions_keep_their_names_and_can_be_rendered_again(recording):
    assert recording["revisions"]
    for stored in recording["revisions"]:
        name, revision = stored.pop("name"), Revision.model_validate(stored)
        assert (revision.name, revision.model_dump(by_alias=True)) == (name, stored)
        assert revision.component in rendering_of(revision).revisions
