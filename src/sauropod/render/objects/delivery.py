"""The Timbertruck sidecar, which delivers a server's structured logs into the cluster."""

from sauropod.model.components import Group, LogDelivery
from sauropod.model.rendered import Manifest
from sauropod.render import names as n
from sauropod.render import pods
from sauropod.render.names import Names
from sauropod.render.objects import scripts
from sauropod.render.objects.servers import CONFIG_VOLUME, config_template, server_mounts

SIDECAR = "timbertruck"


def add_sidecar(pod: Manifest, names: Names, group: Group, delivery: LogDelivery) -> None:
    template = f"{n.TIMBERTRUCK_CONFIG_DIR}/{names.timbertruck_file}"
    run = ["/usr/bin/timbertruck_os", "-config", f"{n.CONFIG_DIR}/{names.timbertruck_file}"]
    sidecar: Manifest = {
        "name": SIDECAR,
        "image": delivery.image,
        "imagePullPolicy": "IfNotPresent",
        "command": scripts.fill_and_run(n.CONFIG_DIR, template, run),
        "env": [pods.token_env(n.user_secret(n.TIMBERTRUCK_USER)), *pods.default_env()],
        "volumeMounts": pods.location_mounts(group, "Logs"),
    }
    config = pods.config_map_files("timbertruck-config", names.sidecar_config_map(SIDECAR), n.TIMBERTRUCK_CONFIG_DIR)
    pods.attach(pod, [sidecar], config)
    sidecar["volumeMounts"].append(pods.mount(CONFIG_VOLUME, n.CONFIG_DIR, read_only=False))
    if roots := pods.ca_root_bundle(names.inputs.spec):
        roots.mount_in(sidecar)
    pod["containers"].append(sidecar)

    postprocess = pod["initContainers"][-1]
    postprocess["command"] = scripts.fill_templates(n.CONFIG_DIR, [config_template(group), template])
    # Right after the server's own mounts, ahead of the certificates: the order is part of the pod template.
    postprocess["volumeMounts"].insert(len(server_mounts(group.instance)), pods.mount(config.name, config.path))
