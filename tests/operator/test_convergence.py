"""However a cluster came to a spec, it ends with the objects that creating that spec gives."""

import contextlib
import copy
import json
import os
import random

import pytest

from tests.harness import Cluster, specs

SEEDS = range(int(os.environ.get("SEEDS", 3)))
LOGGER = {"name": "debug", "minLogLevel": "debug", "writerType": "file"}
SIDECAR = json.dumps({"name": "tail", "image": "busybox:1"})
PROXY = {"instanceCount": 1, "role": "extra"}
UI = {"instanceCount": 1, "image": "ghcr.io/ytsaurus/ui:stable", "serviceType": "ClusterIP"}

OF_A_GROUP = {
    "resources": [{"limits": {"cpu": "2", "memory": "4Gi"}}, {"requests": {"cpu": "1", "memory": "3Gi"}}],
    "podLabels": [{"team": "storage"}, {"tier": "gold"}],
    "podAnnotations": [{"note": "it's $(here)"}],
    "tolerations": [[{"key": "dedicated", "operator": "Exists"}]],
    "nodeSelector": [{"topology.kubernetes.io/zone": "zone-a"}],
    "loggers": [[LOGGER]],
    "monitoringPort": [12000],
    "terminationGracePeriodSeconds": [45],
}
OF_THE_CLUSTER = {
    "podLabels": [{"owner": "sre"}],
    "extraPodAnnotations": [{"scrape": "true"}],
    "imagePullSecrets": [[{"name": "registry"}]],
    "forceTcp": [False],
    "useIpv4": [True],
    "ui": [UI, UI | {"instanceCount": 2, "theme": "dark"}],
    "rpcProxies": [[PROXY], [PROXY | {"serviceType": "ClusterIP"}], [PROXY | {"role": "heavy", "instanceCount": 2}]],
    "masterCaches": [{"instanceCount": 1}],
}


def toggle(rng, target, choices):
    field = rng.choice(sorted(choices))
    if target.pop(field, None) is None or rng.random() < 0.3:
        target[field] = copy.deepcopy(rng.choice(choices[field]))


def edit_a_group(rng, spec):
    lists = (spec[field] for field in ("httpProxies", "dataNodes", "tabletNodes", "execNodes"))
    groups = [spec["discovery"], spec["primaryMasters"], spec["schedulers"], *(rng.choice(each) for each in lists)]
    toggle(rng, rng.choice(groups), OF_A_GROUP)


def edit_the_cluster(rng, spec):
    toggle(rng, spec, OF_THE_CLUSTER)


def scale(rng, spec):
    group = rng.choice([spec["discovery"], spec["httpProxies"][0], spec["tabletNodes"][0], spec["execNodes"][0]])
    group["instanceCount"] = 3 - group["instanceCount"]


def rename(rng, spec):
    rng.choice([spec["tabletNodes"][0], spec["execNodes"][0]])["name"] = rng.choice(["a", "b", "c"])


def grow_a_claim(rng, spec):
    requests = spec["dataNodes"][0]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]
    requests["storage"] = f"{int(requests['storage'].removesuffix('Gi')) + rng.randint(1, 9)}Gi"


def edit_a_service(rng, spec):
    spec["httpProxies"][0]["serviceType"] = rng.choice(["ClusterIP", "NodePort"])


def edit_sidecars(rng, spec):
    toggle(rng, spec["execNodes"][0], {"sidecars": [[SIDECAR]], "tags": [["gpu"]], "rack": ["r1"]})


def upgrade(_, spec):
    spec["coreImage"] = specs.PATCHED if spec["coreImage"] == specs.OLD else specs.NEW


EDITS = (edit_a_group, edit_a_group, edit_the_cluster, edit_the_cluster)
EDITS += (scale, rename, grow_a_claim, edit_a_service, edit_sidecars, upgrade)


def edited(rng, spec):
    spec = copy.deepcopy(spec)
    for edit in rng.choices(EDITS, k=rng.randint(2, 8)):
        edit(rng, spec)
    return spec


@pytest.mark.parametrize("seed", SEEDS)
def test_updating_ends_as_creating_does(seed, sandbox, cluster, worker):
    rng = random.Random(seed)
    a = edited(rng, specs.small(**specs.compute()))
    b = edited(rng, a)
    with sandbox.namespace() as other, contextlib.closing(Cluster(sandbox, other)) as created:
        worker(SAUROPOD_NAMESPACES=f"{cluster.namespace},{other}")
        created.apply(b)
        cluster.create(a)
        cluster.apply(b)
        cluster.wait_for_state("Running")
        created.wait_for_state("Running")
        assert cluster.shape() == created.shape()
        assert cluster.report()["violations"] == []
