"""What the query tracker and the queue agent need in Cypress, beside the tables that their Jobs create."""

from typing import Any

from sauropod.activities.cypress.access import allow, create_user
from sauropod.activities.cypress.patches import apply_patch_set
from sauropod.activities.yt import Yt
from sauropod.model.rendered import Inputs
from sauropod.render.names import names_of
from sauropod.render.patches import CONNECTION, publish_connection, replace

_QUERIES = "queries"
_QUERIES_ACL = [
    allow("owner", "read", "write", "administer", "remove", inheritance_mode="immediate_descendants_only"),
    allow("users", "modify_children", inheritance_mode="object_only"),
]
_SHARING = {"nobody": (), "everyone": ("read", "use"), "everyone-use": ("use",), "everyone-share": ("read", "use")}
"""The access control objects that a query's author chooses from, with what each allows everyone."""


async def set_up_query_tracker(yt: Yt, inputs: Inputs, token: str | None) -> None:
    assert inputs.spec.query_trackers is not None
    user, root = "query_tracker", "//sys/query_tracker"
    await create_user(yt, user, token, superuser=True)
    engines = {f"{engine}_engine": {"default_cluster": inputs.name} for engine in ("ql", "chyt", "spyt")}
    await _create_config(yt, root, {"query_tracker": engines})

    stage = "/query_tracker/stages/production"
    addresses = names_of(inputs, "QueryTracker").addresses(inputs.spec.query_trackers.instance_count)
    await _announce(yt, inputs, {f"{stage}/root": root, f"{stage}/user": user, f"{stage}/channel/addresses": addresses})

    namespace = {"name": _QUERIES, "acl": _QUERIES_ACL}
    await yt.create("access_control_object_namespace", attributes=namespace, ignore_existing=True)
    for name, permissions in _SHARING.items():
        acl = {"principal_acl": [allow("everyone", *permissions)]} if permissions else {}
        attributes = {"name": name, "namespace": _QUERIES, **acl}
        await yt.create("access_control_object", attributes=attributes, ignore_existing=True)


async def set_up_queue_agent(yt: Yt, inputs: Inputs, token: str | None) -> None:
    assert inputs.spec.queue_agents is not None
    await create_user(yt, "queue_agent", token, superuser=True)
    config = {
        "queue_agent": {"controller": {"enable_automatic_trimming": True}},
        "cypress_synchronizer": {"policy": "watching", "clusters": [inputs.name]},
    }
    await _create_config(yt, "//sys/queue_agents", config)
    addresses = names_of(inputs, "QueueAgent").addresses(inputs.spec.queue_agents.instance_count)
    entries = {
        "/queue_agent/stages/production/addresses": addresses,
        "/queue_agent/queue_consumer_registration_manager/resolve_symlinks": True,
        "/queue_agent/queue_consumer_registration_manager/resolve_replicas": True,
    }
    await _announce(yt, inputs, entries)


async def _create_config(yt: Yt, root: str, config: dict[str, Any]) -> None:
    """Only the first time: afterwards the dynamic config belongs to the administrator."""
    await yt.create("document", f"{root}/config", {"value": config}, recursive=True, ignore_existing=True)


async def _announce(yt: Yt, inputs: Inputs, entries: dict[str, Any]) -> None:
    """Sets single entries of the cluster connection, which keeps whatever else was put beside them."""
    patch = {CONNECTION: [replace(path, value) for path, value in entries.items()]}
    await apply_patch_set(yt, patch | publish_connection(inputs))
