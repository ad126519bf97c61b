"""Which resources are Sauropod's to manage."""

from sauropod.clients.kube import API, Kube, KubeError
from sauropod.model import marks
from sauropod.model.manifests import annotation, is_deleting, label, name_of
from sauropod.model.rendered import Manifest
from sauropod.model.status import is_initializing
from sauropod.store.revisions import Revisions

YTSAURUS_CRD = f"{API[marks.YTSAURUS][1]}.{API[marks.YTSAURUS][0].partition('/')[0]}"


def is_ours(resource: Manifest) -> bool:
    return label(resource, marks.OWNER) == marks.OURS


def is_managed(resource: Manifest) -> bool:
    return (resource.get("spec") or {}).get("isManaged") is not False


async def may_claim(kube: Kube, resource: Manifest) -> bool:
    """An unlabelled resource is ours only under our own CRD, and only if nobody else has given it workloads."""
    if label(resource, marks.OWNER) or is_deleting(resource) or not await crd_is_ours(kube):
        return False
    namespace, selector = resource["metadata"]["namespace"], f"{marks.CLUSTER}={name_of(resource)}"
    if not await kube.list("StatefulSet", namespace, selector, metadata_only=True):
        return True
    # Restored, or applied again, over our own objects. One whose label was taken off on purpose has a status.
    return is_initializing(resource) and bool((await Revisions(kube, resource).index()).known)


async def crd_is_ours(kube: Kube) -> bool:
    try:
        crd = await kube.get("CustomResourceDefinition", None, YTSAURUS_CRD, metadata_only=True)
    except KubeError as error:
        if error.status != 403:  # a worker that is confined to namespaces may not know
            raise
        return False
    return annotation(crd, marks.OUR_CRD) is not None


async def set_owner(kube: Kube, resource: Manifest, owner: str | None) -> Manifest:
    return await kube.patch(resource, {"metadata": {"labels": {marks.OWNER: owner}}})
