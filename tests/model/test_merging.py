"""What a write makes of an object that others have written to as well."""

from copy import deepcopy

from sauropod.cluster.objects import is_intact
from sauropod.model import marks
from sauropod.model.drift import acceptance, template_matches
from sauropod.model.merging import OWN_SPEC_FIELDS, merged
from sauropod.model.rendered import Inputs
from sauropod.model.spec import YtsaurusSpec
from sauropod.render.cluster import render_cluster
from tests.harness import specs


def workload(notes=None, **pod):
    template = {"metadata": {"annotations": notes} if notes else {}, "spec": pod}
    return {"kind": "StatefulSet", "metadata": {"name": "ms"}, "spec": {"template": template}}


def service(**spec):
    return {"kind": "Service", "metadata": {"name": "lb"}, "spec": {"type": "LoadBalancer"} | spec}


def test_every_field_that_is_rendered_counts_as_ours():
    spec = YtsaurusSpec.model_validate(specs.complete())
    components = render_cluster(Inputs(name="yt", namespace="ns", spec=spec)).values()
    assert {key for each in components for made in each.objects for key in made.get("spec", {})} <= OWN_SPEC_FIELDS


def test_only_our_keys_leave_a_map_that_we_stop_rendering():
    server = [{"name": "server", "image": "a"}]
    old = workload({"ours": "1"}, containers=server, nodeSelector={"pool": "a"})
    live = workload({"ours": "1", "theirs": "2"}, containers=server, nodeSelector={"pool": "a", "zone": "b"})
    expected = workload({"theirs": "2"}, containers=server, nodeSelector={"zone": "b"})
    assert merged(live, workload(containers=server), [old]) == expected


def test_a_container_keeps_what_others_gave_it_but_no_default_of_its_old_image():
    old = workload(containers=[{"name": "server", "image": "a:latest", "args": ["x"]}])
    live = deepcopy(old)
    live["spec"]["template"]["spec"]["containers"][0] |= {"imagePullPolicy": "Always", "workingDir": "/tmp"}
    written = merged(live, workload(containers=[{"name": "server", "image": "a:2"}]), [old])
    assert written == workload(containers=[{"name": "server", "image": "a:2", "workingDir": "/tmp"}])


def test_a_hand_edit_of_our_part_of_a_pod_is_undone_whole():
    ours = workload(containers=[{"name": "server"}], volumes=[{"name": "config"}])
    debug = [{"name": "debug", "volumeMounts": [{"name": "scratch"}]}]
    live = workload(
        containers=[{"name": "server"}], volumes=[{"name": "config"}, {"name": "scratch"}], initContainers=debug
    )
    assert merged(live, ours, [ours]) == ours


def test_a_takeovers_revision_does_not_make_the_fields_of_others_ours():
    found = service(ports=[{"name": "http", "port": 80}], loadBalancerSourceRanges=["10.0.0.0/8"])
    live = service(ports=[{"name": "http", "port": 80}], loadBalancerSourceRanges=["10.1.0.0/16"])
    assert is_intact(found, live)
    written = merged(live, service(ports=[{"name": "http", "port": 81}]), [found])
    assert written == service(ports=[{"name": "http", "port": 81}], loadBalancerSourceRanges=["10.1.0.0/16"])


def test_the_write_carries_the_version_that_was_read():
    live = service() | {"metadata": {"name": "lb", "uid": "u", "resourceVersion": "7"}}
    assert merged(live, service(), [service()])["metadata"] == live["metadata"]


def test_a_rollout_restart_is_no_hand_edit_of_a_template_that_a_webhook_rewrites():
    ours, mirrored = workload(containers=[{"image": "a"}]), workload(containers=[{"image": "mirror/a"}])
    restarted = workload({marks.RESTARTED_AT: "now"}, containers=[{"image": "mirror/a"}])
    restarted["metadata"]["annotations"] = {marks.ACCEPTED: acceptance(ours, mirrored)}
    assert template_matches(ours, restarted)
