"""A resource meets what an earlier one has left: orphaned objects, a restored backup, or kept volume claims."""

import pytest

from sauropod.clients.context import Context
from sauropod.clients.kube import Kube
from sauropod.cluster.objects import Writer
from sauropod.cluster.update.context import StepContext
from sauropod.model.manifests import controller_uid
from sauropod.model.update import Update
from sauropod.store.fence import FencedRecord, RestartError
from tests.harness import specs
from tests.harness.losses import BACKED_UP, delete_resource, hold_after_snapshots, restore_from_backup
from tests.model.situations import choice, edit

HOLD = {"sauropod.dev/hold-after-snapshots": "true"}
INITIALIZATION = ("CellsInitialization", "ClusterInitialization")


def initializations(cluster):
    return sum(job["reason"] in INITIALIZATION for job in cluster.report()["jobs"])


def assert_owns_everything(cluster):
    found = [each for plural in (*BACKED_UP, "ytsaurusupdates") for each in cluster.objects(plural)]
    owners = [each["metadata"].get("ownerReferences", [{}]) for each in found]
    assert {str([o.get("uid") for o in each]) for each in owners if each[0].get("kind") != "StatefulSet"} == {
        str([cluster.resource["metadata"]["uid"]])
    }


def assert_is_back(cluster, image):
    """Deleting the resource stopped its servers with no precautions, which the simulator holds against it."""
    report = cluster.report()
    assert (cluster.images(), report["obstacle"], report["tablet_cells"]) == ({image}, None, cluster.first_cells)
    assert not [each for each in report["violations"] if "reign" in each] and initializations(cluster) == 2


def test_orphaned_and_restored_objects_are_managed_again_with_no_restart(cluster, running, worker):
    first = running()
    proxies = [{"instanceCount": 1, "role": "default", "serviceType": "ClusterIP", "image": specs.PATCHED}]
    for image in (specs.PATCHED, specs.OLD):
        cluster.edit(httpProxies=[proxies[0] | {"image": image}])
        cluster.wait_for_state("Running")
    spec, pods, jobs = cluster.resource["spec"], cluster.pod_uids(), cluster.report()["jobs"]

    delete_resource(cluster, "Orphan")
    cluster.create(spec, labels={})
    assert_owns_everything(cluster)

    first.kill()
    restore_from_backup(cluster)
    worker()
    cluster.wait_for_state("Running")
    assert_owns_everything(cluster)
    assert not cluster.restarted_since(pods) and cluster.report()["jobs"] == jobs
    assert [cluster.record(at)["status"]["phase"] for at in (0, 1)] == ["Unknown", "Succeeded"]
    assert "already" in cluster.command("adopt", "--yes").stdout


def test_an_update_goes_on_after_a_restore(cluster, running, worker):
    first = running(annotations=HOLD)
    hold_after_snapshots(cluster)
    first.kill()
    restore_from_backup(cluster)
    worker()
    cluster.wait_for_blocker("THE CLUSTER IS DOWN")
    cluster.command("resume")
    cluster.wait_for_state("Running")
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert initializations(cluster) == 2 and len(cluster.updates()) == 1


async def test_a_running_step_does_not_take_a_later_resource_for_its_own(sandbox, cluster, monkeypatch):
    """With no status, the later one looks like a cluster that has yet to be created, whose masters need no plan."""
    monkeypatch.setenv("KUBECONFIG", sandbox.env["KUBECONFIG"])
    resource = cluster.apply(specs.small())
    update = Update.opening(resource, 1, choice(*edit("ds")).plan)
    async with Kube.connect() as kube:
        context = Context(kube)
        step = StepContext(context, FencedRecord(context, update, resource, None), wait=None)
        assert (await step.assess()).observed.resource["metadata"]["uid"] == resource["metadata"]["uid"]
        delete_resource(cluster)
        cluster.apply(specs.small(coreImage=specs.NEW))
        with pytest.raises(RestartError):
            await step.assess()


async def test_a_late_write_does_not_hand_an_orphan_to_the_garbage_collector(sandbox, cluster, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", sandbox.env["KUBECONFIG"])
    wanted = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kept", "namespace": cluster.namespace}}
    async with Kube.connect() as kube:
        late = Writer(kube, cluster.apply(specs.small()))
        await late.upsert(wanted)
        delete_resource(cluster, "Orphan")
        assert (await late.upsert(wanted)).reason == "Orphaned"
        later = Writer(kube, cluster.apply(specs.small()))
        assert (await late.upsert(wanted)).reason == "Orphaned"
        assert controller_uid(await late.read(wanted)) is None
        assert await later.upsert(wanted) is None
        assert controller_uid(await later.read(wanted)) == later.owner["metadata"]["uid"]


def test_kept_claims_take_only_their_own_image(cluster, running):
    running()
    delete_resource(cluster)
    cluster.apply(specs.small(coreImage=specs.NEW))
    message = cluster.wait_for_blocker("spec.coreImage")
    assert specs.NEW in message and specs.OLD in message and not cluster.objects("statefulsets")
    cluster.edit(coreImage=specs.OLD)
    cluster.wait_for_state("Running")
    assert_is_back(cluster, specs.OLD)


@pytest.mark.parametrize("image", [specs.OLD, pytest.param(specs.NEW, marks=pytest.mark.long)])
def test_an_abandoned_update_goes_back_over_the_kept_claims(cluster, running, image):
    running(annotations=HOLD)
    hold_after_snapshots(cluster)
    delete_resource(cluster)
    cluster.wait_for(lambda: cluster.record()["status"]["phase"] == "Abandoned")
    cluster.apply(specs.small(coreImage=image))
    cluster.wait_for_state("Running" if image == specs.OLD else "UpdateBlocked")
    assert_is_back(cluster, specs.OLD)
    assert cluster.record()["status"]["phase"] == "Cancelled"


@pytest.mark.long
def test_recover_takes_an_abandoned_update_on_past_its_point_of_no_return(cluster, running):
    first = running()
    cluster.configure(failing_jobs=["WaitingForMasterExitReadOnly"])
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("was told to fail")
    first.kill()
    delete_resource(cluster)
    cluster.configure(failing_jobs=[])
    cluster.apply(specs.small())
    assert specs.NEW in cluster.command("recover", "--yes", check=False).stderr
    cluster.edit(coreImage=specs.NEW)
    assert "Succeeded" in cluster.command("recover", "--yes", timeout=120).stdout
    assert_is_back(cluster, specs.NEW)


def test_claims_that_nothing_describes_need_their_image_named(cluster, running):
    running()
    delete_resource(cluster)
    cluster.api.delete("configmaps")
    cluster.apply(specs.small())
    cluster.wait_for_blocker("sauropod.dev/kept-data-image")
    before = cluster.report()["masters"]
    cluster.patch({"metadata": {"annotations": {"sauropod.dev/kept-data-image": specs.OLD}}})
    cluster.wait_for_state("Running")
    assert cluster.report()["masters"][0]["snapshot_id"] == before[0]["snapshot_id"]
    assert cluster.cells() == cluster.first_cells


def test_adopt_takes_a_cluster_that_has_neither_a_status_nor_revisions(cluster, running):
    running()
    delete_resource(cluster, "Orphan")
    cluster.kubectl("delete", "controllerrevisions,configmaps", "-l", "sauropod.dev/component")
    cluster.apply(specs.small())
    cluster.wait_for_blocker("sauropod adopt")
    cluster.command("adopt", "--yes")
    cluster.wait_for_state("Running")
    assert not cluster.restarted_since(cluster.first_pods) and initializations(cluster) == 2


def test_a_new_cluster_starts_once_the_claims_are_deleted(cluster, running):
    running()
    delete_resource(cluster)
    cluster.apply(specs.small(coreImage=specs.NEW))
    cluster.wait_for_blocker("spec.coreImage")
    cluster.api.delete("persistentvolumeclaims")
    cluster.wait_for_state("Initializing")
    cluster.wait_for(lambda: cluster.images("master") == {specs.NEW})


@pytest.mark.long
def test_a_cancelled_change_stays_held_although_its_update_ended_without_a_resource(cluster, running):
    first = running(annotations=HOLD)
    hold_after_snapshots(cluster)
    cluster.ask(cancel=True)
    cluster.wait_for_state("UpdateBlocked")
    spec = cluster.resource["spec"]
    first.freeze()
    delete_resource(cluster, "Orphan")
    for plural in ("controllerrevisions", "configmaps"):
        for each in cluster.api.list(plural, "sauropod.dev/held-by"):
            cluster.api.patch(
                plural, each["metadata"]["name"], {"metadata": {"labels": {"sauropod.dev/held-by": None}}}
            )
    cluster.apply(spec)
    first.thaw()
    cluster.wait_for_blocker("held, because")
    assert len(cluster.updates()) == 1 and cluster.images() == {specs.OLD}
