"""Which volumes that an earlier cluster has left may be started on, and with which image."""

import pytest

from sauropod.cluster.reconcile.kept_data import Kept, judge
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Inputs
from sauropod.render.rendering import rendering_of
from tests.harness import specs

ON_THE_NODE = specs.masters(volumeClaimTemplates=[], volumes=[{"name": "data", "hostPath": {"path": "/yt"}}])
IN_MEMORY = specs.masters(volumeClaimTemplates=[], volumes=[{"name": "data", "emptyDir": {}}])
BOTH = ("master", "data-node")


def verdict(image, claims, *, earlier=specs.OLD, masters=None, named=None, held=(), **metadata):
    def rendered(image):
        spec = specs.small(coreImage=image, primaryMasters=masters or specs.masters())
        return rendering_of(Inputs.model_validate({"name": "yt", "namespace": "ns", "spec": spec}))

    found = [{"metadata": {"name": each, "labels": {"yt_component": f"yt-yt-{each}"}, **metadata}} for each in claims]
    resource = {"metadata": {"annotations": {"sauropod.dev/kept-data-image": named}}}
    try:
        return judge(resource, rendered(image), [*rendered(earlier).revisions.values()] if earlier else [], found, held)
    except SpecError as error:
        return str(error)


@pytest.mark.parametrize(
    ("kept", "image", "claims", "options"),
    [
        (Kept.NOTHING, specs.NEW, (), {}),
        (Kept.NOTHING, specs.NEW, BOTH, {"deletionTimestamp": "2026-01-01T00:00:00Z"}),
        (Kept.NOTHING, specs.NEW, ("data-node",), {"masters": IN_MEMORY}),
        (Kept.NOTHING, specs.NEW, (), {"masters": ON_THE_NODE, "earlier": None}),
        (Kept.CLAIMS, specs.OLD, BOTH, {}),
        (Kept.CLAIMS, specs.NEW, BOTH, {"held": [specs.NEW]}),
        (Kept.HOST_PATHS, specs.OLD, (), {"masters": ON_THE_NODE}),
        (Kept.UNRECORDED, specs.OLD, BOTH, {"earlier": None, "named": specs.OLD}),
        (Kept.UNRECORDED, specs.NEW, BOTH, {"named": f"{specs.NEW} instead of {specs.OLD}"}),
    ],
)
def test_it_may_start(kept, image, claims, options):
    assert verdict(image, claims, **options) is kept


@pytest.mark.parametrize(
    ("words", "image", "claims", "options"),
    [
        (f"whose masters ran {specs.OLD}", specs.NEW, BOTH, {}),
        (f"whose masters ran {specs.NEW}", specs.OLD, BOTH, {"earlier": specs.NEW}),
        (f"whose masters ran {specs.NEW}", specs.OLD, BOTH, {"earlier": specs.NEW, "named": specs.OLD}),
        ("hostPath", specs.NEW, (), {"masters": ON_THE_NODE}),
        ("nothing tells which image", specs.NEW, BOTH, {"earlier": None, "named": specs.OLD}),
        ("empty masters would destroy", specs.OLD, ("data-node",), {}),
        ("empty masters would destroy", specs.OLD, ("data-node",), {"earlier": None, "named": specs.OLD}),
    ],
)
def test_it_is_refused(words, image, claims, options):
    assert words in verdict(image, claims, **options)
