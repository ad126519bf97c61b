"""The start order that the kinds declare, and the stages that a reconciliation reports as active."""

import pytest

from sauropod.clients.context import Context
from sauropod.cluster.assessment import assess
from sauropod.cluster.cypress.setup import SETUPS
from sauropod.cluster.observation import observe
from sauropod.cluster.reconcile.stages import STAGES, converge
from sauropod.cluster.reconcile.work import AssessedCluster
from sauropod.model import marks
from sauropod.model.components import KINDS
from sauropod.model.stages import OfType, Stage
from tests.activities.memory import MemoryKube
from tests.harness import specs

BY_KEY = {kind.short: kind for kind in KINDS.values()}


def stages_of(kind):
    return [start.stage for start in kind.start]


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_declaration_refers_only_to_what_exists(kind):
    assert set(kind.requires) <= set(KINDS)
    assert (Stage.SETUP in stages_of(kind)) == (kind.type in SETUPS)
    assert kind.migration is None or (kind.migration.task in kind.tasks and kind.user)
    for other in (other for start in kind.start for other in (*start.after, *start.before)):
        owner = KINDS[other.type] if isinstance(other, OfType) else BY_KEY[other.key]
        assert other.stage in (None, *stages_of(owner))


def test_every_stage_has_its_work_and_a_title_of_its_own():
    assert set(STAGES) == set(Stage)
    assert len({stage.title for stage in Stage}) == len(Stage)
    assert (Stage.PODS, Stage.PODS.title) == ("pods", "Start pods")


async def test_a_new_cluster_starts_with_its_masters_and_secrets_and_the_rest_is_not_active():
    metadata = {"name": "rex", "namespace": "yt", "uid": "new", "generation": 1, "creationTimestamp": "2020-01-01"}
    resource = {"apiVersion": marks.API_VERSION, "kind": "Ytsaurus", "metadata": metadata, "spec": specs.small()}
    kube = MemoryKube()
    assessment = await assess(Context(kube), await observe(kube, resource, []))
    result = await converge(AssessedCluster(Context(kube), kube, assessment), act=False)
    assert result.active == [(Stage.OBJECTS, "ms"), (Stage.SECRETS, "client")]
    assert result.waiting["hp"].reason == "Blocked"
