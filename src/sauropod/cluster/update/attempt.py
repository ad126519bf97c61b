"""What a step runs inside: fenced clients, the journal, and waits that have a deadline and name their blocker."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from enum import Enum, auto

from sauropod.clients.context import FAILURES, Context, failure_blocker
from sauropod.clients.yt import Yt
from sauropod.cluster.assessment import Assessment, NeedsAdoptionError, assess
from sauropod.cluster.objects import Writer
from sauropod.cluster.observation import observe
from sauropod.cluster.reconcile import ownership
from sauropod.model import controls, deadlines, marks
from sauropod.model.blocker import Blocker
from sauropod.model.controls import Control
from sauropod.model.manifests import dig, label
from sauropod.model.plan import FRONT_PROXIES, Plan, Target
from sauropod.model.policy import FAILURE, Policy
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Component, Manifest
from sauropod.model.revision import Revision
from sauropod.model.update import Journal, Outcome, Update
from sauropod.model.wire import utcnow
from sauropod.render.rendering import inputs_of, rendering_of
from sauropod.store.fence import FencedRecord
from sauropod.store.records import ask, list_updates
from sauropod.store.revisions import Revisions

Probe = Callable[[], Awaitable[Blocker | None]]
Report = Callable[[Update], None]

_WATCHED = {"PodsNotReady", "PodsTerminating", "JobRunning", "PullingImages", "AwaitingApproval", "AwaitingDeletion"}
"""The waits whose end the watcher reports. The others are polled."""
_HOLD = f"on hold for the snapshots to be copied, paused on request of the annotation {marks.HOLD_AFTER_SNAPSHOTS}"
_REPORT_AFTER = 0.5
_REPORTS_PER_ATTEMPT = 300
"""Each report adds to the workflow's history, which starts afresh most cheaply between attempts."""


class RestartError(Exception):
    """The step must run again from its top."""


class OnDeadline(Enum):
    """What a wait does at its deadline."""

    ROLL_BACK = auto()
    """If it still may; otherwise it stalls."""
    STALL = auto()
    GIVE_UP = auto()


class Attempt:
    def __init__(self, context: Context, record: FencedRecord, step: str, report: Report, *, rescue: bool) -> None:
        self.context, self.record, self.step = context, record, step
        self.kube = context.kube.guarded(record.guard)
        self.explain: Callable[[Blocker], Awaitable[Blocker]] | None = None
        self.when_stuck: Callable[[Blocker], Awaitable[None]] | None = None
        self._report, self._reports, self._rescue = report, 0, rescue
        self._changes = context.changes[f"{self.update.namespace}/{self.update.spec.cluster}"].anything
        self._started = self._failed_at = utcnow()
        self._reported_at = 0.0
        self._yt: Yt | None = None

    @property
    def update(self) -> Update:
        return self.record.update

    @property
    def plan(self) -> Plan:
        return self.update.plan

    @property
    def journal(self) -> Journal:
        return self.update.journal

    @property
    def resource(self) -> Manifest:
        if self.record.resource is None:
            raise RestartError  # the next attempt's first checkpoint ends the update
        return self.record.resource

    @property
    def writer(self) -> Writer:
        return Writer(self.kube, self.resource)

    @property
    def revisions(self) -> Revisions:
        return Revisions(self.kube, self.resource)

    async def heading(self, target: Target) -> Revision:
        return await self.revisions.load(self.update.revision_for(target))

    async def applied(self, key: str) -> Revision:
        return await self.revisions.load((await self.revisions.index()).applied[key])

    async def component(self, target: Target) -> Component:
        """As rendered from the revision that it is heading for."""
        return rendering_of(await self.heading(target)).components[target.component]

    async def yt(self) -> Yt:
        if self._yt is None:
            self._yt = await self.context.connect(inputs_of(await self.applied(FRONT_PROXIES)), self.record.guard)
        return self._yt

    async def assess(self) -> Assessment | None:
        """The spec as it is now; None if it is refused."""
        kube, cluster = self.context.kube, self.update.spec.cluster
        resource = await kube.get(marks.YTSAURUS, self.update.namespace, cluster) or self.resource
        updates = await list_updates(kube, self.update.namespace, cluster)
        with contextlib.suppress(SpecError, NeedsAdoptionError):
            return await assess(self.context, await observe(kube, resource, updates))
        return None

    async def save(self, edit: Callable[[Update], object]) -> None:
        await self.record.save(edit)

    async def note(self, **entries: object) -> None:
        """Writes to the journal."""
        await self.save(lambda update: _assign(update.journal, entries))

    async def turn_back(self, outcome: Outcome, reason: str, *, hold: bool = True) -> None:
        await self.save(lambda update: update.turn_back(outcome, reason, hold=hold))

    async def until(
        self,
        probe: Probe,
        patience: OnDeadline = OnDeadline.ROLL_BACK,
        *,
        state: str | None = None,
        pausable: bool = True,
    ) -> None:
        """Repeats `probe` until it gives no blocker. A failure of Kubernetes or YTsaurus is one more blocker."""
        started = time.monotonic()
        while True:
            seen = self._changes.count
            await self.checkpoint(pausable=pausable)
            try:
                blocker = await probe()
            except FAILURES as error:
                blocker = failure_blocker(error)
            if blocker is None:
                return
            if self.explain:
                with contextlib.suppress(*FAILURES):
                    blocker = await self.explain(blocker)
            waited = time.monotonic() - started
            if await self._is_over(blocker, patience, state, waited):
                return
            pace = min(max(waited / 60, 0.04), 2)
            await asyncio.sleep(pace / 2)
            watched = blocker.reason in _WATCHED and not self._rescue
            await self._changes.wait(seen, max(pace, 1) if watched else pace / 2)

    async def checkpoint(self, *, pausable: bool = True) -> None:
        """Where a step stops for a pause, and ends for a cancel or a deletion."""
        while True:
            seen = self._changes.count
            self.record.require_current()
            if self.record.resource is None:
                await self.save(lambda update: update.abandon())
            if self._reports > _REPORTS_PER_ATTEMPT:
                raise RestartError
            if not (pause := self.pause(self.update) if pausable else None):
                break
            if self.update.status.blocker != pause:
                await self._show(lambda update: deadlines.pause(update, pause, utcnow()))
            await self._changes.wait(seen, 2)
        if self.update.spec.paused and self.update.undoing and not controls.is_paused(self.update):
            await ask(self.kube, self.update, Control.RESUME)  # a cancel overrode it; the next pause must be news
            await self.record.refresh()
        if pausable and self.update.status.paused_since:
            await self._show(lambda update: deadlines.resume(update, utcnow()))

    def pause(self, update: Update) -> Blocker | None:
        if self._rescue:
            return None
        if not ownership.is_managed(self.resource):
            return Blocker(reason="Paused", message="paused, because spec.isManaged is false")
        if not ownership.is_ours(self.resource):
            owner = label(self.resource, marks.OWNER) or "absent"
            return Blocker(reason="Paused", message=f"paused, because the label {marks.OWNER} is {owner}")
        if controls.is_paused(update):
            is_hold = controls.is_hold(controls.last_request(update, Control.PAUSE))
            message = _HOLD if is_hold else "paused on request"
            return Blocker(reason="Paused", message=message, next_command=self.command("resume"))
        return None

    def command(self, verb: str, *options: str) -> str:
        return " ".join(("sauropod", verb, self.update.spec.cluster, "-n", self.update.namespace, *options))

    async def _is_over(self, blocker: Blocker, patience: OnDeadline, state: str | None, waited: float) -> bool:
        policy, typo = await self._policy()
        now, status = utcnow(), self.update.status
        if typo:
            blocker = blocker.model_copy(update={"message": f"{blocker.message}. Ignored for now: {typo}"})
        if blocker.is_fault:
            self._failed_at = now
        # A crash loop looks like a mere wait while its container runs, so a failure is forgotten only slowly.
        recent = (now - self._failed_at).total_seconds() <= policy.deadline(FAILURE)
        failing_since = (status.failing_since or (now if blocker.is_fault else None)) if recent else None
        missed = deadlines.missed(policy, self.step, self._counted_from(), blocker, failing_since, now)
        if missed and patience is OnDeadline.GIVE_UP:
            return True
        if missed and patience is OnDeadline.ROLL_BACK and deadlines.may_roll_back(self.update, blocker):
            outcome = Outcome.ROLLED_BACK if self.journal.frozen_at else Outcome.REFUSED
            await self.turn_back(outcome, f"{missed}: {blocker.fact}")

        overdue = bool(missed) or (status.overdue and failing_since is not None)
        state = state or status.state
        urgent = (failing_since, overdue, state) != (status.failing_since, status.overdue, status.state)
        due = waited > _REPORT_AFTER and time.monotonic() - self._reported_at > 1
        if urgent or (due and blocker != status.blocker):
            news = {"blocker": blocker, "failing_since": failing_since, "overdue": overdue, "state": state}
            await self._show(lambda update: _assign(update.status, news))
        if (blocker.failing or overdue) and self.when_stuck:
            await self.when_stuck(blocker)
        return False

    async def _policy(self) -> tuple[Policy, SpecError | None]:
        """A typo in the annotations must neither strand an update nor shorten its deadlines."""
        try:
            policy = Policy.parse(dig(self.resource, "metadata", "annotations", default={}))
        except SpecError as typo:
            return Policy(deadlines=self.journal.deadlines), typo
        if policy.deadlines != self.journal.deadlines:
            await self.note(deadlines=dict(policy.deadlines))
        return policy, None

    def _counted_from(self) -> datetime:
        step = self.update.record_of(self.step)
        return step.deadline_from if step else self._started

    async def _show(self, edit: Callable[[Update], object]) -> None:
        await self.save(edit)
        self._reported_at = time.monotonic()
        self._reports += 1
        self._report(self.update)


def _assign(part: object, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        setattr(part, name, value)
