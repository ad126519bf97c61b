"""What earlier versions stored still opens whole: workflow histories, update records and revisions."""

import gzip
import json
from importlib.metadata import version
from pathlib import Path

import pytest
from temporalio import workflow
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from sauropod.activities.rendering import rendering_of
from sauropod.activities.update.steps import ACTIONS
from sauropod.model.manifests import contains
from sauropod.model.revision import Revision
from sauropod.model.update import Update
from sauropod.worker.engine import RUNNER, WORKFLOWS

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
    assert types == {each.__name__ for each in WORKFLOWS}, "run `make record`"


async def test_histories_replay(recording):
    replayer = Replayer(workflows=WORKFLOWS, workflow_runner=RUNNER, data_converter=pydantic_data_converter)
    for history in histories(recording):
        assert (await replayer.replay_workflow(history)).replay_failure is None


@workflow.defn(name="FullUpdate")
class Changed:
    @workflow.run
    async def run(self, _: dict) -> None:
        await workflow.sleep(1)


async def test_changed_workflow_code_does_not_replay():
    _, update = histories(load(next(path for path in FILES if path.name == "Full.json.gz")))
    with pytest.raises(workflow.NondeterminismError):
        await Replayer(workflows=[Changed], workflow_runner=UnsandboxedWorkflowRunner()).replay_workflow(update)


def test_records_open_whole(recording):
    for stored in recording["records"]:
        update = Update.model_validate(stored)
        assert contains(update.manifest(), stored)  # it may gain the defaults of newer fields
        assert {*update.plan.steps, *update.route} <= ACTIONS.keys()
        assert update.journal.needed.keys() == {target.component for target in update.plan.targets}


def test_revisions_keep_their_names_and_can_be_rendered_again(recording):
    assert recording["revisions"]
    for stored in recording["revisions"]:
        name, revision = stored.pop("name"), Revision.model_validate(stored)
        assert (revision.name, revision.model_dump(by_alias=True)) == (name, stored)
        assert revision.component in rendering_of(revision).revisions
