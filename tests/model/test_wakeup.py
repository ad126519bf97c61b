"""Which events in Kubernetes wake a cluster's workflow."""

from datetime import UTC, datetime

import pytest

from sauropod.model import marks
from sauropod.model.wakeup import ObjectState, Pending, matters, pending_of

SINCE = datetime(2026, 1, 1, tzinfo=UTC)
MASTERS = [Pending("rex-yt-master", "PodsNotReady", SINCE)]


def seen(kind, status=None, component="rex-yt-master", **metadata):
    usual = {"uid": "1", "name": "a", "namespace": "yt", "labels": {marks.POD_SELECTOR: component}}
    usual |= {"resourceVersion": "1"} if kind in ("Pod", "ConfigMap") else {"generation": 1}
    return ObjectState.of(kind, {"metadata": usual | metadata, "spec": {"replicas": 3}, "status": status or {}})


def true(type):
    return {"conditions": [{"type": type, "status": "True"}]}


ALWAYS = {
    "a spec edit": (seen("Ytsaurus"), seen("Ytsaurus", generation=2)),
    "an annotation": (seen("Ytsaurus"), seen("Ytsaurus", annotations={marks.APPROVAL: "manual"})),
    "a new resource": (None, seen("Ytsaurus")),
    "an update turning back": (seen("YtsaurusUpdate"), seen("YtsaurusUpdate", {"rollback": {}})),
    "an update unlocking": (seen("YtsaurusUpdate", finalizers=["a"]), seen("YtsaurusUpdate")),
    "an edited ConfigMap": (seen("ConfigMap"), seen("ConfigMap", resourceVersion="2")),
    "a deletion": (seen("StatefulSet"), None),
    "a deletion that has begun": (seen("StatefulSet"), seen("StatefulSet", deletionTimestamp="now")),
    "a replacement": (seen("StatefulSet"), seen("StatefulSet", uid="2")),
    "health lost": (seen("StatefulSet", {"readyReplicas": 3}), seen("StatefulSet", {"readyReplicas": 2})),
    "health back": (seen("Deployment", {"readyReplicas": 2}), seen("Deployment", {"readyReplicas": 3})),
}
NEVER = {
    "our own status": (seen("Ytsaurus"), seen("Ytsaurus", {"state": "Running"}, resourceVersion="2")),
    "an update's progress": (seen("YtsaurusUpdate"), seen("YtsaurusUpdate", {"step": "remove_pods"})),
    "a pod's address": (seen("Pod"), seen("Pod", {"podIP": "10.0.0.1"}, resourceVersion="2")),
    "another component's pod": (None, seen("Pod", component="rex-yt-scheduler")),
    "nothing": (None, None),
}
CRASHING = {"containerStatuses": [{"name": "ytserver", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}
PROGRESS = {
    "a pod getting ready": (seen("Pod"), seen("Pod", true("Ready"))),
    "a pod crashing": (seen("Pod"), seen("Pod", CRASHING)),
    "a pod gone": (seen("Pod"), None),
    "one more ready": (seen("StatefulSet", {"readyReplicas": 1}), seen("StatefulSet", {"readyReplicas": 2})),
    "a Job ending": tuple(seen("Job", status, "rex-yt-master-init-job") for status in (None, true("Complete"))),
}


@pytest.mark.parametrize("event", ALWAYS)
def test_always_matters(event):
    assert matters(*ALWAYS[event], [])


@pytest.mark.parametrize("event", NEVER)
def test_never_matters(event):
    assert not matters(*NEVER[event], MASTERS)


@pytest.mark.parametrize("event", PROGRESS)
def test_progress_matters_only_while_it_is_waited_for(event):
    assert matters(*PROGRESS[event], MASTERS)
    assert not matters(*PROGRESS[event], [])
    assert not matters(*PROGRESS[event], [Pending("rex-yt-master", "Blocked", SINCE)])


def test_what_is_pending_is_read_from_the_status():
    statuses = {"Ready": "False", "MasterReady": "True", "DataNode-ssd-2Ready": "False", "Scheduler": "False"}
    rest = {"reason": "JobFailed", "message": "failed (retry 2)", "lastTransitionTime": "2026-01-01T00:00:00Z"}
    conditions = [{"type": type, "status": status, **rest} for type, status in statuses.items()]
    resource = {"metadata": {"name": "rex"}, "status": {"conditions": conditions}}
    assert pending_of(resource) == [Pending("rex-yt-data-node-ssd-2", "JobFailed", SINCE, 2)]
    assert pending_of({"metadata": {"name": "rex"}}) == []
