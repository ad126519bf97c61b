"""Temporal is away, or has forgotten everything."""

import pytest

from tests.harness import specs

pytestmark = pytest.mark.exclusive


def test_the_status_tells_of_an_outage_and_a_request_outlasts_it(sandbox, cluster, worker, running):
    first = running()
    cluster.configure(stuck_cell_removal=True)
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("have yet to go")
    sandbox.stop_temporal()
    try:
        assert "cannot use Temporal" in cluster.wait_for_condition("TemporalReachable", "False")["message"]
        first.kill()
        second = worker()  # it starts during the outage, and keeps trying
        assert "The request is recorded" in cluster.command("cancel").stdout
        assert "cannot use Temporal" in cluster.command("status").stdout
        assert second.is_running and not cluster.report()["serving"]
    finally:
        sandbox.wipe_temporal()
    cluster.wait_for_state("UpdateBlocked")
    assert "TemporalReachable" not in cluster.conditions
    cluster.assert_serves(specs.OLD, cluster.first_cells)
    assert [each["route"] for each in cluster.record()["status"]["requests"]] == ["sauropod-cli"]
