"""The scripts that ask the masters about themselves, run under bash with the real `yt` command."""

import asyncio
from dataclasses import replace

import pytest

from sauropod.clients.yt import YtFailure
from tests.activities.simulated import new_masters
from tests.activities.test_job_scripts import Pods
from tests.render.job_specs import inputs, masters

CELLS = {"primaryMasters": masters(instanceCount=3), "secondaryMasters": [masters(2)]}


async def test_the_snapshot_report_names_each_master_and_is_the_one_that_the_simulator_gives(tmp_path):
    async with new_masters(inputs(**CELLS)) as cluster:
        cluster.configure(snapshotless_masters=["ms-1"], failing_snapshots=1)
        with pytest.raises(YtFailure):  # it leaves a cell read-only with no snapshot, which the script must mend
            await cluster.root.call("build_master_snapshots", set_read_only=True, wait_for_snapshot_completion=True)
        pods, report = Pods(cluster, tmp_path), tmp_path / "report"
        task = pods.tasks["ms", "build-snapshots"]
        data = {key: text.replace("/dev/termination-log", str(report)) for key, text in task.config_map["data"].items()}
        pods.tasks["ms", "build-snapshots"] = replace(task, config_map=task.config_map | {"data": data})
        await pods.run("ms", "build-snapshots")
        assert report.read_text() == "1 ms-0=1 ms-1= ms-2=1\n2 ms-2-0=2\ntablet_cells count=0\n"
        assert report.read_text() == cluster.simulator.termination_message(cluster.job_pod("ms", "build-snapshots"))
        assert cluster.report()["read_only"]


async def test_the_wait_for_masters_ends_only_with_an_active_quorum(tmp_path):
    given = inputs(primaryMasters=masters(instanceCount=3))
    async with new_masters(given) as cluster:
        cluster.configure(isolated_images=[given.spec.core_image])
        waiting = asyncio.create_task(Pods(cluster, tmp_path).run("ms", "await-masters"))
        assert not (await asyncio.wait([waiting], timeout=4))[0]
        cluster.configure(isolated_images=[])
        assert "Master cell 1 has an active quorum" in await waiting
