"""The Jobs that pull an update's images onto a node, and read reigns from master binaries."""

from collections.abc import Collection, Sequence

from sauropod.model import marks
from sauropod.model.components import KINDS
from sauropod.model.rendered import Manifest
from sauropod.model.spec import YtsaurusSpec
from sauropod.model.wire import digest

DEFAULT_PULLS = 100
_MASTER = KINDS["Master"].binary
_PROBE = f"{{ {_MASTER} --compatibility-info; {_MASTER} --version; }} >/dev/termination-log 2>&1; true"
_PLACEMENT = ("nodeSelector", "tolerations")


def concurrent_pulls(spec: YtsaurusSpec) -> int:
    """How many nodes pull at once: the lowest `concurrency` of the plan's ImageHeater entries."""
    heaters = (each for each in spec.update_plan or () if each.component and each.component.type == "ImageHeater")
    return min((each.concurrency for each in heaters if each.concurrency), default=DEFAULT_PULLS)


def preflight_job(
    cluster: Manifest, run: str, node: str | None, model: Manifest, images: Sequence[str], probed: Collection[str]
) -> Manifest:
    """One container for each image. Without a node, it is placed like `model`, the spec of the pods that need them."""
    labels = {marks.CLUSTER: cluster["metadata"]["name"], marks.PREFLIGHT: run}
    containers = [
        {
            "name": f"image-{index}",
            "image": image,
            "command": ["/bin/sh", "-c", _PROBE if image in probed else "true"],
            "resources": {"requests": {"cpu": "0", "memory": "0"}, "limits": {"cpu": "1", "memory": "1Gi"}},
        }
        for index, image in enumerate(images)
    ]
    pinned: Manifest = {"nodeName": node, "tolerations": [{"operator": "Exists"}]}
    pod: Manifest = {
        "containers": containers,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 0,
        "automountServiceAccountToken": False,
        **{key: model[key] for key in ("imagePullSecrets", "securityContext") if key in model},
        **(pinned if node else {key: model[key] for key in _PLACEMENT if key in model}),
    }
    metadata = {"name": f"yt-preflight-{digest([run, pod])}", "namespace": cluster["metadata"]["namespace"]}
    # A service mesh's sidecar would keep the pod from ever finishing.
    template = {"metadata": {"labels": labels | {"sidecar.istio.io/inject": "false"}}, "spec": pod}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": metadata | {"labels": labels},
        "spec": {"backoffLimit": 0, "template": template},
    }
