"""When a zero in the chunk counters can be believed."""

import asyncio

import pytest

from sauropod.clients.yt import Yt
from sauropod.cluster import chunks
from sauropod.cluster.maintenance import ServerGroup
from tests.sandbox.standalone import NAME, NAMESPACE, Standalone

CHUNK_MANAGER = "//sys/@config/chunk_manager"


@pytest.fixture
def cluster():
    with Standalone() as standalone:
        standalone.create()
        standalone.root = Yt(f"{standalone.url}/native/{NAMESPACE}/{NAME}", "")
        yield standalone


async def test_a_zero_is_not_believed_until_the_masters_have_refreshed_the_lost_node_s_chunks(cluster):
    await cluster.root.set(f"{CHUNK_MANAGER}/chunk_refresh_delay", 1500)
    assert await chunks.unproven(cluster.root, chunks.MISSING_REPLICAS) is None
    cluster.stop("dnd-2")
    answers = []
    while not answers or "@count" not in answers[-1]:
        answers.append(await chunks.unproven(cluster.root, chunks.MISSING_REPLICAS))
        assert answers[-1], "it was taken for whole"
        await asyncio.sleep(0.05)
    assert "will not show the loss of data node dnd-2" in answers[0]
    assert answers[-1] == "//sys/underreplicated_chunks/@count is 100"


async def test_a_node_is_not_taken_for_empty_before_secondary_cells_have_told_of_its_chunks():
    with Standalone(secondary=True) as cluster:
        fleet = ServerGroup(Yt(f"{cluster.create().url}/native/{NAMESPACE}/{NAME}", ""), "DataNode")
        assert await fleet.replicas_by_pod(await fleet.servers(["dnd-0"])) == {"dnd-0": 100}


async def test_a_zero_is_not_believed_while_a_stopped_node_keeps_its_lease_or_the_refresh_is_off(cluster):
    assert "dnd-1 is down, and the masters have it as online" in await chunks.why_counters_lag(cluster.root, ["dnd-1"])
    await cluster.root.set(f"{CHUNK_MANAGER}/enable_chunk_refresh", False)
    assert "stand still" in await chunks.why_counters_lag(cluster.root)
