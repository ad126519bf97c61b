"""What the query tracker and the queue agent need in Cypress, beside the tables that their Jobs create."""

from typing import Any

from sauropod.clients.yt import Yt
from sauropod.cluster.cypress.access import allow, create_user
from sauropod.cluster.cypress.patches import apply_patch_set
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
    names = names_of(inputs, "QueryTracker")
    user, root = names.kind.user, "//sys/query_tracker"
    await create_user(yt, user, token, superuser=True)
    engines = {f"{engine}_engine": {"default_cluster": inputs.name} for engine in ("ql", "chyt", "spyt")}
    await _create_config(yt, root, {"query_tracker": engines})

    addresses = names.addresses(inputs.spec.query_trackers.instance_count)
    stage = {"root": root, "user": user, "channel": {"addresses": addresses}}
    await _publish(yt, inputs, "query_tracker", {"stages": {"production": stage}})

    namespace = {"name": _QUERIES, "acl": _QUERIES_ACL}
    await yt.create("access_control_object_namespace", attributes=namespace, ignore_existing=True)
    for name, permissions in _SHARING.items():
        acl = {"principal_acl": [allow("everyone", *permissions)]} if permissions else {}
        attributes = {"name": name, "namespace": _QUERIES, **acl}
        await yt.create("access_control_object", attributes=attributes, ignore_existing=True)


async def set_up_queue_agent(yt: Yt, inputs: Inputs, token: str | None) -> None:
    assert inputs.spec.queue_agents is not None
    names = names_of(inputs, "QueueAgent")
    await create_user(yt, names.kind.user, token, superuser=True)
    config = {
        "queue_agent": {"controller": {"enable_automatic_trimming": True}},
        "cypress_synchronizer": {"policy": "watching", "clusters": [inputs.name]},
    }
    await _create_config(yt, "//sys/queue_agents", config)
    addresses = names.addresses(inputs.spec.queue_agents.instance_count)
    entry = {
        "stages": {"production": {"addresses": addresses}},
        "queue_consumer_registration_manager": {"resolve_symlinks": True, "resolve_replicas": True},
    }
    await _publish(yt, inputs, "queue_agent", entry)


async def _create_config(yt: Yt, root: str, config: dict[str, Any]) -> None:
    """Creates a service's dynamic config unless it exists, since from then on it belongs to the administrator."""
    await yt.create("document", f"{root}/config", {"value": config}, recursive=True, ignore_existing=True)


async def _publish(yt: Yt, inputs: Inputs, service: str, entry: dict[str, Any]) -> None:
    """Writes a service's entry of the cluster connection, and keeps whatever else an administrator has put in it.

    It takes one write, because masters refuse a connection that holds an incomplete entry.
    """
    whole = _merged(await yt.get(f"{CONNECTION}/{service}", default=None), entry)
    await apply_patch_set(yt, {CONNECTION: [replace(f"/{service}", whole)]} | publish_connection(inputs))


def _merged(stored: Any, wanted: Any) -> Any:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        return stored | {key: _merged(stored.get(key), value) for key, value in wanted.items()}
    return wanted
