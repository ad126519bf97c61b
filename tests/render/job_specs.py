"""A resource that has every Job, patch and set-up, for the tests of those."""

from sauropod.model.components import groups
from sauropod.model.rendered import Inputs
from sauropod.model.spec import YtsaurusSpec
from sauropod.render.jobs import tasks_for

AWKWARD = 'it\'s "$(touch PWNED)" `touch PWNED` \\ a/b@c; диск 磁盘'


def server(*location_types, **fields):
    return {
        "instanceCount": 1,
        "locations": [{"locationType": each, "path": f"/yt/{each}"} for each in location_types],
        "volumes": [{"name": "disk", "emptyDir": {}}],
        "volumeMounts": [{"name": "disk", "mountPath": "/yt"}],
        **fields,
    }


def masters(tag=1, **fields):
    return server("MasterChangelogs", "MasterSnapshots", "Logs", cellTag=tag) | fields


def data_nodes(medium="default", **fields):
    return [server(locations=[{"locationType": "ChunkStore", "path": "/yt/chunks", "medium": medium}], **fields)]


def delivered(*names):
    return [{"name": name, "category": "Access", "format": "json", "enableDelivery": True} for name in names]


SPEC = {
    "coreImage": "ytsaurus:stable-25.2.2",
    "adminCredentials": {"name": "admin"},
    "discovery": server(),
    "primaryMasters": masters(hydraPersistenceUploader={"image": "sidecars:1"}),
    "httpProxies": [server()],
    "dataNodes": data_nodes(),
    "tabletNodes": [server()],
    "schedulers": server(),
    "queryTrackers": server(),
    "queueAgents": server(),
    "yqlAgents": server(dqEngine={}),
    "ui": {"image": "ui:1"},
    "strawberry": {"image": "strawberry:1", "logToStderr": True},
}


def inputs(overrides=None, **fields):
    spec = {key: value for key, value in (SPEC | fields).items() if value is not None}
    return Inputs(name="rex", namespace="yt", spec=YtsaurusSpec.model_validate(spec), overrides=overrides or {})


def tasks(given):
    """Every task, by component key and task name."""
    return {
        (group.key, str(name)): task for group in groups(given.spec) for name, task in tasks_for(given, group).items()
    }


def pod(task):
    return task.job["spec"]["template"]["spec"]


def container(task):
    return pod(task)["containers"][0]
