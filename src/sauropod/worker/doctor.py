"""The checks of `sauropod doctor`. Each gives one line."""

from collections.abc import AsyncIterator

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.service import RPCError

from sauropod.activities.context import Context, concurrently
from sauropod.activities.kube import Kube, KubeError
from sauropod.activities.permissions import PERMISSIONS
from sauropod.activities.preview import assess_as
from sauropod.activities.reconcile.ownership import is_ours
from sauropod.activities.reconcile.work import FRONT_PROXIES
from sauropod.model.errors import UserError
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Manifest
from sauropod.model.wakeup import CONTROL_KINDS
from sauropod.model.wire import Wire
from sauropod.render.warnings import warnings_for
from sauropod.worker.engine import Engine, TemporalError
from sauropod.worker.settings import Settings


class Finding(Wire):
    check: str
    ok: bool
    message: str


async def examine(settings: Settings) -> list[Finding]:
    async with Kube.connect("sauropod-cli") as kube:
        findings = [each async for each in _kubernetes(Context(kube, settings.options()), settings)]
    return [*findings, await _temporal(settings)]


async def _kubernetes(context: Context, settings: Settings) -> AsyncIterator[Finding]:
    kube, resources = context.kube, []
    try:
        denied = [each for scope in settings.scopes for each in await _denied(kube, scope)]
    except KubeError as error:
        yield Finding(check="Kubernetes", ok=False, message=str(error))
        return
    more = f", and {len(denied) - 5} more" if denied[5:] else ""
    message = f"these credentials may not {', '.join(denied[:5])}{more}" if denied else "all that a worker needs"
    yield Finding(check="permissions", ok=not denied, message=message)
    for kind in CONTROL_KINDS:
        try:
            found = [each for scope in settings.scopes for each in await kube.list(kind, scope)]
            resources += [each for each in found if kind == "Ytsaurus" and is_ours(each)]
            yield Finding(check=f"CRD {kind}", ok=True, message="installed")
        except KubeError as error:
            if error.status != 403:  # the line on permissions has said that
                yield Finding(check=f"CRD {kind}", ok=False, message=str(error))
    for finding in await concurrently(_cluster(context, each) for each in resources):
        yield finding


async def _denied(kube: Kube, namespace: str | None) -> list[str]:
    async def refusal(group: str, path: str, verb: str) -> str | None:
        resource, _, subresource = path.partition("/")
        asked = {"group": group, "resource": resource, "subresource": subresource, "verb": verb}
        review = {
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SelfSubjectAccessReview",
            "metadata": {},
            "spec": {"resourceAttributes": asked | {"namespace": namespace or ""}},
        }
        allowed = (await kube.create(review))["status"]["allowed"]
        return None if allowed else f"{verb} {path} in {namespace or 'all namespaces'}"

    asked = [
        (group, path, verb) for group, paths in PERMISSIONS.items() for path in paths for verb in paths[path].split()
    ]
    return [each for each in await concurrently(refusal(*each) for each in asked) if each]


async def _cluster(context: Context, resource: Manifest) -> Finding:
    check = f"cluster {resource['metadata']['namespace']}/{resource['metadata']['name']}"
    try:
        assessment = await assess_as(context, resource)
        notes = [f"warning: {each}" for each in warnings_for(assessment.desired.inputs)]
        if not assessment.desired.components[FRONT_PROXIES].replicas:
            return Finding(check=check, ok=True, message="; ".join(["its proxies are shut down", *notes]))
        yt = await context.connect(assessment.running_inputs(FRONT_PROXIES))
        await yt.exists("//sys", sync=False)
    except (UserError, SpecError) as error:
        return Finding(check=check, ok=False, message="; ".join(str(error).splitlines()))
    return Finding(check=check, ok=True, message="; ".join([f"its proxy answers at {yt.url}", *notes]))


async def _temporal(settings: Settings) -> Finding:
    try:
        client = (await Engine.connect(settings.task_queue)).client
        request = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=settings.task_queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        pollers = len((await client.workflow_service.describe_task_queue(request)).pollers)
    except (TemporalError, RPCError) as error:
        return Finding(check="Temporal", ok=False, message=str(error))
    seen = f"{pollers} workers have" if pollers else "warning: no worker has"
    return Finding(
        check="Temporal", ok=True, message=f"reachable; {seen} polled task queue {settings.task_queue} lately"
    )
