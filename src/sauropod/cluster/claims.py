"""Grows a component's volume claims, and sees that their volumes have followed."""

from sauropod.clients.concurrency import concurrently
from sauropod.clients.kube import Kube
from sauropod.model.blocker import Blocker, has_condition, worst
from sauropod.model.drift import claim_sizes
from sauropod.model.manifests import dig, name_of, selector_of
from sauropod.model.quantity import parse_quantity
from sauropod.model.rendered import Manifest
from sauropod.model.revision import Revision
from sauropod.model.wire import shorten

_ERRORS = ("ControllerResizeError", "NodeResizeError")


async def expand(kube: Kube, revision: Revision) -> None:
    await concurrently(
        kube.patch(claim, {"spec": {"resources": {"requests": {"storage": size}}}})
        for claim, size in await _claims(kube, revision)
        if parse_quantity(claim["spec"]["resources"]["requests"]["storage"]) < parse_quantity(size)
    )


async def still_small(kube: Kube, revision: Revision) -> Blocker | None:
    """Names a volume that is smaller than the revision says.

    One whose file system is yet to follow counts as grown: the kubelet sees to that, at the latest when it mounts it.
    """
    return worst(
        _blocker(revision.component, claim, size)
        for claim, size in await _claims(kube, revision)
        if parse_quantity(dig(claim, "status", "capacity", "storage", default=size)) < parse_quantity(size)
        and not has_condition(claim, "FileSystemResizePending")
    )


async def _claims(kube: Kube, revision: Revision) -> list[tuple[Manifest, str]]:
    """Each claim of the component, with the size that the revision asks for."""
    if (workload := revision.workload) is None or not (sizes := claim_sizes(revision.objects)):
        return []
    found = await kube.list("PersistentVolumeClaim", workload["metadata"]["namespace"], selector_of(workload))
    templates = (name_of(claim).rpartition("-")[0].removesuffix(f"-{name_of(workload)}") for claim in found)
    return [(claim, sizes[name]) for claim, name in zip(found, templates, strict=True) if name in sizes]


def _blocker(component: str, claim: Manifest, size: str) -> Blocker:
    conditions = dig(claim, "status", "conditions", default=[])
    errors = [each.get("message", "") for each in conditions if each["type"] in _ERRORS and each["status"] == "True"]
    fact = f"the volume of claim {name_of(claim)} has {claim['status']['capacity']['storage']}"
    return Blocker(
        reason="ClaimNotGrown",
        message=shorten(
            f"{fact}, and cannot grow to {size}: {errors[0]}" if errors else f"{fact}, not yet {size}", 600
        ),
        component=component,
        failing=bool(errors),
        next_command=f"kubectl describe pvc -n {claim['metadata']['namespace']} {name_of(claim)}",
    )
