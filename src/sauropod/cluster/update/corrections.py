"""Finds the pod that a stuck update comes down to, and lets a corrected spec free it."""

import math
import time

from sauropod.clients.concurrency import concurrently
from sauropod.clients.kube import KubeError
from sauropod.cluster.assessment import PRIMARY_MASTERS, Assessment
from sauropod.cluster.update import pods, preflight
from sauropod.cluster.update.attempt import Attempt, RestartError
from sauropod.cluster.update.preflight import admission
from sauropod.model import controls, deadlines, reigns
from sauropod.model.blocker import Blocker, diagnosed, is_ready, workload_blocker, worst
from sauropod.model.manifests import dig
from sauropod.model.plan import MASTER, STORAGE, TABLET_NODE, Target
from sauropod.model.rendered import Component
from sauropod.model.revision import Revision
from sauropod.model.update import Outcome, Update
from sauropod.model.wire import utcnow

_LOOK_EVERY = 2


class Corrector:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._diagnosed_at, self._corrected_at = time.monotonic(), 0.0
        self._cause: Blocker | None = None
        self._refusal: Blocker | None = None
        self._objections: dict[str | None, Blocker] = {}

    async def resume(self) -> None:
        """Writes the replacements that an earlier attempt journalled, for the steps that write no workload."""
        await pods.write_replacements(self._attempt, _restarted_storage(self._attempt.update))

    async def explain(self, blocker: Blocker) -> Blocker:
        """What YTsaurus fails to do may be for want of pods that were ready once, and have broken since."""
        update = self._attempt.update
        if all(target.component != blocker.component for target in update.plan.targets):
            if time.monotonic() - self._diagnosed_at > _LOOK_EVERY:
                self._cause, self._diagnosed_at = None, math.inf  # a write that it makes may be blocked in turn
                try:
                    self._cause = worst(await concurrently(map(self._failure_of, _restarted_storage(update))))
                finally:
                    self._diagnosed_at = time.monotonic()
            blocker = self._cause or blocker
        elif blocker.reason == "PodsNotReady":
            blocker = await self._pod_refusal(blocker) or blocker
        if (objection := self._objections.get(blocker.component)) is None:
            return blocker
        message = f"{blocker.message}. The corrected spec of {blocker.component} {objection.message}"
        return blocker.model_copy(
            update={"message": message, "next_command": objection.next_command or blocker.next_command}
        )

    async def correct(self, blocker: Blocker) -> None:
        if time.monotonic() - self._corrected_at > _LOOK_EVERY:
            self._corrected_at = time.monotonic()
            objection = await _correct(self._attempt, blocker)
            self._objections = {blocker.component: objection} if objection else {}

    async def _pod_refusal(self, short: Blocker) -> Blocker | None:
        """A quota or a policy that refuses a workload's pods leaves no pod to say so. A dry run tells."""
        if time.monotonic() - self._diagnosed_at > _LOOK_EVERY:
            attempt, self._diagnosed_at, self._refusal = self._attempt, time.monotonic(), None
            target = next(each for each in attempt.plan.targets if each.component == short.component)
            live = await attempt.writer.read(await pods.workload_for(attempt, target))
            if live and dig(live, "status", "replicas", default=0) < live["spec"]["replicas"]:
                try:
                    await attempt.kube.rehearsing().create(admission.pod_of(live, attempt.resource))
                except KubeError as error:
                    if not (error.retryable or admission.is_unauthorized(error)):
                        message = f"Kubernetes refuses the pods of {target.component}: {error}"
                        self._refusal = Blocker(
                            reason="PodsRefused", message=message, component=target.component, failing=True
                        )
        return self._refusal if self._refusal and self._refusal.component == short.component else None

    async def _failure_of(self, target: Target) -> Blocker | None:
        attempt, key = self._attempt, target.component
        live = await attempt.writer.read(await pods.workload_for(attempt, target))
        if live is None or not (short := workload_blocker(key, live, attempt.journal.needed[key], updated=False)):
            return None
        if not (failure := diagnosed(short, await pods.list_pods(attempt, live))).failing:
            return None
        # The way back removes cells before it restores pods, and cannot without these.
        is_behind = (await attempt.revisions.index()).applied[key] != attempt.update.revision_for(target)
        if attempt.update.undoing and is_behind and await _may_restart(attempt, target):
            await pods.write(attempt, [target])
        return failure


def _restarted_storage(update: Update) -> list[Target]:
    """The parts of storage that the update has stopped, and has since seen ready."""
    is_undoing_pods = "remove_pods" in update.begun(undo=True)
    if "create_pods" not in update.done(undo=is_undoing_pods):
        return []
    return [target for type in STORAGE for target in update.plan.stops(type)]


async def _correct(attempt: Attempt, blocker: Blocker) -> Blocker | None:
    """Gives what keeps a correction from being made, if there is one to make."""
    update = attempt.update
    if (target := next((each for each in update.plan.restarts if each.component == blocker.component), None)) is None:
        return None
    if (assessment := await attempt.assess()) is None:
        return Blocker(reason="Refused", message="is not applied: the spec is refused, and `sauropod plan` says why")
    await _ask_for_fewer(attempt, target, assessment.desired.components.get(target.component))
    wanted = assessment.desired.revisions.get(target.component)
    if wanted is None or wanted.name in (update.revision_for(target), update.undoing and target.revision):
        return None
    if deadlines.may_roll_back(update, blocker) and not target.unchanged:
        await attempt.turn_back(Outcome.ROLLED_BACK, f"the spec was corrected while it was stuck: {blocker.fact}")
    if objection := await _objection(attempt, assessment, target, wanted):
        return objection
    await attempt.revisions.store(wanted)

    def replace(update: Update) -> None:
        update.journal.replacements[target.component] = wanted.name
        deadlines.progressed(update, utcnow())

    await attempt.save(replace)
    raise RestartError


async def _ask_for_fewer(attempt: Attempt, target: Target, component: Component | None) -> None:
    """A pod that cannot start is given up by lowering a count in the spec, or by removing its component."""
    if (needed := component.min_ready if component else 0) < attempt.journal.needed[target.component]:

        def lower(update: Update) -> None:
            update.journal.needed[target.component], update.journal.batch = needed, None
            deadlines.progressed(update, utcnow())

        await attempt.save(lower)
        raise RestartError


async def _objection(attempt: Attempt, assessment: Assessment, target: Target, wanted: Revision) -> Blocker | None:
    """A correction passes the gates that a plan would: the spec may have moved on for quite another reason."""
    if why := assessment.choice.blocked.get(target.component) or await _danger(attempt, assessment, target, wanted):
        return Blocker(reason="Blocked", message=f"is not applied: {why}")
    name = controls.correction_id(attempt.update, wanted.name)
    if assessment.policy.manual_approval and not controls.is_approved(attempt.update, name):
        approve = attempt.command("approve", "--plan", name)
        return Blocker(reason="AwaitingApproval", message="waits for approval", next_command=approve)
    found = await _preflight(attempt, assessment, target, wanted)
    # What the binaries have told may show a danger that the tags did not.
    if why := await _danger(attempt, assessment, target, wanted):
        return Blocker(reason="Blocked", message=f"is not applied: {why}")
    return found and found.model_copy(update={"message": f"has not passed preflight: {found.message}"})


async def _preflight(attempt: Attempt, assessment: Assessment, target: Target, wanted: Revision) -> Blocker | None:
    """If the masters are to follow it to its image, it must be an image that they could take."""
    stuck, masters = await attempt.heading(target), assessment.drifts.get(PRIMARY_MASTERS)
    keeps_cells = target.type == TABLET_NODE and attempt.step != "create_pods"
    foreseen = []
    if masters and target.component != PRIMARY_MASTERS and masters.live_image != masters.desired.image == wanted.image:
        foreseen.append(preflight.Change(masters.applied, masters.live_image, masters.desired))
    change = preflight.Change(stuck, stuck.image, wanted, keeps_cells, tuple(target.tasks))
    return await preflight.objection(attempt, change, foreseen)


async def _danger(attempt: Attempt, assessment: Assessment, target: Target, wanted: Revision) -> str | None:
    masters = assessment.drifts.get(PRIMARY_MASTERS)
    # Masters that are starting have their snapshot behind them, so another pod on the same image is harmless.
    is_starting = attempt.step == "create_masters" and wanted.image == (await attempt.heading(target)).image
    if not (is_starting and target.type == MASTER) and not await _may_restart(attempt, target):
        return "masters restart only from a snapshot, and tablet nodes not while they may hold cells"
    follows_masters = masters and masters.desired.image == wanted.image
    if masters and follows_masters and reigns.mismatch(masters.live_image, wanted.image, attempt.journal.images):
        return "its image is of a reign that the masters have yet to reach"
    if target.type != TABLET_NODE:
        return None
    return reigns.mismatch((await attempt.heading(target)).image, wanted.image, attempt.journal.images)


async def _may_restart(attempt: Attempt, target: Target) -> bool:
    if target.type != TABLET_NODE or attempt.step == "create_pods":
        return target.type != MASTER
    found = await pods.list_pods(attempt, await pods.workload_for(attempt, target))
    return target in _restarted_storage(attempt.update) and not any(map(is_ready, found))
