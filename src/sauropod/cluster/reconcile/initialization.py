"""The stages that run once: Secrets, init Jobs and set-up in Cypress. A condition records each as done."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from sauropod.clients.concurrency import concurrently
from sauropod.clients.yt import Yt
from sauropod.cluster import job_pods
from sauropod.cluster.cypress.patches import apply_patches
from sauropod.cluster.cypress.setup import prepare_log_delivery, setup_for
from sauropod.cluster.jobs import JobRun, Move
from sauropod.cluster.objects import is_intact
from sauropod.cluster.reconcile.work import DONE, AssessedCluster, Work, todo
from sauropod.model import marks
from sauropod.model.blocker import Blocker, is_ready, job_blocker
from sauropod.model.components import KINDS, groups, log_delivery
from sauropod.model.manifests import annotation, identity, images_of, name_of
from sauropod.model.plan import FRONT_PROXIES, MASTER, MIGRATIONS, TABLET_NODE
from sauropod.model.rendered import Component, Manifest, TaskName
from sauropod.model.wire import digest, utcnow
from sauropod.render.jobs.manifests import REASON_ANNOTATION
from sauropod.render.objects.canonical import canonical
from sauropod.render.patches import PATCH_FILE, patch_config_map

MASTER_TASKS = (TaskName.INIT_CELLS, TaskName.INIT_CLUSTER)
_REGISTER_TOKENS = (TaskName.USER, TaskName.YQL_ENVIRONMENT)
_FINGERPRINT = "fingerprint "


def secrets(assessed: AssessedCluster, component: Component) -> Work:
    def is_mine(secret: Manifest) -> bool:
        """Whether this component is the first to list it. Every master cell lists the uploader's Secret."""
        sharing = (c for c in assessed.desired.components.values() if identity(secret) in map(identity, c.secrets))
        return next(sharing).key == component.key

    if not (missing := [each for each in component.secrets if not assessed.observed.live(each) and is_mine(each)]):
        return DONE

    async def create() -> None:
        # A new token must be registered, so what registered the old one is marked as not done.
        records = [component.tasks[name].condition for name in _REGISTER_TOKENS if name in component.tasks]
        if setup := setup_for(assessed.desired.inputs, component.type, component.group):
            records.append(setup.condition)
        await assessed.edit_conditions(lambda conditions: conditions.delete(*records))
        await concurrently(map(assessed.writer.create_secret, missing))

    return todo("Creating", f"{identity(missing[0])} is being created", create)


def task(name: TaskName, assessed: AssessedCluster, component: Component) -> Work:
    is_deferred = assessed.defers_tokens if name is TaskName.USER else assessed.shutdown
    if name not in component.tasks or is_deferred or _is_done(assessed, component, name):
        return DONE
    wanted, pods = component.tasks[name], assessed.observed.pods
    job = assessed.observed.live(wanted.job)
    tokens = [live for secret in component.secrets if (live := assessed.observed.live(secret))]

    def is_this_run(job: Manifest) -> bool:
        born = job["metadata"]["creationTimestamp"]
        if name in _REGISTER_TOKENS and any(born < token["metadata"]["creationTimestamp"] for token in tokens):
            return False
        failure = job_blocker(component.key, job, pods)
        corrected = failure is not None and failure.failing and images_of(job) != images_of(wanted.job)
        return annotation(job, REASON_ANNOTATION) == wanted.reason and not corrected

    run = JobRun(component.key, wanted, is_this_run)
    move, blocker = run.next_move(job, pods, utcnow())
    if name in _REGISTER_TOKENS and job and len(tokens) < len(component.secrets):
        return Work(Blocker(reason="Creating", message=f"{component.key} is getting a new token"))
    if move is Move.WAIT:
        return Work(blocker, busy=name in MIGRATIONS and not (blocker and blocker.failing))
    if move is Move.DONE:

        async def record() -> None:
            await job_pods.release(assessed.writer, wanted.job)
            await assessed.edit_conditions(lambda conditions: conditions.set(wanted.condition, True, wanted.reason))

        return todo("JobRunning", f"Job {name_of(wanted.job)} is running", record)

    async def start() -> Blocker | None:
        masters = await _master_pods(assessed) if name is TaskName.INIT_CELLS else []
        seen = {marks.MASTER_PODS: ",".join(pod["metadata"]["uid"] for pod in masters)} if masters else {}
        await replace(run, annotations=seen).start(assessed.writer, job, pods)
        return blocker

    return Work(blocker, start, busy=name in MIGRATIONS)


def restart_masters(assessed: AssessedCluster, component: Component) -> Work:
    """Restarts a new cluster's masters, whose cell roles take effect only from the first Job's snapshot."""
    if (
        TaskName.INIT_CELLS not in component.tasks
        or assessed.shutdown
        or _is_done(assessed, component, TaskName.INIT_CLUSTER)
    ):
        return DONE
    job = assessed.observed.live(component.tasks[TaskName.INIT_CELLS].job)
    if not (uids := annotation(job, marks.MASTER_PODS)):
        return DONE
    waiting = Blocker(reason="PodsNotReady", message="the masters are restarting with their cell roles")

    async def restart() -> Blocker | None:
        pods = await _master_pods(assessed)
        old = [pod for pod in pods if pod["metadata"]["uid"] in uids]
        await concurrently(assessed.kube.delete(pod) for pod in old if "deletionTimestamp" not in pod["metadata"])
        needed = sum(each.min_ready for each in assessed.desired.components.values() if each.type == MASTER)
        return waiting if old or sum(map(is_ready, pods)) < needed else None

    return Work(waiting, restart)


def setup(assessed: AssessedCluster, component: Component) -> Work:
    inputs = assessed.desired.inputs
    if assessed.shutdown or not (found := setup_for(inputs, component.type, component.group)):
        return DONE

    async def run(yt: Yt) -> None:
        secret = next(map(name_of, component.secrets), None)
        await found.run(yt, inputs, secret and await assessed.context.secret_value(inputs.namespace, secret))

    # Bundles are set up once, lest removed cells come back. The others publish addresses, and so follow scaling.
    depends_on = None if component.type == TABLET_NODE else component.replicas
    return _in_cypress(
        assessed, found.condition, found.reason, depends_on, f"{component.key} is being set up in Cypress", run
    )


def delivery(assessed: AssessedCluster, component: Component) -> Work:
    inputs = assessed.desired.inputs
    if assessed.shutdown:
        return DONE
    logs = [(group.type, str(log_delivery(inputs.spec, group))) for group in groups(inputs.spec)]
    run = partial(prepare_log_delivery, inputs=inputs)
    return _in_cypress(assessed, "TimbertruckPrepared", "Prepared", logs, "log delivery is being prepared", run)


def patch_config(assessed: AssessedCluster, component: Component) -> Work:
    wanted = _patch_config_map(assessed)
    live = assessed.observed.live(wanted)
    if live and is_intact(wanted, live) and live.get("data") == wanted["data"]:
        return DONE
    earlier = [wanted | {"data": live.get("data", {})}] if live else []  # every file in it is ours
    return todo(
        "Reconfiguring", f"{identity(wanted)} is being written", partial(assessed.writer.upsert, wanted, earlier)
    )


def patch(assessed: AssessedCluster, component: Component) -> Work:
    if not assessed.desired.components[FRONT_PROXIES].replicas or assessed.desired.inputs.spec.runs_no_servers:
        return DONE
    wanted = _patch_config_map(assessed)
    run = partial(apply_patches, config_map=wanted)
    depends_on = wanted["data"][PATCH_FILE]
    return _in_cypress(assessed, "CypressPatchApplied", "Applied", depends_on, "Cypress patches are being applied", run)


def _patch_config_map(assessed: AssessedCluster) -> Manifest:
    running = {key: assessed.assessment.running_inputs(key) for key in assessed.assessment.drifts}
    return canonical(patch_config_map(assessed.desired.inputs, running))


def _in_cypress(
    assessed: AssessedCluster,
    condition: str,
    reason: str,
    depends_on: object,
    message: str,
    run: Callable[[Yt], Awaitable[None]],
) -> Work:
    """Work in Cypress that runs again whenever `depends_on` changes. If upstream has done it, it is only recorded."""
    note, found = _FINGERPRINT + digest(depends_on), assessed.conditions.get(condition)
    done = found if found and found.status == "True" else None
    if done and done.message == note:
        return DONE

    async def perform() -> None:
        if not done or done.message.startswith(_FINGERPRINT):
            await run(await assessed.yt())
        await assessed.edit_conditions(lambda conditions: conditions.set(condition, True, reason, note))

    return todo("SettingUp", message, perform)


def _is_done(assessed: AssessedCluster, component: Component, name: TaskName) -> bool:
    if assessed.conditions.is_true(component.tasks[name].condition):
        return True
    if name not in MASTER_TASKS:
        return False
    # These must never meet a cluster in use, even if the status is lost. A later run of their Job proves them done.
    so_far = [component.tasks[each].reason for each in MASTER_TASKS[: MASTER_TASKS.index(name) + 1]]
    reason = annotation(assessed.observed.live(component.tasks[name].job), REASON_ANNOTATION)
    return reason not in (None, *so_far) or assessed.conditions.is_true(
        component.tasks[TaskName.INIT_CLUSTER].condition
    )


async def _master_pods(assessed: AssessedCluster) -> list[Manifest]:
    inputs = assessed.desired.inputs
    return await assessed.kube.list(
        "Pod", inputs.namespace, f"{marks.CLUSTER}={inputs.name},{marks.KIND}={KINDS[MASTER].label}"
    )
