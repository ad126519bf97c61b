"""The client wrapper against the simulator. `test_yt_transport.py` covers proxies that misbehave."""

import asyncio
import json

import pytest

from sauropod.clients.yt import NOT_FOUND, READ_ONLY, SAFE_MODE, YtFailure
from sauropod.model.rendered import TaskName
from sauropod.render import yson
from tests.activities.simulated import serving
from tests.render.job_specs import AWKWARD, inputs, masters


@pytest.fixture
async def cluster():
    async with serving(inputs()) as cluster:
        yield cluster


async def test_values_come_back_plain_and_with_their_types(cluster):
    yt = cluster.client()
    value = {AWKWARD: [AWKWARD, True, 1, yson.Unsigned(2), 0.1234567891, None, {}], "bytes": "\udcff"}
    await yt.set("//tmp/@value", value)
    read = await yt.get("//tmp/@value")
    assert json.dumps(read, sort_keys=True) == json.dumps(value, sort_keys=True)
    assert [type(item) for item in read[AWKWARD]] == [type(item) for item in value[AWKWARD]]


async def test_nodes_are_created_listed_and_removed(cluster):
    yt = cluster.client()
    node_id = await yt.create("map_node", "//tmp/a/b", {"colour": "red"}, recursive=True)
    await yt.create("map_node", "//tmp/a/c")
    assert await yt.get("//tmp/a/b/@id") == node_id
    assert sorted(await yt.list("//tmp/a")) == ["b", "c"]
    assert await yt.list_with("//tmp/a", ["colour"]) == {"b": {"colour": "red"}, "c": {}}

    assert await yt.exists("//tmp/a/b") is True
    await yt.remove("//tmp/a/b")
    await yt.remove("//tmp/a/b")
    assert await yt.exists("//tmp/a/b") is False
    assert await yt.get("//tmp/a/b", default=None) is None
    for attempt in (yt.get("//tmp/a/b"), yt.remove("//tmp/a/b", missing_ok=False)):
        with pytest.raises(YtFailure) as caught:
            await attempt
        assert NOT_FOUND in caught.value.codes and not caught.value.retryable


async def test_a_pinned_mutation_whose_reply_is_lost_applies_once(cluster):
    yt = cluster.client()
    cluster.configure(faults=[{"command": "create", "effect": "lose_reply"}])
    with pytest.raises(YtFailure) as caught:
        await yt.create("tablet_cell", mutation_key="first")
    assert caught.value.retryable
    assert [await yt.create("tablet_cell", mutation_key="first")] == await yt.list("//sys/tablet_cells")


async def test_safe_mode_and_a_bad_token_are_final(cluster):
    await cluster.model_job("ui", TaskName.USER)
    await cluster.client().set("//sys/@config/enable_safe_mode", True)
    for token, code in (("token-of-yt-ui-secret", SAFE_MODE), ("unknown", 111)):
        with pytest.raises(YtFailure) as caught:
            await cluster.client(token).set("//tmp/@a", 1)
        assert code in caught.value.codes and not caught.value.retryable


async def test_read_only_cells_answer_reads_that_skip_the_sync():
    async with serving(inputs(secondaryMasters=[masters(2)])) as cluster:
        yt = cluster.client()
        built = await yt.call("build_master_snapshots", set_read_only=True, wait_for_snapshot_completion=True)
        assert len({each["cell_id"] for each in built}) == 2
        root, name = cluster.root, "//sys/@cluster_name"
        # A proxy syncs the cells to look up a token, so only the native driver can skip the sync.
        for attempt in (root.get(name, default=None), root.set("//tmp/@a", 1), yt.get(name, sync=False)):
            with pytest.raises(YtFailure) as caught:
                await attempt
            assert READ_ONLY in caught.value.codes and not caught.value.retryable
        assert await root.get(name, sync=False) == "rex"


async def test_a_patient_proxy_answers_once_the_masters_have_a_leader():
    async with serving(inputs()) as cluster:
        cluster.configure(patient_proxies=True)
        cluster.stop("Master")
        waiting = asyncio.create_task(cluster.client().exists("//sys"))
        with pytest.raises(YtFailure) as failure:
            await cluster.client().exists("//sys", timeout=0.5)
        assert failure.value.timed_out and not waiting.done()
        await cluster.start("Master")
        assert await waiting
