"""The kubelet never starts a pod whose host name is its full DNS name, if that is over 64 characters."""

import pytest

from sauropod.model.problems import SpecError
from sauropod.model.rendered import Inputs
from sauropod.model.spec import YtsaurusSpec
from sauropod.render.rendering import rendering_of
from tests.harness import specs

FITS = "n" * (64 - len("dnd-ssd-9.data-nodes-ssd..svc.cluster.local"))


def inputs(namespace=FITS, count=10, domain="cluster.local", **group):
    spec = YtsaurusSpec.model_validate(specs.small(dataNodes=[specs.data_nodes(count, name="ssd", **group)]))
    return Inputs(name="yt", namespace=namespace, spec=spec, cluster_domain=domain)


@pytest.mark.parametrize("change", [{"namespace": FITS + "n"}, {"count": 11}, {"domain": "cluster.locale"}])
def test_one_character_too_many_is_refused_by_name(change):
    with pytest.raises(SpecError, match=r"spec.dataNodes\[0\].*dnd-ssd-\d+\.data-nodes-ssd.* 65 .*setHostnameAsFqdn"):
        rendering_of(inputs(**change))


@pytest.mark.parametrize("change", [{}, {"count": 11, "setHostnameAsFqdn": False}, {"count": 11, "hostNetwork": True}])
def test_a_pod_that_can_start_is_admitted(change):
    assert rendering_of(inputs(**change)).components["dnd-ssd"].replicas >= 10
