"""The order in which a cluster comes up, as a change graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from sauropod.clients.context import FAILURES, failure_blocker
from sauropod.cluster.graph_runner import advance
from sauropod.cluster.reconcile import initialization, workloads
from sauropod.cluster.reconcile.credentials import credentials
from sauropod.cluster.reconcile.work import AssessedCluster, Work
from sauropod.model.blocker import Blocker, worst
from sauropod.model.graph import Change, Graph, Op, after
from sauropod.model.rendered import Component, TaskName
from sauropod.model.wording import kind_of, named

STAGES: dict[str, Callable[[AssessedCluster, Component], Work]] = {
    "secrets": initialization.secrets,
    "objects": workloads.objects,
    "scale": workloads.scale,
    "pods": workloads.pods,
    "restart": initialization.restart_masters,
    "setup": initialization.setup,
    "delivery": initialization.delivery,
    "credentials": credentials,
    "patch-config": initialization.patch_config,
    "patch": initialization.patch,
} | {name: partial(initialization.task, name) for name in TaskName}

_API = "client/user hp/pods"
_SERVERS = {"objects": "Master", "scale": "", "pods": ""}
_ORDER: dict[str, dict[str, str]] = {
    "Master": {**_SERVERS, "objects": "", "init-cells": "Master/pods", "restart": "", "init-cluster": ""},
    "YtsaurusClient": {
        "patch-config": "",
        "user": "Master",
        "credentials": _API,
        "patch": f"{_API} qt/setup qa/setup yqla/yql-environment",
    },
    "TabletNode": {**_SERVERS, "setup": _API},
    "Scheduler": {**_SERVERS, "user": "", "op-archive": f"{_API} TabletNode DataNode ExecNode ControllerAgent"},
    "QueryTracker": {"setup": f"{_API} TabletNode DataNode", "qt-state": "", **_SERVERS},
    "QueueAgent": {**_SERVERS, "objects": "Master TabletNode DataNode", "setup": _API, "qa-state": ""},
    "YqlAgent": {"yql-environment": "Master", **_SERVERS},
    "UI": {"user": "Master", **_SERVERS},
    "StrawberryController": {"user": "Master Scheduler/pods DataNode", "strawberry-cluster": _API, **_SERVERS},
    "Timbertruck": {"setup": f"{_API} TabletNode DataNode", "delivery": ""},
}
"""Each type's stages after its Secrets. A stage waits for the one before it, and for the types and stages named."""


@dataclass
class Result:
    waiting: dict[str, Blocker] = field(default_factory=dict)
    """By component."""
    runnable: bool = False
    """Something could be done, as opposed to waited for."""
    progressed: bool = False
    busy: bool = False


async def converge(assessed: AssessedCluster, *, act: bool) -> Result:
    """Does all that can be done now; without `act`, only says what that is."""
    graph, result = Graph(_changes(assessed)), Result()

    async def perform(change: Change[Work]) -> Blocker | None:
        work, blocker = change.action, change.action.blocker
        result.runnable |= work.run is not None
        if work.run and act:
            try:
                blocker = await work.run()
            except FAILURES as error:
                blocker = failure_blocker(error)
            result.progressed |= blocker is None
        result.busy |= work.busy and blocker is not None
        return blocker

    progress = await advance(graph, perform)
    blockers = dict(progress.waiting)
    for name, awaited in graph.why_blocked(progress.finished).items():
        if graph.changes[name].op is not Op.NOOP:
            others = sorted({_key(each) for each in awaited} - {_key(name)})
            blockers[name] = Blocker(reason="Blocked", message=f"waits for {named(*others) or ', '.join(awaited)}")
    for name, blocker in blockers.items():
        result.waiting[_key(name)] = worst([result.waiting.get(_key(name)), blocker]) or blocker
    return result


def outstanding(assessed: AssessedCluster) -> list[str]:
    """What reconciliation would write, in words."""
    works = ((_key(change.name), change.action) for change in _changes(assessed))
    return [f"{kind_of(key)}: {work.blocker.message}" for key, work in works if work.run and work.blocker]


def _changes(assessed: AssessedCluster) -> Iterator[Change[Work]]:
    for key in assessed.desired.components:
        component = assessed.component(key)
        previous: list[str] = []
        for stage, awaited in ({"secrets": ""} | _ORDER.get(component.type, _SERVERS)).items():
            waits = [*previous, *awaited.split()]
            if stage == "objects" and key in assessed.assessment.applied:
                waits = [f"{key}/secrets"]  # repair waits for no one
            work = STAGES[stage](assessed, component)
            op = Op.UPSERT if work.run else Op.EXISTS if work.blocker else Op.NOOP
            yield Change(f"{key}/{stage}", op, work, (component.type, f"{component.type}/{stage}"), after(*waits))
            previous = [f"{key}/{stage}"]
    for key, revision in assessed.assessment.applied.items():
        if key not in assessed.desired.components and (work := workloads.wake(assessed, revision)).run:
            yield Change(f"{key}/scale", Op.UPSERT, work, (), after())


def _key(name: str) -> str:
    return name.partition("/")[0]
