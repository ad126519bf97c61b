"""What the pods of masters and master caches have beyond any server's."""

from sauropod.model.components import Group
from sauropod.model.rendered import Manifest
from sauropod.model.spec import MastersSpec
from sauropod.render import names as n
from sauropod.render import pods
from sauropod.render.names import Names
from sauropod.render.objects import scripts
from sauropod.render.objects.servers import CONFIG_TEMPLATE_VOLUME, user_containers

_SHARED_BINARIES = pods.Attachment("shared-binaries", {"emptyDir": {}}, "/shared-binaries", read_only=False)


def complete_master(template: Manifest, names: Names, group: Group, spec: MastersSpec) -> None:
    template["metadata"]["labels"] |= {
        "ytsaurus.tech/cell-tag": str(spec.cell_tag),
        "ytsaurus.tech/cell-id": n.cell_id(spec.cell_tag),
    }
    pod = template["spec"]
    pod["containers"][0]["env"] += pods.env(
        {"YT_DRIVER_CONFIG_PATH": f"{n.CONFIG_TEMPLATE_DIR}/{n.CLIENT_CONFIG_FILE}"}
    )
    if spec.hydra_persistence_uploader and spec.hydra_persistence_uploader.image:
        _add_uploader(pod, names, group, spec.hydra_persistence_uploader.image)
    pod["containers"] += user_containers(spec.sidecars, f"{group.field_path}.sidecars")
    pin_to_hosts(pod, spec.host_addresses, spec.host_address_label)


def pin_to_hosts(pod: Manifest, hosts: list[str], label: str | None) -> None:
    """Lets the pods run on the hosts by which the configs know them."""
    if not hosts:
        return
    parent = pod
    for key in ("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"):
        parent[key] = parent.get(key) or {}
        parent = parent[key]
    term = {"matchExpressions": [{"key": label or "kubernetes.io/hostname", "operator": "In", "values": hosts}]}
    parent["nodeSelectorTerms"] = [*(parent.get("nodeSelectorTerms") or []), term]


def _add_uploader(pod: Manifest, names: Names, group: Group, image: str) -> None:
    """The sidecar that copies snapshots and changelogs into the cluster, with the binary that can read them."""
    data = [each | {"readOnly": True} for each in pods.location_mounts(group, "MasterSnapshots", "MasterChangelogs")]
    uploader = {
        "name": "hydra-persistence-uploader",
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["/usr/bin/hydra_persistence_uploader"],
        "env": [
            pods.token_env(n.user_secret(n.UPLOADER_USER)),
            *pods.env({"YT_PROXY": n.http_proxy_address(names.inputs)}),
            *pods.default_env(),
        ],
        "volumeMounts": [pods.mount(CONFIG_TEMPLATE_VOLUME, n.CONFIG_DIR), *data],
    }
    server = pod["containers"][0]
    hook = scripts.share_binary("/usr/bin/ytserver-all", _SHARED_BINARIES.path)
    server["lifecycle"] = {"postStart": {"exec": {"command": hook}}}
    pods.attach(pod, [server, uploader], _SHARED_BINARIES)
    pod["containers"].append(uploader)
