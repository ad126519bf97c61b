"""Rows of dynamic tables, through the official client and the `yt` command."""

import hashlib
import json
import subprocess

import pytest
from yt.wrapper import YtResponseError

from tests.sandbox.standalone import Standalone

TABLE = "//tmp/table"
SCRIPT = """
set -e
yt create table //tmp/table --attributes \
  '{dynamic=%true; schema=[{name=key; type=string; sort_order=ascending}; {name=value; type=int64}]}' >/dev/null
yt mount-table //tmp/table --sync
echo '{key=a; value=1}; {key=b; value=2}' | yt insert-rows //tmp/table --format yson
echo '{"key": "b"}' | yt lookup-rows //tmp/table --format json
yt select-rows 'key from [//tmp/table] limit 1' --format json
"""
SCHEMA = [{"name": "key", "type": "string", "sort_order": "ascending"}, {"name": "value", "type": "int64"}]


def refused(code, function, *arguments):
    with pytest.raises(YtResponseError) as caught:
        function(*arguments, format="json")
    return caught.value.contains_code(code)


def test_rows_need_a_healthy_cell_and_outlast_the_cells():
    with Standalone() as cluster:
        root, rows = cluster.create().native(), [{"key": "é", "value": 1}]
        root.create("user", attributes={"name": "ann"})
        root.create(
            "map_node", f"//sys/cypress_tokens/{hashlib.sha256(b'ann').hexdigest()}", attributes={"user": "ann"}
        )
        ann, rows_format = cluster.client("ann"), "<encode_utf8=%false>json"
        ann.config["dynamic_table_retries"]["enable"] = False
        ann.create("table", TABLE, attributes={"dynamic": True, "schema": SCHEMA})
        assert refused(1702, ann.insert_rows, TABLE, [{"key": "a"}])
        ann.mount_table(TABLE, sync=True)
        ann.insert_rows(TABLE, rows, format=rows_format)
        assert refused(1, ann.insert_rows, TABLE, [{"key": "a"}, {"value": 2}])

        root.set("//sys/@config/enable_safe_mode", True)
        assert refused(906, ann.insert_rows, TABLE, [{"key": "a"}])
        assert list(ann.lookup_rows(TABLE, [{"key": "é"}, {"key": "a"}], format=rows_format)) == rows
        cluster.remove_cells()
        assert refused(1702, ann.select_rows, f"* from [{TABLE}]")
        cluster.add_cells()
        assert list(ann.select_rows(f"* from [{TABLE}]", format=rows_format)) == rows


def test_rows_through_the_yt_command(tmp_path):
    with Standalone() as cluster:
        environment = cluster.create().environment() | {"HOME": str(tmp_path), "YT_USE_HOSTS": "0"}
        result = subprocess.run(["bash", "-c", SCRIPT], env=environment, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        assert list(map(json.loads, result.stdout.splitlines())) == [{"key": "b", "value": 2}, {"key": "a"}]
