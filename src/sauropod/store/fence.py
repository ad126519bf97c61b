"""An update's record as one activity holds it: fenced against earlier attempts, copied, and shown in the status."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable

import structlog

from sauropod.clients.concurrency import Guard, cancel_all
from sauropod.clients.context import Context
from sauropod.clients.kube import KubeError
from sauropod.model.controls import Control
from sauropod.model.errors import FencedError
from sauropod.model.manifests import dig, is_alive
from sauropod.model.rendered import Manifest
from sauropod.model.update import Outcome, Update
from sauropod.store import copies, operations, record_copy, records

log = structlog.get_logger()
_REFRESH_SECONDS = 2
"""Controls are noticed this soon even if the watch lags."""


class DirectionChangedError(Exception):
    """The update has gone another way, so this step is no longer the next."""


class RestartError(Exception):
    """The step must run again from its top."""


class FencedRecord:
    def __init__(self, context: Context, update: Update, resource: Manifest | None, policy: Manifest | None) -> None:
        self._context, self._kube = context, context.kube
        self.update, self.policy = update, policy
        self.resource = self._own(resource)
        """None once the cluster is deleted."""
        self._place = (update.undoing, update.next_step)
        self._fence = secrets.token_hex(6)
        self._saving, self._mirroring = asyncio.Lock(), asyncio.Lock()
        self._changes = context.changes[update.place]
        self._stale = asyncio.Event()
        self._loss: Exception | None = None
        self._mirror_guard = Guard(self._reread)
        self._fence_guard = Guard(self.refresh)
        self._copying = asyncio.Lock()
        self._copied: Update | None = None

    async def guard(self) -> None:
        """Must pass before each change to the cluster. By then the journal is in the record's recovery copy too."""
        await self._fence_guard()
        if await self._copy():
            await self._fence_guard()

    async def claim(self, edit: Callable[[Update], object]) -> None:
        """Shuts out every earlier attempt."""

        def claim(update: Update) -> None:
            if self._is_current(update):
                if update.status.fence and (step := update.record_of(update.next_step or "")):
                    step.retries += 1
                    if update.journal.batch:
                        update.journal.batch.retries += 1
                update.status.fence = self._fence
                edit(update)

        await self._save(claim)
        self.require_current()

    async def save(self, edit: Callable[[Update], object]) -> None:
        """Edits the record, unless the update has turned meanwhile. Either way it raises if it has turned by now."""

        def fenced(update: Update) -> None:
            self._require_fence(update)
            if self._is_current(update):
                edit(update)

        await self._save(fenced)
        self.require_current()

    async def note(self, **entries: object) -> None:
        """Writes to the journal."""

        def assign(update: Update) -> None:
            update.status.journal = update.journal.model_copy(update=entries)

        await self.save(assign)

    async def turn_back(self, outcome: Outcome, reason: str, *, hold: bool = True, gives_way: bool = False) -> None:
        """Always raises DirectionChangedError, which ends the step."""
        await self.save(lambda update: update.turn_back(outcome, reason, hold=hold, gives_way=gives_way))

    async def ask(self, control: Control) -> None:
        """Makes a request of the update, as a user would."""
        await records.ask(self._kube.guarded(self.guard), self.update, control)
        await self.refresh()

    async def release(self, edit: Callable[[Update], object] = lambda _: None) -> None:
        """Makes a last edit, and tells the next attempt that this one ended in good order."""

        def release(update: Update) -> None:
            if update.status.fence == self._fence:
                update.status.fence = None
                if self._is_current(update):
                    edit(update)

        await self._save(release)
        if self.update.finished:
            await self._copy(is_open=False)

    async def refresh(self) -> None:
        await self._reread()
        await self.save(lambda _: None)  # a cancel that has just arrived turns the update here

    async def refresh_resource(self) -> None:
        """A later resource of the same name counts as none, until reconciliation has bound the record to it."""
        async with self._mirroring:
            spec = self.update.spec
            self.resource = self._own(await self._kube.get(spec.kind, self.update.namespace, spec.cluster))

    def require_current(self) -> None:
        if self._loss:
            raise self._loss
        if not self._is_current(self.update):
            raise DirectionChangedError
        self._require_fence(self.update)

    def require_resource(self) -> Manifest:
        if self.resource is None:
            raise RestartError  # the next attempt abandons the update
        return self.resource

    async def publish(self) -> None:
        """Brings the recovery copy and the cluster's status up to date, before a time in which no activity runs."""
        await self._copy()
        await self.mirror()

    async def mirror(self) -> None:
        """Shows the record in the cluster's status."""
        async with self._mirroring:
            if self.resource:
                update, kube = self.update, self._kube.guarded(self._mirror_guard)
                self.resource = await records.edit_status(kube, self.resource, lambda s: s.show_update(update))

    @contextlib.asynccontextmanager
    async def attended(self) -> AsyncIterator[None]:
        """Answers controls and keeps the cluster's status current, however long the step's own calls take."""
        tasks = [asyncio.create_task(self._beside(each)) for each in (self._follow_controls, self._follow_record)]
        try:
            yield
            with contextlib.suppress(KubeError):
                await self.mirror()
        finally:
            await cancel_all(tasks)

    async def _beside(self, follow: Callable[[], Awaitable[None]]) -> None:
        """Whatever ends this background task ends the step too, at its next look at the record."""
        try:
            await follow()
        except Exception as error:
            self._loss = error
            self._changes.anything.note()

    async def _follow_record(self) -> None:
        while True:
            await self._stale.wait()
            self._stale.clear()
            with contextlib.suppress(KubeError):  # `_follow_controls` asks again
                await self.mirror()

    async def _follow_controls(self) -> None:
        seen = self._changes.controls.count
        while True:
            await self._changes.controls.wait(seen, _REFRESH_SECONDS)
            seen = self._changes.controls.count
            try:
                before = self._versions()
                await self._reread()
                await self._save(self._require_fence)
                await self._copy()
                await self.refresh_resource()
                self.policy = await operations.read_policy(self._kube, self.update.namespace, self.update.key)
                if self._versions() != before:
                    self._changes.anything.note()
            except KubeError as error:
                log.warning("controls not read", error=str(error))

    async def _copy(self, *, is_open: bool = True) -> bool:
        """Writes the recovery copy, if it lacks anything that the way on or the way back depends on."""
        async with self._copying:
            update, resource = self.update, self.resource
            if resource is None or (is_open and self._copied and _essence(self._copied) == _essence(update)):
                return False
            try:
                await record_copy.write(self._kube, resource, update, is_open=is_open)
            except KubeError as error:
                if error.retryable:
                    raise
                await copies.report_refusal(self._kube, resource, error)
            self._copied = update
            return True

    def _versions(self) -> object:
        metadata = self.resource["metadata"] if self.resource else {}
        return (
            self.update.status.requests[-1:],
            dig(self.policy, "spec"),
            *map(metadata.get, ("generation", "labels", "annotations")),
        )

    async def _save(self, edit: Callable[[Update], object]) -> None:
        async with self._saving:
            before, started = self.update, time.monotonic()
            self.update = await records.save(self._kube, before, edit)
        if self.update is not before and self.update.status.fence == self._fence and self._is_current(self.update):
            for guard in (self._fence_guard, self._mirror_guard):
                guard.renew(started)
        self._stale.set()

    async def _reread(self) -> None:
        async with self._saving:
            self.update = await records.read_update(self._kube, self.update.namespace, self.update.name)
        self._require_fence(self.update)

    def _is_current(self, update: Update) -> bool:
        return (update.undoing, update.next_step) == self._place

    def _require_fence(self, update: Update) -> None:
        if update.status.fence != self._fence:
            raise FencedError(f"another attempt has taken over update {update.name}")

    def _own(self, resource: Manifest | None) -> Manifest | None:
        return resource if is_alive(resource, self.update.spec.cluster_uid) else None


def _essence(update: Update) -> object:
    status = update.status
    return status.journal, len(status.steps), status.rollback, status.outcome, status.requests
