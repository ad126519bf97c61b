"""The recovery copy of the conditions that record one-time work, such as a Job that has run. Backups omit a status."""

from sauropod.activities import copies
from sauropod.activities.adoption import OUR_CONDITIONS
from sauropod.activities.kube import Kube
from sauropod.model import marks, status
from sauropod.model.conditions import Condition
from sauropod.model.manifests import annotation, dig, name_of
from sauropod.model.rendered import Manifest
from sauropod.model.wire import digest

_REPORTS = (*OUR_CONDITIONS, status.READY_TO_WORK, status.MAINTENANCE, status.OPERATOR_VERSION)
"""These are worked out afresh by each pass, as is every component's readiness."""


def name_for(resource: Manifest) -> str:
    return f"{name_of(resource)}-status"


def is_current(copy: Manifest | None, resource: Manifest) -> bool:
    return annotation(copy, marks.CONTENT) == digest(_done(resource))


async def write(kube: Kube, resource: Manifest) -> None:
    done = _done(resource)
    notes = {marks.CONTENT: digest(done), marks.CLUSTER_UID: resource["metadata"]["uid"]}
    await copies.write(kube, copies.manifest(resource, name_for(resource), done, notes))


async def read(kube: Kube, resource: Manifest) -> list[Condition]:
    return [*map(Condition.model_validate, await copies.read(kube, resource, name_for(resource)) or ())]


def _done(resource: Manifest) -> list[Manifest]:
    true = (each for each in dig(resource, "status", "conditions", default=[]) if each["status"] == "True")
    done = (each for each in true if each["type"] not in _REPORTS and not each["type"].endswith("Ready"))
    return [{key: value for key, value in each.items() if key != "observedGeneration"} for each in done]
