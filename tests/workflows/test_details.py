"""What Temporal's web UI is given to show."""

from sauropod.model.details import plan_details, progress_details
from sauropod.model.progress import Progress
from sauropod.model.wire import utcnow
from tests.harness import specs
from tests.model.test_outlook import update_at


def test_the_plan_names_both_images_and_stays_within_temporals_limit():
    plan = update_at("remove_pods").plan
    assert f"from `{specs.OLD}` to `{specs.NEW}`" in plan_details("yt-1", plan)
    plan.targets = [plan.targets[0].model_copy(update={"new_image": f"`{n}" + "x" * 999}) for n in range(500)]
    details = plan_details("yt-1", plan)
    assert len(details) < 20_000 and details.count("`") % 2 == 0 and "``" not in details


def test_the_details_say_that_the_cluster_is_down_and_when_a_failure_is_rolled_back():
    update = update_at("create_masters")
    update.status.failing_since = utcnow().replace(hour=0, minute=0, second=0)
    details = progress_details(Progress.of(update), "")
    assert details.startswith("**THE CLUSTER IS DOWN**") and "00:01:00 UTC, the update is rolled back" in details
    assert "**Signals it takes now:** `pause, cancel`" in details

    update.journal.point_of_no_return = utcnow()
    details = progress_details(Progress.of(update), "")
    assert "UTC, the update stalls" in details and "**Signals it takes now:** `pause`" in details
