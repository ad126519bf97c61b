"""`plan` for a resource that does not exist yet foresees what the worker would refuse."""

import json

import pytest

from sauropod.cli.plan_view import preview_lines
from sauropod.cli.preview import preview
from sauropod.clients.context import Context
from sauropod.model import marks
from sauropod.model.files import load_resources
from sauropod.model.problems import SpecError
from sauropod.store.revisions import Revisions
from tests.activities.memory import MemoryKube
from tests.harness import specs
from tests.model.situations import rendering

METADATA = {"name": "rex", "namespace": "yt"}
TWEAKED = {"configOverrides": {"name": "tweaks"}}


async def planned(kube, annotations=None, **fields):
    metadata = METADATA | {"annotations": annotations or {}}
    document = {"apiVersion": marks.API_VERSION, "kind": "Ytsaurus", "metadata": metadata}
    [file] = load_resources(json.dumps(document | {"spec": specs.small(**fields)}).encode())
    before = dict(kube.objects)
    result = await preview(Context(kube), file)
    assert kube.objects == before and result.has_changes
    return bool(result.refused), "\n".join(preview_lines(result))


def claims():
    labels = ({marks.POD_SELECTOR: f"rex-yt-{each}"} for each in ("master", "data-node"))
    return [
        {"kind": "PersistentVolumeClaim", "metadata": {"name": str(at), "labels": each}}
        for at, each in enumerate(labels)
    ]


def stored(uid):
    return {"apiVersion": marks.API_VERSION, "kind": "Ytsaurus", "metadata": METADATA | {"uid": uid}}


def tweaks(data):
    return {"kind": "ConfigMap", "metadata": {"name": "tweaks"}, "data": data}


async def test_another_image_over_kept_claims_is_refused():
    kube = MemoryKube(*claims())
    await Revisions(kube, stored("earlier")).apply(rendering(specs.small()).revisions.values())
    is_refused, text = await planned(kube, coreImage=specs.NEW)
    assert is_refused and f"whose masters ran {specs.OLD}" in text and "is created" not in text
    assert not (await planned(kube))[0]


async def test_so_it_is_for_a_resource_that_has_not_started_on_them_yet():
    with pytest.raises(SpecError, match="cannot start on the data"):
        await planned(MemoryKube(stored("waiting"), *claims()))


async def test_kept_claims_without_a_revision_need_the_annotation():
    assert (await planned(MemoryKube(*claims())))[0]
    assert not (await planned(MemoryKube(*claims()), {marks.KEPT_DATA_IMAGE: specs.OLD}))[0]


@pytest.mark.parametrize(
    ("objects", "is_refused", "words"),
    [
        ([], True, "the ConfigMap tweaks does not exist"),
        ([tweaks({"ytserver-master.yson": "{"})], True, "is not YSON"),
        ([tweaks({"misspelt.yson": "{}"})], False, "key misspelt.yson"),
        ([tweaks({}), {"kind": "Ytsaurus", "metadata": {"name": "other"}}], True, "already holds the cluster other"),
    ],
)
async def test_the_namespace_is_read(objects, is_refused, words):
    refused, text = await planned(MemoryKube(*objects), **TWEAKED)
    assert refused == is_refused and words in text


async def test_it_says_what_it_may_not_check():
    kube = MemoryKube(*claims())
    kube.forbidden = {"PersistentVolumeClaim"}
    is_refused, text = await planned(kube)
    assert not is_refused and "is created" in text and "could not be checked" in text
