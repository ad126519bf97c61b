"""Tells a cluster's status that Temporal is away, and takes that back."""

from sauropod.clients.context import Context
from sauropod.cluster.reconcile.ownership import is_ours
from sauropod.model.manifests import dig
from sauropod.model.progress import ClusterRef
from sauropod.model.rendered import Manifest
from sauropod.model.status import TEMPORAL
from sauropod.store.records import edit_status, read_cluster


def is_shown(resource: Manifest) -> bool:
    return any(each["type"] == TEMPORAL for each in dig(resource, "status", "conditions", default=[]))


async def announce(context: Context, cluster: ClusterRef, reason: str) -> None:
    """Said once for each outage, so that two workers which disagree do not overwrite each other for ever."""
    if str(cluster) in context.told_of_outage:
        return
    message = f"{reason}. Nothing is updated or repaired meanwhile"
    if resource := await read_cluster(context.kube, cluster):
        await edit_status(context.kube, resource, lambda s: s.conditions.set(TEMPORAL, False, "Unreachable", message))
    context.told_of_outage.add(str(cluster))


async def withdraw(context: Context, cluster: ClusterRef) -> None:
    context.told_of_outage.discard(str(cluster))
    resource = await read_cluster(context.kube, cluster)
    if resource and is_ours(resource) and is_shown(resource):
        await edit_status(context.kube, resource, lambda status: status.conditions.delete(TEMPORAL))
