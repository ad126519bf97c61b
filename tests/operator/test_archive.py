"""The copies of old records, on a real API server."""

from datetime import timedelta

from sauropod.clients.kube import Kube
from sauropod.model.progress import ClusterRef
from sauropod.model.update import Update
from sauropod.model.wire import utcnow
from sauropod.store import archive
from tests.activities.memory import MemoryKube
from tests.harness import specs
from tests.model.situations import choice, edit


async def test_a_year_of_what_changed_something_is_kept(sandbox, cluster, monkeypatch):
    resource, plan = cluster.apply(specs.small()), choice(*edit("ds")).plan

    def ended(sequence, days, *, changed=True):
        update, at = Update.opening(resource, sequence, plan), utcnow() - timedelta(days=days)
        update.metadata |= {"uid": str(sequence), "creationTimestamp": at.isoformat()}
        update.status.finished_at, update.journal.frozen_at = at, at if changed else None
        return update

    monkeypatch.setenv("KUBECONFIG", sandbox.env["KUBECONFIG"])
    async with Kube.connect() as kube:
        for _ in range(2):  # it is safe to repeat
            await archive.keep(kube, resource, [ended(1, 400), ended(2, 364), ended(3, 2, changed=False), ended(4, 1)])
        kept = await archive.history(kube, ClusterRef(namespace=cluster.namespace, name="yt"))
    assert [each.name for each in kept] == ["yt-2", "yt-4"] and kept[0].plan.stored() == plan.stored()


async def test_a_copy_outlasts_the_resource():
    resource = {"kind": "Ytsaurus", "metadata": {"name": "yt", "namespace": "data", "uid": "1"}}
    update, kube = Update.opening(resource, 1, choice(*edit("ds")).plan), MemoryKube()
    update.metadata |= {"uid": "2", "creationTimestamp": utcnow().isoformat()}
    update.journal.frozen_at = utcnow()
    await archive.keep(kube, resource, [update])
    assert [each["metadata"].get("ownerReferences") for each in kube.objects.values()] == [None]
