"""The onDelete strategy changes nothing itself. It names the pod that can go next, once one can."""

from sauropod.cluster.update.context import StepContext
from sauropod.cluster.update.rolled_group import Group
from sauropod.model.blocker import Blocker, is_ready
from sauropod.model.manifests import name_of
from sauropod.model.plan import MASTER, TABLET_NODE


async def deleted_by_hand(step: StepContext, group: Group) -> Blocker | None:
    blocker = await group.look()
    if broken := await group.broken():
        return _delete(step, group, name_of(broken[0]))
    if blocker or not group.old:
        return blocker or await group.recovered()
    if starting := [pod for pod in group.new if not is_ready(pod)]:
        return group.waiting(f"{name_of(starting[0])} is starting", starting)
    if blocker := await group.recovered():
        return blocker
    if group.type == MASTER:
        return _delete(step, group, name_of(await group.next_master()))
    hosts = (
        await (await group.server_group()).servers(set(map(name_of, group.old))) if group.type == TABLET_NODE else []
    )
    if (host := min(hosts, key=lambda server: server.cells, default=None)) and host.cells:
        request = f"--component cluster_node --address {host.address} --type disable_tablet_cells --comment update"
        return await (await group.server_group()).has_no_heir(group.key, [host]) or _awaiting(
            group,
            f"yt add-maintenance {request}",
            f"; first move the cells off {host.pod}, and lift your request once it is back",
        )
    return _delete(step, group, host.pod if host else name_of(group.old[0]))


def _delete(step: StepContext, group: Group, pod: str) -> Blocker:
    return _awaiting(group, f"kubectl delete pod -n {step.update.namespace} {pod}")


def _awaiting(group: Group, command: str, advice: str = "") -> Blocker:
    message = f"{group.key} has {len(group.old)} old pods, which the onDelete strategy leaves to you{advice}"
    return Blocker(reason="AwaitingDeletion", message=message, component=group.key, next_command=command)
