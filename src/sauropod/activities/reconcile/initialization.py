"""The stages that run once: Secrets, init Jobs and set-up in Cypress. A condition records each as done."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from sauropod.activities import job_pods
from sauropod.activities.context import concurrently
from sauropod.activities.cypress.patches import apply_patches
from sauropod.activities.cypress.setup import prepare_log_delivery, setup_for
from sauropod.activities.jobs import JobRun, Move
from sauropod.activities.objects import is_intact
from sauropod.activities.reconcile.work import DONE, Site, Work, todo
from sauropod.activities.yt import Yt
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


def secrets(site: Site, component: Component) -> Work:
    def is_mine(secret: Manifest) -> bool:
        """Every master cell lists the uploader's Secret."""
        sharing = (c for c in site.desired.components.values() if identity(secret) in map(identity, c.secrets))
        return next(sharing).key == component.key

    if not (missing := [each for each in component.secrets if not site.observed.live(each) and is_mine(each)]):
        return DONE

    async def create() -> None:
        # A new token must be registered, so what registered the old one is marked as not done.
        records = [component.tasks[name].condition for name in _REGISTER_TOKENS if name in component.tasks]
        if setup := setup_for(site.desired.inputs, component.type, component.group):
            records.append(setup.condition)
        await site.edit_conditions(lambda conditions: conditions.delete(*records))
        await concurrently(map(site.writer.create_secret, missing))

    return todo("Creating", f"{identity(missing[0])} is being created", create)


def task(name: TaskName, site: Site, component: Component) -> Work:
    is_deferred = site.defers_tokens if name is TaskName.USER else site.shutdown
    if name not in component.tasks or is_deferred or _is_done(site, component, name):
        return DONE
    wanted, pods = component.tasks[name], site.observed.pods
    job = site.observed.live(wanted.job)
    tokens = [live for secret in component.secrets if (live := site.observed.live(secret))]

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
            await job_pods.release(site.writer, wanted.job)
            await site.edit_conditions(lambda conditions: conditions.set(wanted.condition, True, wanted.reason))

        return todo("JobRunning", f"Job {name_of(wanted.job)} is running", record)

    async def start() -> Blocker | None:
        masters = await _master_pods(site) if name is TaskName.INIT_CELLS else []
        seen = {marks.MASTER_PODS: ",".join(pod["metadata"]["uid"] for pod in masters)} if masters else {}
        await replace(run, annotations=seen).start(site.writer, job, pods)
        return blocker

    return Work(blocker, start, busy=name in MIGRATIONS)


def restart_masters(site: Site, component: Component) -> Work:
    """Cell roles take effect when masters start from the snapshot that the first Job has built."""
    if TaskName.INIT_CELLS not in component.tasks or site.shutdown or _is_done(site, component, TaskName.INIT_CLUSTER):
        return DONE
    job = site.observed.live(component.tasks[TaskName.INIT_CELLS].job)
    if not (uids := annotation(job, marks.MASTER_PODS)):
        return DONE
    waiting = Blocker(reason="PodsNotReady", message="the masters are restarting with their cell roles")

    async def restart() -> Blocker | None:
        pods = await _master_pods(site)
        old = [pod for pod in pods if pod["metadata"]["uid"] in uids]
        await concurrently(site.kube.delete(pod) for pod in old if "deletionTimestamp" not in pod["metadata"])
        needed = sum(each.min_ready for each in site.desired.components.values() if each.type == MASTER)
        return waiting if old or sum(map(is_ready, pods)) < needed else None

    return Work(waiting, restart)


def setup(site: Site, component: Component) -> Work:
    inputs = site.desired.inputs
    if site.shutdown or not (found := setup_for(inputs, component.type, component.group)):
        return DONE

    async def run(yt: Yt) -> None:
        secret = next(map(name_of, component.secrets), None)
        await found.run(yt, inputs, secret and await site.context.secret_value(inputs.namespace, secret))

    # Bundles are set up once only. The others publish their addresses, and so follow scaling.
    essence = None if component.type == TABLET_NODE else component.replicas
    return _in_cypress(site, found.condition, found.reason, essence, f"{component.key} is being set up in Cypress", run)


def delivery(site: Site, component: Component) -> Work:
    inputs = site.desired.inputs
    if site.shutdown:
        return DONE
    logs = [(group.type, str(log_delivery(inputs.spec, group))) for group in groups(inputs.spec)]
    run = partial(prepare_log_delivery, inputs=inputs)
    return _in_cypress(site, "TimbertruckPrepared", "Prepared", logs, "log delivery is being prepared", run)


def patch_config(site: Site, component: Component) -> Work:
    wanted = _patch_config_map(site)
    live = site.observed.live(wanted)
    if live and is_intact(wanted, live) and live.get("data") == wanted["data"]:
        return DONE
    earlier = [wanted | {"data": live.get("data", {})}] if live else []  # every file in it is ours
    return todo("Reconfiguring", f"{identity(wanted)} is being written", partial(site.writer.upsert, wanted, earlier))


def patch(site: Site, component: Component) -> Work:
    if not site.desired.components[FRONT_PROXIES].replicas or site.desired.inputs.spec.runs_no_servers:
        return DONE
    wanted = _patch_config_map(site)
    run = partial(apply_patches, config_map=wanted)
    essence = wanted["data"][PATCH_FILE]
    return _in_cypress(site, "CypressPatchApplied", "Applied", essence, "Cypress patches are being applied", run)


def _patch_config_map(site: Site) -> Manifest:
    running = {key: site.assessment.running_inputs(key) for key in site.assessment.drifts}
    return canonical(patch_config_map(site.desired.inputs, running))


def _in_cypress(
    site: Site, condition: str, reason: str, essence: object, message: str, run: Callable[[Yt], Awaitable[None]]
) -> Work:
    """Runs again whenever `essence` changes. What the upstream operator has done only gets its fingerprint."""
    note, found = _FINGERPRINT + digest(essence), site.conditions.get(condition)
    done = found if found and found.status == "True" else None
    if done and done.message == note:
        return DONE

    async def perform() -> None:
        if not done or done.message.startswith(_FINGERPRINT):
            await run(await site.yt())
        await site.edit_conditions(lambda conditions: conditions.set(condition, True, reason, note))

    return todo("SettingUp", message, perform)


def _is_done(site: Site, component: Component, name: TaskName) -> bool:
    if site.conditions.is_true(component.tasks[name].condition):
        return True
    if name not in MASTER_TASKS:
        return False
    # These must never meet a cluster in use, even if the status is lost. A later run of their Job proves them done.
    so_far = [component.tasks[each].reason for each in MASTER_TASKS[: MASTER_TASKS.index(name) + 1]]
    reason = annotation(site.observed.live(component.tasks[name].job), REASON_ANNOTATION)
    return reason not in (None, *so_far) or site.conditions.is_true(component.tasks[TaskName.INIT_CLUSTER].condition)


async def _master_pods(site: Site) -> list[Manifest]:
    inputs = site.desired.inputs
    return await site.kube.list(
        "Pod", inputs.namespace, f"{marks.CLUSTER}={inputs.name},{marks.KIND}={KINDS[MASTER].label}"
    )
