"""A request of an update reaches YTsaurus after the update has ended."""

import asyncio

from sauropod.clients.yt import Yt
from sauropod.cluster import flags
from sauropod.cluster.maintenance import COMMENT
from sauropod.model.update import SavedFlag
from sauropod.sandbox.ytsaurus import NATIVE_TOKEN
from tests.harness import specs


def send_late(cluster, flag, saved):
    yt = Yt(f"{cluster.sandbox.url}/native/{cluster.namespace}/{cluster.name}", NATIVE_TOKEN)
    asyncio.run(flag.turn_on(yt, SavedFlag(value=saved)))


def test_late_flags_are_undone_and_an_administrators_are_not(cluster, running, worker):
    first = running()
    cluster.set_delays(snapshot=3)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("building snapshots")
    first.kill()
    worker()
    cluster.wait_for_state("Running")
    cluster.set_delays()

    send_late(cluster, flags.SAFE_MODE, None)
    send_late(cluster, flags.BUNDLE_CONTROLLER, False)
    cluster.yt("build_master_snapshots", set_read_only=True, wait_for_snapshot_completion=True, retry=False)
    cluster.wait_for(lambda: sum(each["reason"] == "LateWriteUndone" for each in cluster.api.list("events")) == 3)
    cluster.assert_serves(specs.NEW, cluster.first_cells)
    assert cluster.report()["disable_bundle_controller"] is False

    for flag in (flags.SAFE_MODE, flags.BUNDLE_CONTROLLER):
        cluster.yt("set", True, path=flag.path)
    writes = cluster.report()["writes"]
    cluster.stays(lambda: cluster.report()["writes"] == writes, 7)


def test_a_late_maintenance_request_is_lifted_and_an_administrators_is_not(cluster, running):
    plan = [{"component": {"type": "TabletNode"}, "strategy": {"rollingUpdate": {}}}]
    running(specs.small(updatePlan=plan, tabletNodes=[{"instanceCount": 2}]))
    cluster.edit(tabletNodes=[{"instanceCount": 2, "image": specs.RETAGGED}])
    cluster.wait_for_state("Running")
    node = {"component": "cluster_node", "address": cluster.yt("list", path="//sys/tablet_nodes")[0]}
    for comment in ("a bad disk", COMMENT):
        cluster.yt("add_maintenance", **node, type="disable_tablet_cells", comment=comment)
    cluster.wait_for(lambda: [each["comment"] for each in cluster.report()["maintenance_requests"]] == ["a bad disk"])
