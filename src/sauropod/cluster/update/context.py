"""The argument of every step: the update's record, and clients that are fenced by it."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

from sauropod.clients.context import Context
from sauropod.clients.kube import Kube
from sauropod.clients.yt import Yt
from sauropod.cluster.assessment import Assessment, NeedsAdoptionError, assess
from sauropod.cluster.objects import Writer
from sauropod.cluster.observation import observe
from sauropod.cluster.update.waiting import Waiter
from sauropod.model.plan import FRONT_PROXIES, Plan, Target
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Manifest
from sauropod.model.revision import Revision
from sauropod.model.update import Journal, Update
from sauropod.render.rendering import inputs_of
from sauropod.store.fence import FencedRecord
from sauropod.store.records import list_updates
from sauropod.store.revisions import Revisions


@dataclass
class StepContext:
    context: Context
    record: FencedRecord
    wait: Waiter
    is_first: bool = False
    """No earlier activity has begun this step."""
    resumed: object = None
    """What the step's last activity kept for this one, if that ran in this process and nothing has happened since."""
    _yt: Yt | None = None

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
        return self.record.require_resource()

    @cached_property
    def kube(self) -> Kube:
        return self.context.kube.guarded(self.record.guard)

    @property
    def writer(self) -> Writer:
        return Writer(self.kube, self.resource)

    @property
    def revisions(self) -> Revisions:
        return Revisions(self.kube, self.resource)

    async def yt(self) -> Yt:
        if self._yt is None:
            self._yt = await self.context.connect(inputs_of(await self.applied(FRONT_PROXIES)), self.record.guard)
        return self._yt

    async def wanted(self, target: Target) -> Revision:
        """The revision that this component is to get: the new one, the previous on the way back, or a correction."""
        return await self.revisions.load(self.update.revision_for(target))

    async def applied(self, key: str) -> Revision:
        return await self.revisions.load((await self.revisions.index()).applied[key])

    async def assess(self) -> Assessment | None:
        """Compares the cluster with the spec as it is now. Gives None if that spec is refused."""
        await self.record.refresh_resource()
        kube, namespace, resource = self.context.kube, self.update.namespace, self.resource
        with contextlib.suppress(SpecError, NeedsAdoptionError):
            return await assess(
                self.context, await observe(kube, resource, await list_updates(kube, namespace, self.update.key))
            )
        return None
