"""Replaces a component's pods a batch at a time, while the cluster serves.

The StatefulSet is switched to OnDelete, so the order is ours and a disruption budget can refuse an eviction. Where a
roll stands is read from the pods, so the same code resumes it after a crash and takes it back after a cancel.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from sauropod.activities.assessment import PRIMARY_MASTERS
from sauropod.activities.context import concurrently
from sauropod.activities.kube import KubeError
from sauropod.activities.maintenance import PROXIES, Fleet, Purpose, Server
from sauropod.activities.rendering import inputs_of
from sauropod.activities.tablet_cells import unsettled_cells
from sauropod.activities.update import health, hydra, pods
from sauropod.activities.update.attempt import Attempt, Patience, Probe
from sauropod.model import controls, deadlines, marks
from sauropod.model.blocker import Blocker, diagnosed, is_observed, is_ready, workload_blocker
from sauropod.model.components import KINDS
from sauropod.model.manifests import dig, is_deleting, label, name_of
from sauropod.model.plan import DATA_NODE, MASTER, TABLET_NODE, Strategy, Target
from sauropod.model.rendered import Manifest
from sauropod.model.runbook import STEPS
from sauropod.model.update import Batch, Update
from sauropod.model.wire import utcnow

_RACKS_FOR_REPLICAS = 3
"""With fewer racks, one may hold most of a chunk's replicas."""


async def roll(attempt: Attempt) -> None:
    targets = STEPS[attempt.step].concerns(attempt.plan)
    for target in reversed(targets) if attempt.update.undoing else targets:
        workload = await pods.workload_for(attempt, target)
        if workload["kind"] == "StatefulSet":
            await pods.write(attempt, [target], on_delete=True)
            await _Roll(attempt, target, workload).run()
        # A Deployment rolls itself. A StatefulSet gets its usual strategy back, with no pod left to restart.
        await pods.write(attempt, [target])
        await pods.await_ready(attempt, [target])


class _Roll:
    def __init__(self, attempt: Attempt, target: Target, workload: Manifest) -> None:
        self._attempt, self._target, self._workload = attempt, target, workload
        self._key, self._type = target.component, target.type
        self._replicas = attempt.journal.replicas[target.component]
        self._needed = attempt.journal.needed[target.component]
        self._old: list[Manifest] = []
        self._new: list[Manifest] = []

    async def run(self) -> None:
        attempt = self._attempt
        if self._target.strategy is Strategy.ON_DELETE:
            return await attempt.until(self._deleted_by_hand, Patience.STALL)
        while True:
            await attempt.until(self._settled)
            if not self._old:
                return await attempt.save(partial(self._journal, None, ""))
            for batch, servers in await self._batches():
                await self._replace(batch, servers)

    async def _look(self) -> Blocker | None:
        """Sorts the pods into old and new, and gives what keeps the group from being whole."""
        live = await self._attempt.writer.read(self._workload)
        if live is None:
            await pods.write(self._attempt, [self._target], on_delete=True)
        if live is None or not is_observed(live):
            self._old = self._new = []
            return self._waiting("its StatefulSet is being updated")
        found, current = await pods.list_pods(self._attempt, live), live["status"]["updateRevision"]
        self._new = [pod for pod in found if label(pod, "controller-revision-hash") == current]
        self._old = [pod for pod in found if label(pod, "controller-revision-hash") != current]
        ready = {name_of(pod) for pod in found if is_ready(pod)}
        batch = self._attempt.journal.batch
        awaited = set(batch.pods) if batch and batch.component == self._key else set()
        whole = len(found) == self._replicas and not any(map(is_deleting, found))
        if whole and len(ready) >= self._needed and awaited <= ready:
            return None
        return diagnosed(self._waiting(f"{len(ready)} of {self._replicas} pods are ready"), self._new)

    async def _deleted_by_hand(self) -> Blocker | None:
        if (blocker := await self._look()) or not self._old:
            return blocker
        command = f"kubectl delete pod -n {self._attempt.update.namespace} {name_of(self._old[-1])}"
        message = f"{self._key} has {len(self._old)} old pods, which the onDelete strategy leaves to you"
        return Blocker(reason="AwaitingDeletion", message=message, component=self._key, next_command=command)

    async def _settled(self) -> Blocker | None:
        blocker = await self._look()
        # An old pod that is not ready serves no one, and may be the very one that a bad batch left.
        if broken := [pod for pod in self._old if not is_ready(pod) and not is_deleting(pod)]:
            await concurrently(map(self._attempt.kube.delete, broken))
            return self._waiting("its unready pods are being replaced")
        # A banned proxy never gets ready, so its ban goes first.
        if self._type in Purpose.RESTART.value and (not blocker or (self._type in PROXIES and not blocker.failing)):
            await (await self._fleet()).lift_all(set(map(name_of, self._new)))
        return blocker or await self._recovered()

    async def _batches(self) -> list[tuple[list[Manifest], list[Server]]]:
        old = {name_of(pod): pod for pod in sorted(self._old, key=_ordinal, reverse=True)}
        if self._type == MASTER:
            leader = (await self._cell()).leader
            return [([min(old.values(), key=lambda pod: bool(leader and leader.pod == name_of(pod)))], [])]
        everyone = await (await self._fleet()).servers() if self._type in Purpose.RESTART.value else []
        servers = defaultdict(list)
        for server in everyone:
            servers[server.pod].append(server)
        by_rack = self._type == DATA_NODE and len({each.rack for each in everyone} - {None}) >= _RACKS_FOR_REPLICAS
        size = 1 if self._type == DATA_NODE and not by_rack else min(self._target.batch, max(1, self._replicas - 1))

        # First what is drained already, then tablet nodes by how few cells they would have to move.
        order = sorted(old, key=lambda name: [(not each.requests, each.cells) for each in servers[name]])
        racks = defaultdict(list)
        for name in order:
            racks[next((each.rack for each in servers[name]), None) or name if by_rack else ""].append(name)
        batches = [names[start : start + size] for names in racks.values() for start in range(0, len(names), size)]
        return [([old[name] for name in names], [s for name in names for s in servers[name]]) for names in batches]

    async def _replace(self, batch: list[Manifest], servers: list[Server]) -> None:
        attempt = self._attempt
        if self._type in PROXIES and self._replicas < 2:
            servers = []  # the only proxy could not be asked to lift its own ban
        await attempt.until(partial(self._may_go_on, len(batch)))
        await attempt.save(partial(self._journal, batch, "Draining"))
        await attempt.until(partial(self._drained, batch, servers), pausable=self._type not in PROXIES)
        await attempt.save(partial(self._journal, batch, "Evicting"))
        await attempt.until(partial(self._evicted, batch), pausable=False)
        await attempt.save(partial(self._journal, batch, "Starting"))
        await attempt.until(self._started(batch, servers), pausable=False)

    async def _may_go_on(self, going: int) -> Blocker | None:
        attempt, name = self._attempt, controls.pre_check_name(self._type)
        is_waived = name in controls.waived(attempt.update)
        kind = f"{marks.CLUSTER}={attempt.update.spec.cluster},{marks.KIND}={KINDS[self._type].label}"
        for live in await attempt.kube.list("StatefulSet", attempt.update.namespace, kind):
            # Any data node that is down counts, because replicas know nothing of groups.
            own = name_of(live) == name_of(self._workload)
            all_count = self._type == DATA_NODE and not is_waived
            needed = live["spec"]["replicas"] if all_count else own * (max(self._needed, 1) + going)
            if blocker := workload_blocker(self._key if own else name_of(live), live, needed, updated=False):
                return diagnosed(blocker, await pods.list_pods(attempt, live))
        check = health.pre_check(self._type, self._needed)
        skipped = attempt.update.undoing or not self._target.pre_checks or is_waived
        if check and not skipped and (failed := await health.failures(await attempt.yt(), {name: check})):
            waive = attempt.command("approve", "--waive", name)
            return Blocker(
                reason=name, message=f"{name} fails: {failed[name]}", component=self._key, next_command=waive
            )
        return await self._recovered()

    async def _recovered(self) -> Blocker | None:
        """Whether YTsaurus itself has got over the last move."""
        if self._type == MASTER and (problem := (await self._cell()).problem(self._replicas)):
            return Blocker(reason="MastersCatchingUp", message=problem, component=self._key)
        if self._type == TABLET_NODE and controls.CLUSTER_CHECKS[-1] not in controls.waived(self._attempt.update):
            return await unsettled_cells(await self._attempt.yt(), self._key)
        return None

    async def _drained(self, batch: Sequence[Manifest], servers: Sequence[Server]) -> Blocker | None:
        if self._type == MASTER:
            return await self._recovered() or await self._hand_over(name_of(batch[0]))
        blocker = await (await self._fleet()).drain(self._key, servers, Purpose.RESTART) if servers else None
        return blocker or await self._recovered()

    async def _hand_over(self, pod: str) -> Blocker | None:
        """The leader goes last, so whichever follower takes over has been updated and stays."""
        cell = await self._cell()
        if cell.leader is None or cell.leader.pod != pod:
            return None
        heir = next(peer for peer in cell.peers if peer is not cell.leader and peer.hydra.get("voting", True))
        await (await self._attempt.yt()).call("switch_leader", cell_id=cell.id, new_leader_address=heir.address)
        return Blocker(reason="LeaderChanging", message=f"{pod} hands the lead to {heir.pod}", component=self._key)

    async def _evicted(self, batch: Sequence[Manifest]) -> Blocker | None:
        for pod in batch:
            try:
                await self._attempt.kube.evict(pod)
            except KubeError as error:
                if error.status != 429:
                    raise
                message = f"a disruption budget does not let {name_of(pod)} go yet"
                command = f"kubectl get poddisruptionbudgets -n {self._attempt.update.namespace}"
                return Blocker(reason="DisruptionBudget", message=message, component=self._key, next_command=command)
        return None

    def _started(self, batch: Sequence[Manifest], servers: Collection[Server]) -> Probe:
        flagged = list(servers)

        async def started() -> Blocker | None:
            found = await concurrently(map(self._attempt.writer.read, batch))
            new = [now for now, old in zip(found, batch, strict=True) if now and _uid(now) != _uid(old)]
            ready = sum(map(is_ready, new)) == len(batch)
            if flagged and (ready or (self._type in PROXIES and len(new) == len(batch))):
                await (await self._fleet()).lift(flagged)
                flagged.clear()
            return None if ready else diagnosed(self._waiting(f"{', '.join(map(name_of, batch[:5]))} is starting"), new)

        return started

    def _journal(self, batch: Sequence[Manifest] | None, reason: str, update: Update) -> None:
        uids = {name_of(pod): _uid(pod) for pod in batch or ()}
        update.journal.batch = Batch(component=self._key, pods=uids, reason=reason, since=utcnow()) if uids else None
        deadlines.progressed(update, utcnow())

    def _waiting(self, what: str) -> Blocker:
        return Blocker(reason="PodsNotReady", message=f"{self._key} is rolling: {what}", component=self._key)

    async def _fleet(self) -> Fleet:
        return Fleet(await self._attempt.yt(), self._type)

    async def _cell(self) -> hydra.Cell:
        spec = inputs_of(await self._attempt.applied(PRIMARY_MASTERS)).spec
        cells = await hydra.read_cells(await self._attempt.yt(), spec)
        return next((cell for cell in cells if str(cell.tag) == self._target.group), cells[0])


def _ordinal(pod: Manifest) -> int:
    return int(name_of(pod).rpartition("-")[2])


def _uid(pod: Manifest) -> str:
    return str(dig(pod, "metadata", "uid"))
