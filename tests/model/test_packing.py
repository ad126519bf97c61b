"""Revisions take room for their groups plus their overrides, not for the product."""

import json
import random
from functools import partial

import pytest

from sauropod.model import packing
from sauropod.model.rendered import Inputs
from sauropod.render.rendering import rendering_of
from sauropod.store.revisions import first_large_file
from tests.harness import specs


def rendered(groups, override):
    nodes = [specs.data_nodes(name=f"g{n}") for n in range(groups)]
    spec = specs.small(dataNodes=nodes, configOverrides={"name": "overrides"})
    overrides = {"ytserver-data-node.yson": override} if override else {}
    return rendering_of(Inputs.model_validate({"name": "yt", "namespace": "ns", "spec": spec, "overrides": overrides}))


def stored_size(rendering):
    """Also checks that each opens as it was."""
    size, parts = 0, {}
    for revision in rendering.revisions.values():
        data, own = packing.pack(revision, partial(first_large_file, revision))
        text, parts = json.dumps(data), parts | own
        assert packing.parts_of(data) == sorted(own)
        opened = packing.unpack(json.loads(text), own)
        assert (opened.name, opened.model_dump()) == (revision.name, revision.model_dump())
        size += len(text)
    return size + sum(map(len, parts.values()))


OVERRIDES = {
    "a map": "{a={" + ";".join(f"key{n}={n}" for n in range(3000)) + "}}",
    "a list with few distinct lines": "{z=[" + ";".join(random.Random(1).choices("01", k=8000)) + "]}",
    "one string": '{m="' + "é\\n" * 20000 + '"}',
}


@pytest.mark.parametrize("override", OVERRIDES.values(), ids=OVERRIDES)
def test_another_group_does_not_store_the_override_or_the_spec_again(override):
    few, many = (stored_size(rendered(groups, override)) for groups in (15, 30))
    assert (many - few) / 15 < 8000


def test_a_small_revision_is_stored_whole():
    for revision in rendered(1, None).revisions.values():
        assert packing.pack(revision, lambda _: None) == (revision.model_dump(by_alias=True), {})


def test_any_text_survives_as_edits_of_any_other():
    rng, revision = random.Random(1), rendered(1, None).revisions["ms"]
    for _ in range(30):
        model, text = ("".join(rng.choices(["a\n", "b\r\n", "c", "\u2028", "\n"], k=14000)) for _ in range(2))
        original = revision.with_objects([{"kind": "ConfigMap", "data": {"file": text}}])
        assert packing.unpack(*packing.pack(original, {"file": model}.get)).objects == original.objects
