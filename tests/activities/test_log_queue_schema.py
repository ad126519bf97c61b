"""A log's queue has the columns that the upstream operator gives it, which the sidecar is known to write to."""

from sauropod.cluster.cypress.setup import SETUPS, prepare_log_delivery
from tests.activities.simulated import serving
from tests.activities.test_names_in_paths import delivering


async def test_text_columns_are_utf8_and_meta_is_optional_yson():
    given = delivering("access")
    async with serving(given) as cluster:
        yt = cluster.client()
        await SETUPS["TabletNode"].run(yt, given, None)
        await cluster.until(lambda report: report["tablet_cells"]["sys"])
        await prepare_log_delivery(yt, given)
        columns = [await yt.get(f"//home/logs/scheduler-access/queue/@schema/{index}") for index in range(4)]
    assert [column.get("type") for column in columns] == ["utf8", "utf8", "utf8", None]
    assert columns[3] == {"name": "meta", "type_v3": {"type_name": "optional", "item": "yson"}}
