"""A user's text that reaches a Cypress path is escaped, or refused first."""

import pytest
import yaml

from sauropod.clients.yt import YtFailure
from sauropod.cluster.cypress.patches import apply_patch_set
from sauropod.cluster.cypress.setup import SETUPS, prepare_log_delivery
from sauropod.cluster.hydra import read_cells
from sauropod.model import ypath
from sauropod.model.admission import check_spec
from sauropod.model.problems import SpecError
from sauropod.render.patches import PATCH_FILE, patch_config_map, replace
from tests.activities.simulated import serving
from tests.render.job_specs import AWKWARD, delivered, inputs, masters, server

NAMES = ("a/b", "x@y", "a", "a/queue", "*", "&", "[1]", "{k}", "\\x41", "end\\", "/", AWKWARD)


def delivering(*names, directory="//home/logs"):
    schedulers = server("Logs", structuredLoggers=delivered(*names))
    return inputs(timbertruck={"image": "sidecars:1", "directoryPath": directory}, schedulers=schedulers)


async def test_each_delivered_log_gets_the_queue_that_its_sidecar_writes_to():
    given = delivering(*NAMES, directory=r"//home/logs\@night")
    async with serving(given) as cluster:
        yt = cluster.client()
        await SETUPS["TabletNode"].run(yt, given, None)
        await cluster.until(lambda report: report["tablet_cells"]["sys"])
        await SETUPS["Timbertruck"].run(yt, given, "its-token")
        await prepare_log_delivery(yt, given)

        wanted = {f"scheduler-{name}" for name in NAMES}
        assert set(await yt.list(r"//home/logs\@night/export")) == wanted
        assert set(await yt.list(r"//home/logs\@night")) == wanted | {"export"}
        files = (each.get("data", {}) for each in cluster.components["sch"].objects)
        (config,) = (yaml.safe_load(text) for data in files for name, text in data.items() if name.endswith(".yaml"))
        paths = [log["yt_queue"][0][key] for log in config["json_logs"] for key in ("queue_path", "producer_path")]
        assert [await yt.get(f"{path}/@tablet_state") for path in paths] == ["mounted"] * 2 * len(NAMES)


@pytest.mark.parametrize(
    "directory", ["logs", "/home", "//", "//home/", "//a//b", "//a@b", "//a/@b", "//a[1]", "//a\\q"]
)
def test_a_delivery_directory_that_is_no_path_is_refused(directory):
    own = masters(timbertruck={"directoryPath": directory}, structuredLoggers=delivered("access"))
    for given, field in (
        (delivering("access", directory=directory), "spec"),
        (inputs(primaryMasters=own, timbertruck={"image": "sidecars:1"}), "spec.primaryMasters"),
    ):
        assert f"{field}.timbertruck.directoryPath" in [problem.path for problem in check_spec("rex", given.spec)]


@pytest.mark.parametrize(
    "patch",
    [
        '"//home/x@y"=[{op=add; path="/@a"; value=1}]',
        '"//home"=[{op=add; path="a"; value=1}; {op=add; path="/a/"; value=1}]',
        '"home"=[{op=remove; path="/a"}]',
        '"//home"=[{op=copy; path="/a"; from="//tmp/{b}"}]',
    ],
)
def test_a_patch_with_a_malformed_path_is_refused(patch):
    with pytest.raises(SpecError, match="is not a valid path"):
        patch_config_map(inputs({PATCH_FILE: f"{{{patch}}}"}))


@pytest.mark.parametrize("name", ["a" * 300, "я" * 150, "a\0b"])
def test_a_delivered_logs_name_must_fit_a_file_and_a_node(name):
    problems = check_spec("rex", delivering(name, directory=f"//home/{name * 400}").spec)
    paths = {problem.path for problem in problems}
    assert {"spec.schedulers.structuredLoggers[0].name", "spec.timbertruck.directoryPath"} <= paths


@pytest.mark.parametrize(
    "patch", ['"//%s"=[{op=remove}]', '"//a"=[{op=remove;path="/%s"}]', '"//a"=[{op=copy;from="//%s"}]', '"//%s"=1']
)
def test_a_patch_with_an_endless_path_is_refused_in_few_words(patch):
    with pytest.raises(SpecError, match="past the limit of 1,024") as refusal:
        patch_config_map(inputs({PATCH_FILE: "{" + patch % ("b" * 200_000) + "}"}))
    assert len(str(refusal.value)) < 300


def test_the_base_of_many_operations_is_checked_once(monkeypatch):
    checked, is_path = [], ypath.is_path
    monkeypatch.setattr(ypath, "is_path", lambda path: checked.append(len(path)) or is_path(path))
    operations = "".join(f'{{op=remove;path="/@a{at}"}};' for at in range(100))
    patch_config_map(inputs({PATCH_FILE: f'{{"//{"b" * 1000}"=[{operations}]}}'}))
    assert sum(length > 1000 for length in checked) == 1


async def test_a_patch_reaches_keys_that_hold_escaped_characters():
    async with serving(inputs()) as cluster:
        yt = cluster.client()
        await apply_patch_set(yt, {r"//tmp/a\/b": [replace(r"/@c\@d/e\/f/\x67", 1)]})
        assert await yt.list_with("//tmp", ["c@d"]) == {"a/b": {"c@d": {"e/f": {"g": 1}}}}


async def test_a_master_with_an_ipv6_host_address_is_read():
    given = inputs(hostNetwork=True, primaryMasters=masters(hostAddresses=["[::1]"]))
    async with serving(given) as cluster:
        (cell,) = await read_cells(cluster.client(), given.spec)
        assert [(peer.address, peer.is_active) for peer in cell.peers] == [("[::1]:9010", True)]


async def test_the_simulator_reads_paths_as_the_server_does():
    async with serving(inputs()) as cluster:
        root = cluster.root
        await root.set(r"//tmp/\\\/\@\&\*\[\{\x41]}é", 1)
        assert await root.list("//tmp") == ["\\/@&*[{A]}é"]
        for path in ("a@b", "a*", "a[0]", "a{b}", r"a\q", r"a\x4", "a\\", "a&b", "a/", "/a", "@a/@b", "@/a"):
            with pytest.raises(YtFailure, match="Malformed YPath"):
                await root.set(f"//tmp/{path}", 1, recursive=True)
        with pytest.raises(YtFailure, match="no child or attribute"):
            await root.set("//tmp/@a/b", 1, recursive=True)
