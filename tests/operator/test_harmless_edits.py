"""Edits that cannot work, or that change no value, stop no pod. Free text stays out of what is stored."""

import json

import pytest
import yaml

from sauropod.clients.kube import Kube, KubeError
from tests.harness import specs

MASTER = "ytserver-master.yson"


def test_refused_and_harmless_edits_stop_no_pod(cluster, running):
    def override(text):
        cluster.api.patch("configmaps", "tuning", {"data": {MASTER: text}})

    def refused(text):
        cluster.wait_for(lambda: text in (cluster.condition("Stalled") or {}).get("message", ""), f"refusal of {text}")
        assert cluster.condition("Ready", "False")

    def config():
        return cluster.api.get("configmaps", "yt-master-config")["data"][MASTER]

    cluster.api.create("configmaps", {"metadata": {"name": "tuning"}})
    running(specs.small(dataNodes=[specs.data_nodes(3)], configOverrides={"name": "tuning"}, jobImage="job:1"))
    assert "spec.jobImage: has no effect" in cluster.condition("FieldsWithoutEffect")["message"]

    override("{a={b=[" + "u1;" * 80_000 + "]}}")
    refused(f"spec.configOverrides: key {MASTER}")
    cluster.edit(tabletNodes=[{"instanceCount": 1, "resources": {"requests": {"cpu": 2}, "limits": {"cpu": 1}}}])
    refused("spec.tabletNodes[0].resources.requests.cpu")

    first = config()
    override("{}")
    cluster.edit(tabletNodes=[{"instanceCount": 1}], jobImage=None)
    cluster.wait_for(lambda: config() != first and cluster.condition("Ready"), "the new layout")
    assert not {"FieldsWithoutEffect", "ChangesPending"} & cluster.conditions.keys()

    second = config()
    cluster.edit(dataNodes=[specs.data_nodes(5)])
    cluster.wait_for(lambda: len(cluster.pods("data-node")) == 5 and cluster.condition("Ready"), "five data nodes")
    assert cluster.condition("ChangesPending") and config() == second
    assert (cluster.updates(), cluster.restarted_since(cluster.first_pods)) == ([], set())


def test_free_text_is_shown_only_on_request_and_never_stored(cluster, running):
    running()
    spec = specs.small(discovery={"instanceCount": 1, "podAnnotations": {"dsn": "pg://me:hunter2@db"}})
    file = yaml.safe_dump(cluster.manifest(spec))
    for options, is_shown in (([], False), (["-o", "json"], False), (["--show-values"], True)):
        printed = cluster.sauropod("plan", "-f", "-", *options, input=file, check=False).stdout
        assert "annotations/dsn" in printed and ("hunter2" in printed) == is_shown
    cluster.apply(spec)
    cluster.wait_for(lambda: cluster.record()["status"].get("outcome") == "Succeeded", "the update")
    stored = json.dumps([cluster.updates(), [each["status"] for each in cluster.history()], cluster.api.list("events")])
    assert "annotations/dsn" in stored and "hunter2" not in stored


async def test_the_api_servers_refusal_quotes_no_free_text(api, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(api.kubeconfig))
    annotations = {"controller.kubernetes.io/pod-deletion-cost": "hunter2"}
    metadata = {"name": "a", "namespace": api.namespace, "annotations": annotations}
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": {"containers": [{"name": "a", "image": "a"}]},
    }
    async with Kube.connect() as kube:
        with pytest.raises(KubeError, match=r'pod-deletion-cost.*Invalid value: "<hidden>"'):
            await kube.create(pod)
