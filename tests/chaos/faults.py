"""The faults. Each gets the rig and its runs, whose workers are held in the middle of a write of the chosen step."""

import contextlib
import time

from tests.harness import losses, wait_until

HEARTBEAT_TIMEOUT = 8


def kill(rig, runs):
    rig.worker.kill()
    rig.release(runs)
    rig.start_worker()


def freeze(rig, runs):
    """The old worker thaws only when its replacement is done, so whatever it still sends is stale."""
    old = rig.worker
    old.freeze()
    rig.release(runs)
    rig.start_worker()
    for run in runs:
        run.wait_for_end()
    old.thaw()
    time.sleep(3)
    old.kill()


def freeze_briefly(rig, runs):
    """The old worker thaws as soon as its replacement has taken each step over, and the two race."""
    old = rig.worker
    old.freeze()
    fences = [run.status.get("fence") for run in runs]
    rig.release(runs)
    rig.start_worker()
    for run, fence in zip(runs, fences, strict=True):
        wait_until(lambda: run.status.get("fence") != fence or run.status.get("outcome"))  # noqa: B023
    old.thaw()
    for run in runs:
        run.wait_for_end()
    old.stop()


def temporal_down(rig, runs):
    rig.sandbox.stop_temporal()
    try:
        rig.release(runs)
        time.sleep(HEARTBEAT_TIMEOUT + 2)
    finally:
        rig.sandbox.start_temporal()


def temporal_wiped(rig, runs):
    rig.sandbox.wipe_temporal()


def terminate(run):
    with contextlib.suppress(AssertionError):  # during the last write, it may just have completed
        run.cluster.temporal("workflow", "terminate", "-w", run.cluster.update_workflow_id)


def spoil_watches(run):
    """Events come two seconds late; those of the next second never come, and then the watches expire."""
    now = time.monotonic()
    run.tap.lag_until, run.tap.gap = now + 2, (now + 2.5, now + 3.5)


def garble(run):
    """The operator has no handler for a reply from Kubernetes that is not JSON."""
    run.tap.garbles = 2


def cancel(run):
    run.cluster.ask(cancel=True)
    if not (run.status.get("outcome") or run.status["journal"].get("pointOfNoReturn")):
        run.may_end_on, run.may_be_cancelled = {run.old}, True


def pause(run):
    run.cluster.ask(paused=True)
    run.tap.held = False
    run.cluster.wait_for(lambda: run.status["phase"] == "Paused" or run.status.get("outcome"))
    run.cluster.wait_for(lambda: any(each["control"] == "pause" for each in run.status["requests"]))
    steps = run.status["steps"]
    run.cluster.stays(lambda: run.status["steps"] == steps, 1)
    run.cluster.ask(paused=False)
    run.cluster.wait_for(lambda: run.status["requests"][-1]["control"] == "resume")


def _allow_dropping_the_cell(run):
    """An addition that is still at its gates follows the spec, which no longer permits it."""
    run.may_be_cancelled |= run.flow.adds_cell and not run.status.get("journal", {}).get("frozenAt")


def edit(run):
    fix = run.flow.image(run.version, fix=1)
    run.cluster.apply(run.flow.spec_during(fix))
    run.may_end_on = {fix}
    _allow_dropping_the_cell(run)


def revert(run):
    run.cluster.apply(run.flow.spec_before(run.old))
    run.may_end_on |= {run.old}
    _allow_dropping_the_cell(run)


def empty_plan(run):
    run.cluster.edit(updatePlan=[])
    run.may_end_on |= {run.old}
    _allow_dropping_the_cell(run)


def delete_all(*plurals, labels="ytsaurus.tech/cluster-name"):
    def delete(run):
        for plural in plurals:
            for each in run.cluster.api.list(plural, labels):
                run.cluster.api.delete(plural, each["metadata"]["name"])

    return delete


def delete_workloads(run):
    delete_all("statefulsets", "deployments")(run)
    run.stopped_servers = True


def delete_jobs(run):
    """A Job that has done its work is not made again."""
    delete_all("jobs")(run)
    run.unjudged = {"jobs"}


def delete_record(run):
    losses.delete_record_by_force(run.cluster)
    run.may_be_cancelled = True
    run.may_end_on |= {run.old}


def orphan_and_apply(run):
    losses.delete_resource(run.cluster, "Orphan")
    run.cluster.apply(run.flow.spec_during(run.new))
    run.may_be_cancelled = True
    run.may_end_on |= {run.old}


OF_THE_WORKER = {
    "worker killed": kill,
    "worker frozen": freeze,
    "worker frozen briefly": freeze_briefly,
    "Temporal down": temporal_down,
    "Temporal wiped": temporal_wiped,
}
OF_A_CLUSTER = {
    "workflow terminated": terminate,
    "watches lag and expire": spoil_watches,
    "unexpected exception": garble,
    "cancel": cancel,
    "pause": pause,
    "spec edited": edit,
    "spec reverted": revert,
    "updatePlan emptied": empty_plan,
}
LOSSES = {
    "workloads deleted": delete_workloads,
    "Services deleted": delete_all("services"),
    "ConfigMaps deleted": delete_all("configmaps"),
    "Secrets deleted": delete_all("secrets"),
    "Jobs deleted": delete_jobs,
    "revisions deleted": delete_all("controllerrevisions", labels=losses.REVISIONS),
    "recovery copies deleted": delete_all("configmaps", labels="sauropod.dev/copy-of"),
    "record deleted by force": delete_record,
    "resource orphaned and applied": orphan_and_apply,
}
OF_EACH_WRITE = {"writes fail": "fail", "replies lost": "lose"}
FAULTS = (*OF_EACH_WRITE, *OF_A_CLUSTER, *LOSSES, *OF_THE_WORKER)
