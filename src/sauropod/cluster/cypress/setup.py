"""The set-up that goes through a proxy and needs no Job. All of it is safe to repeat, also on a cluster in use."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sauropod.clients.yt import Yt
from sauropod.cluster.cypress.bundles import set_up_bundles
from sauropod.cluster.cypress.log_delivery import prepare_log_delivery, set_up_delivery_user
from sauropod.cluster.cypress.services import set_up_query_tracker, set_up_queue_agent
from sauropod.model.components import KINDS, group_name, has_tables
from sauropod.model.rendered import Inputs

__all__ = ["SETUPS", "Setup", "prepare_log_delivery", "prepare_real_chunk_locations", "setup_for"]

_REAL_LOCATIONS = "//sys/@config/node_tracker/enable_real_chunk_locations"
_NODES_NAMED = 3


@dataclass(frozen=True)
class Setup:
    condition: str
    """The type of the condition that records it as done, as the upstream operator names it."""
    reason: str
    run: Callable[[Yt, Inputs, str | None], Awaitable[None]]
    """Takes the token in the component's first Secret."""


SETUPS: dict[str, Setup] = {
    "TabletNode": Setup("bundlesTabletNodeInitCompleted", "InitBundlesCompleted", set_up_bundles),
    "QueryTracker": Setup("queryTrackerInitCompleted", "InitQueryTrackerCompleted", set_up_query_tracker),
    "QueueAgent": Setup("queueAgentInitCompleted", "InitQueueAgentCompleted", set_up_queue_agent),
    "Timbertruck": Setup("TimbertruckUserInitialized", "Initialization", set_up_delivery_user),
}
"""By component type. Each needs a proxy and the operator's user, and runs where its kind declares `Stage.SETUP`."""


def setup_for(inputs: Inputs, component_type: str, group: str = "") -> Setup | None:
    """The set-up that this component has in this cluster, if any."""
    spec = inputs.spec
    if not has_tables(spec, KINDS[component_type]):
        return None
    if component_type == "TabletNode" and group != group_name(spec.tablet_nodes[0].name):
        return None  # the first group sets up the bundles for all
    return SETUPS.get(component_type)


async def prepare_real_chunk_locations(yt: Yt) -> str | None:
    """Readies a cluster older than 24.2 for masters that no longer know imaginary chunk locations.

    Returns what it still waits for. A data node changes over only when it registers anew, so that wait ends only when
    the caller stops or restarts the data nodes.
    """
    enabled = await yt.get(_REAL_LOCATIONS, default=None)
    if enabled is None:
        return None  # newer masters have no such switch
    if not enabled:
        await yt.set(_REAL_LOCATIONS, True)
    nodes = await yt.list_with("//sys/data_nodes", ["use_imaginary_chunk_locations", "state"])
    left = sorted(
        address
        for address, node in nodes.items()
        if node.get("use_imaginary_chunk_locations") and node.get("state") != "offline"
    )
    if not left:
        return None
    more = f" and {len(left) - _NODES_NAMED} more" if len(left) > _NODES_NAMED else ""
    return f"data nodes with imaginary chunk locations to stop: {', '.join(left[:_NODES_NAMED])}{more}"
