"""Turns what the watcher sees into `drift_detected` signals, and sees to it that no workflow stays lost.

A repeated signal only makes `Reconcile` look once more, so workers need no leader.
"""

import asyncio
import contextlib
import time
from collections.abc import Mapping

import structlog

from sauropod.activities import outage
from sauropod.activities.context import Context, concurrently
from sauropod.activities.kube import KubeError
from sauropod.activities.reconcile.ownership import is_managed
from sauropod.activities.reconcile.passes import differs
from sauropod.model.manifests import dig
from sauropod.model.status import is_unsettled
from sauropod.worker.engine import Engine, Standing, TemporalError
from sauropod.worker.stand_in import StandIns
from sauropod.worker.watcher import Known

log = structlog.get_logger()
_ROUND_SECONDS = 3
_ATTRIBUTES_EVERY = 10
_EVALUATIONS = 4


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.engine: Engine | None = None
        self.outage: str | None = None
        """Why Temporal cannot be reached, while it cannot."""
        self._stand_ins = StandIns(context)
        self._due: dict[str, Known] = {}
        """Each cluster as it was last woken: a resource that is deleted and applied again has a new `Known`."""
        self._senders: dict[str, asyncio.Task[None]] = {}
        self._evaluating = asyncio.Semaphore(_EVALUATIONS)

    def wake(self, known: Known) -> None:
        key = str(known.ref)
        self._due[key] = known
        if key not in self._senders:
            self._senders[key] = asyncio.create_task(self._send(key))

    async def _send(self, key: str) -> None:
        try:
            while key in self._due:
                if self._context.active[key] or self.engine is None or self.outage:
                    await asyncio.sleep(0.05 if self._context.active[key] else 0.2)
                    continue
                known = self._due.pop(key)
                try:
                    if await self._differs(known):
                        await _wake(self.engine, known)
                        log.debug("drift detected", cluster=key, pending=[*map(str, known.pending)])
                except (KubeError, TemporalError) as error:
                    log.warning("cluster not woken yet", cluster=key, error=str(error))
                    self._due.setdefault(key, known)
                    await asyncio.sleep(1)
        finally:
            del self._senders[key]

    async def _differs(self, known: Known) -> bool:
        if known.locks:
            return False  # `keep` sees to it that its flow runs
        if known.is_ours and _is_behind(known):
            return True
        async with self._evaluating:
            try:
                return await differs(self._context, known.ref)
            except KubeError:
                raise
            except Exception:
                log.exception("cluster not evaluated", cluster=str(known.ref))
                return True  # in the workflow, the same fault is visible and retried

    async def keep(self, clusters: Mapping[str, Known]) -> None:
        """Replaces workflows that are lost or cannot go on, and tells each cluster's status if Temporal is away."""
        registered_at = 0.0
        while True:
            if engine := self.engine:
                try:
                    await engine.check()
                    # A Temporal that has lost its database has lost these too, perhaps between two checks.
                    if self.outage or time.monotonic() - registered_at > _ATTRIBUTES_EVERY:
                        registered_at = time.monotonic()
                        await engine.register_attributes()
                    self.outage = None
                    await concurrently(self._revive(engine, known) for known in list(clusters.values()))
                except TemporalError as error:
                    self.lose(error)
            for known in list(clusters.values()):
                with contextlib.suppress(KubeError):
                    await self._report_outage(known)
            await asyncio.sleep(_ROUND_SECONDS)

    def lose(self, error: TemporalError) -> None:
        if not self.outage:
            log.error("Temporal is unreachable; retrying", error=str(error))
            self.outage = str(error)

    async def _revive(self, engine: Engine, known: Known) -> None:
        is_busy = known.resource and known.is_ours and (_is_behind(known) or is_unsettled(known.resource))
        if not (known.locks or is_busy or known.was_woken):
            return
        ids = [known.ref.workflow_id, *([known.ref.update_workflow_id] if known.locks else [])]
        known.was_woken = False
        try:
            found = [await engine.inspect(each, known.uids) for each in ids]
            standings = {each.standing for each in found}
            self._stand_ins.note(known, is_starved=any(each.is_flooded for each in found) and not found[-1].is_working)
            if Standing.FOREIGN in standings:
                advice = "if another Kubernetes cluster shares this Temporal namespace, set SAUROPOD_INSTALLATION"
                log.warning("waiting for another's workflow of the same id", cluster=str(known.ref), advice=advice)
            if Standing.LOST in standings or (Standing.COMPLETED in standings and (known.locks or is_busy)):
                await _wake(engine, known)
            known.was_woken |= standings != {Standing.COMPLETED}
        except TemporalError as error:
            # One busy workflow is no outage: `keep` finds those by its own check.
            log.warning("workflows not checked", cluster=str(known.ref), error=str(error))
            known.was_woken = True

    async def _report_outage(self, known: Known) -> None:
        resource = known.resource
        if not (resource and known.is_ours and is_managed(resource)):
            return
        if not self.outage:
            self._context.told_of_outage.discard(str(known.ref))
            if outage.is_shown(resource):
                await outage.withdraw(self._context, known.ref)
        elif not outage.is_shown(resource):
            await outage.announce(self._context, known.ref, self.outage)


async def _wake(engine: Engine, known: Known) -> None:
    if known.uids:  # else it has been deleted meanwhile
        await engine.wake(known.ref, known.uids[0])
        known.was_woken = True


def _is_behind(known: Known) -> bool:
    return bool(dig(known.resource, "status", "observedGeneration") != dig(known.resource, "metadata", "generation"))
