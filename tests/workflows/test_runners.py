"""Controls, deadlines and failures, on a made-up runbook that the direct runner runs against a record in memory."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

from sauropod.activities import definition
from sauropod.activities.definition import runbook_step
from sauropod.activities.records import record_failure
from sauropod.clients.context import Context
from sauropod.cluster.update.execution import Environment
from sauropod.cluster.update.rolling import NextBatchError, _Roll
from sauropod.model import deadlines, marks
from sauropod.model.blocker import Blocker
from sauropod.model.errors import UserError
from sauropod.model.plan import Flow, Plan, Target
from sauropod.model.policy import Policy
from sauropod.model.progress import Assignment, ClusterRef, Progress
from sauropod.model.runbook import RUNBOOKS, STEPS, OnDeadline, Runbooks, dry_run
from sauropod.model.update import Update
from sauropod.model.wire import utcnow
from sauropod.store import records
from sauropod.workflows.runners import DirectRunner
from tests.activities.memory import MemoryKube

REF = ClusterRef(namespace="prod", name="yt")
TARGET = Target(component="dnd", type="DataNode", previous="a", revision="b", old_image="old", new_image="new")


class Trial:
    """The steps `first`, `second` and `final`, which cannot be undone; `undo` is the way back."""

    def __init__(self):
        self.ran, self.waits, self.during, self.when_waiting = [], [], {}, []
        self.steps = {name: self._declare(name) for name in ("first", "added", "second", "final", "undo")}
        self.use("first", "second", "final")

    def _declare(self, name):
        async def work(step, targets):
            self.ran.append(name)
            self.step = step
            step.wait.troubleshooter = None  # there are no pods to look at
            return await self.during[name]() if name in self.during else None

        work.__name__ = name
        return runbook_step(name, reversible=name != "final")(work)

    def use(self, *names):
        async def forward(run, plan):
            for name in names:
                await run(self.steps[name], plan.targets)

        async def back(run, plan, taken):
            if taken.began(self.steps["first"]):
                await run(self.steps["undo"], plan.targets)

        RUNBOOKS[Flow.STATELESS] = Runbooks(forward, back)

    async def open(self, deadlines=""):
        metadata = {"name": "yt", "namespace": "prod", "labels": {marks.OWNER: marks.OURS}}
        metadata["annotations"] = {marks.DEADLINES: deadlines}
        self.kube = MemoryKube()
        resource = await self.kube.create({"apiVersion": "v1", "kind": "Ytsaurus", "metadata": metadata, "spec": {}})
        plan = Plan(id="p1", flow=Flow.STATELESS, targets=[TARGET])
        plan.steps = list(dry_run(plan))
        update = Update.opening(resource, 1, plan)
        update.journal.frozen_at = utcnow()
        await self.kube.create(update.manifest())

    async def record(self):
        return await records.read_update(self.kube, "prod", "yt-1")

    async def ask(self, **spec):
        await self.kube.patch((await self.record()).manifest(), {"spec": spec})

    async def run(self, **forged):
        assignment = Assignment.of(REF, await self.record())
        assignment.progress = assignment.progress.model_copy(update=forged)
        warnings = []
        runner = DirectRunner(assignment, Environment(Context(self.kube)), warnings.append)

        async def wait(seconds):
            self.waits.append(await self.record())
            assert len(self.waits) < 10, warnings
            if self.when_waiting:
                await self.when_waiting.pop(0)()

        runner.wait = wait
        return await runner.follow()


@pytest.fixture
def trial(monkeypatch):
    monkeypatch.setattr(definition, "STEP_ACTIVITIES", [])
    monkeypatch.setitem(RUNBOOKS, Flow.STATELESS, None)
    made = Trial()
    yield made
    for name in made.steps:
        del STEPS[name]


async def blocked():
    return Blocker(reason="Stuck", message="it is stuck")


async def fails():
    raise KeyError("hunter2")


async def test_each_step_runs_once_and_the_record_is_closed(trial):
    await trial.open()
    progress = await trial.run()
    assert (trial.ran, progress.phase, progress.closed) == (["first", "second", "final"], "Succeeded", True)
    assert (await trial.run()).closed and len(trial.ran) == 3


@pytest.mark.parametrize(
    ("at", "ran", "phase"),
    [("first", ["first", "undo"], "Cancelled"), ("final", ["first", "second", "final"], "Succeeded")],
)
async def test_a_cancel_goes_back_only_before_the_point_of_no_return(at, ran, phase, trial):
    await trial.open()
    trial.during[at] = lambda: trial.ask(cancel=True)
    assert ((await trial.run()).phase, trial.ran) == (phase, ran)


@pytest.mark.parametrize(("control", "last"), [({"paused": False}, "final"), ({"cancel": True}, "undo")])
async def test_a_pause_is_waited_out_between_activities(control, last, trial):
    await trial.open()
    trial.during["first"] = lambda: trial.ask(paused=True)
    trial.when_waiting = [lambda: trial.ask(**control)]
    await trial.run()
    (waiting,) = trial.waits
    assert (waiting.status.phase, waiting.status.fence, waiting.done()) == ("Paused", None, {"first"})
    assert Progress.of(waiting).signals == ["cancel"], "a signal may not lift a pause made through Kubernetes"
    assert Progress.of(waiting, Policy(trust_signals=True)).signals == ["resume", "cancel"]
    assert trial.ran[-1] == last


async def test_a_missed_deadline_rolls_back(trial):
    await trial.open("second=0s")
    trial.during["second"] = blocked
    progress = await trial.run()
    assert (progress.phase, trial.ran[-1]) == ("RolledBack", "undo")
    assert progress.message == "step second missed its deadline of 0 s: it is stuck"


async def test_an_unexpected_exception_counts_toward_the_deadline_and_its_text_is_not_stored(trial):
    await trial.open("failure=0s")
    trial.during["second"] = fails
    progress = await trial.run()
    assert (progress.phase, trial.ran[-1]) == ("RolledBack", "undo")
    assert "kept failing" in progress.message and "unexpected KeyError at cluster/update/" in progress.message
    assert "hunter2" not in json.dumps(trial.kube.objects)


async def test_past_the_point_of_no_return_an_exception_stalls_the_update_until_it_is_cured(trial):
    async def nothing():
        pass

    async def cure():
        trial.during.clear()

    await trial.open("failure=0s")
    trial.during["final"], trial.when_waiting = fails, [nothing, cure]
    assert (await trial.run()).phase == "Succeeded"
    assert [each.status.overdue for each in trial.waits] == [False, True]


@pytest.mark.parametrize(
    ("changed", "then"),
    [
        (("first", "second", "added", "final"), ["second", "added", "final"]),
        (("added", "first", "second", "final"), ["second", "final"]),
        (("first", "final"), ["final"]),
        (("second", "first", "final"), ["second", "final"]),
    ],
    ids=["added ahead", "added behind", "removed", "reordered"],
)
async def test_a_new_release_may_change_the_runbook_in_mid_update(changed, then, trial):
    async def stop():
        raise InterruptedError

    await trial.open()
    trial.during["first"], trial.when_waiting = lambda: trial.ask(paused=True), [stop]
    with pytest.raises(InterruptedError):
        await trial.run()
    trial.use(*changed)
    await trial.ask(paused=False)
    assert ((await trial.run()).phase, trial.ran) == ("Succeeded", ["first", *then])


async def test_forged_progress_takes_no_step_out_of_its_order(trial):
    await trial.open()
    await trial.run(step="final", remaining=["final"])
    assert trial.ran == ["first", "second", "final"]

    await trial.open()
    with pytest.raises(UserError, match="has no step nonsense"):
        await trial.run(step="nonsense")


async def test_an_activity_is_timed_from_the_journal_and_a_pause_does_not_count(trial):
    await trial.open("first=0s")
    trial.during["first"] = lambda: trial.ask(paused=True)
    trial.when_waiting = [lambda: trial.ask(paused=False)]
    await trial.run()
    (update,) = trial.waits
    update.status.steps[0].finished_at, began = None, update.status.steps[0].deadline_from
    update.status.paused_since = began + timedelta(seconds=100)
    policy, later = Policy(deadlines={"first": 600}), began + timedelta(seconds=400)
    assert deadlines.activity_timeout(update, policy, later) == 500 + 60
    update.status.paused_since = None
    assert deadlines.activity_timeout(update, policy, later) == 200 + 60
    assert deadlines.next_deadline(update, policy) == (began + timedelta(seconds=600), True)


def make_overdue(update):
    update.status.overdue, update.status.failing_since = True, utcnow() - timedelta(days=1)


async def test_a_failure_during_a_long_pause_misses_no_deadline(trial):
    async def pause():
        del trial.during["first"]
        await trial.ask(paused=True)
        await trial.step.record.refresh()
        await trial.step.wait.obey_controls()

    async def fail_and_resume():
        with Environment(Context(trial.kube)).entered():
            await record_failure(Assignment.of(REF, await trial.record()).update, await blocked())
        await trial.ask(paused=False)

    await trial.open("first=0s")
    trial.during["first"], trial.when_waiting = pause, [fail_and_resume]
    assert (await trial.run()).phase == "Succeeded"


async def test_the_way_back_never_continues_the_roll_that_was_cancelled_between_batches(trial):
    async def end_batch():
        await trial.ask(cancel=True)
        raise NextBatchError([{"metadata": {"name": "dnd-1"}}], "the forward roll")

    await trial.open()
    trial.during["first"] = end_batch
    await trial.run()
    assert (trial.ran, trial.step.resumed) == (["first", "undo"], None)


async def test_looking_again_at_a_group_that_has_rolled_is_no_progress(trial):
    async def look_again():
        await trial.step.record.save(make_overdue)
        await _Roll._journal(SimpleNamespace(group=SimpleNamespace(key="dnd"), _step=trial.step), [], "")
        seen.append(trial.step.update.status.overdue)

    seen = []
    await trial.open()
    trial.during["first"] = look_again
    await trial.run()
    assert seen == [True]


async def test_a_gate_that_works_again_is_no_longer_stalled(trial):
    async def suspend():
        del trial.during["first"]
        await trial.step.record.save(make_overdue)
        await trial.step.wait.suspend(await blocked(), 60)

    await trial.open()
    trial.during["first"] = suspend
    await trial.run()
    assert [(each.status.overdue, each.status.failing_since) for each in trial.waits] == [(False, None)]


async def test_the_last_health_check_stays_stalled_from_one_activity_to_the_next(trial):
    def stall_before_the_step_begins(update):
        update.status.overdue, update.status.steps = True, []

    async def check():
        begun = trial.step.update.status.steps
        await trial.step.record.save(stall_before_the_step_begins)
        await trial.step.wait.check_deadlines(await blocked(), OnDeadline.STALL)
        seen.append(trial.step.update.status.overdue)
        await trial.step.record.save(lambda update: update.status.steps.extend(begun))

    seen = []
    await trial.open()
    trial.during["first"] = check
    await trial.run()
    assert seen == [True]
