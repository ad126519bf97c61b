"""The web UI and the Strawberry controller: Deployments that reach the cluster through its proxies."""

from copy import deepcopy

from sauropod.model.rendered import Manifest
from sauropod.model.spec import StrawberryControllerSpec, UISpec, YtsaurusSpec
from sauropod.render import names as n
from sauropod.render import pods
from sauropod.render.names import Names
from sauropod.render.objects.services import port, service

UI_SECRET_FILE = "yt-interface-secret.json"

_UI_CONFIG_DIRS = {"clusters-config.json": "/opt/app", "common.js": "/opt/app/dist/server/configs/custom"}
_UI_VAULT_DIR = "/vault"
_UI_SECRETS_DIR = "/opt/app/secrets"


def ui_objects(names: Names, spec: UISpec, replicas: int, config_hash: str) -> list[Manifest]:
    cluster = names.inputs.spec
    mounts = [pods.mount("config", f"{folder}/{file}") | {"subPath": file} for file, folder in _UI_CONFIG_DIRS.items()]
    image = pods.first_given(spec.image, cluster.ui_image)
    init = {
        "name": "prepare-secret",
        "image": image,
        "command": ["cp", f"{_UI_VAULT_DIR}/{UI_SECRET_FILE}", _UI_SECRETS_DIR],
        "env": pods.default_env(),
        "volumeMounts": deepcopy(mounts),
    }
    ui = {
        "name": "yt-ui",
        "image": image,
        "command": ["supervisord"],
        "env": [*pods.env(_ui_variables(names, spec)), *deepcopy(spec.extra_env_variables), *pods.default_env()],
        "ports": pods.container_ports({"http": n.UI_PORT}),
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": n.UI_PORT}},
        "volumeMounts": mounts,
    }
    pod = {
        "initContainers": [init],
        "containers": [ui],
        "volumes": [{"name": "config", "configMap": {"name": names.config_map}}],
    }
    vault = pods.Attachment("vault", {"secret": {"secretName": names.secret}}, _UI_VAULT_DIR)
    secrets = pods.Attachment("secrets", {"emptyDir": {"sizeLimit": "1Mi"}}, _UI_SECRETS_DIR, read_only=False)
    pods.attach(pod, [init, ui], vault, secrets)
    pods.attach(pod, [ui], pods.ca_root_bundle(cluster) or pods.ca_bundle(cluster))
    return [
        _deployment(names, "ytsaurus-ui-deployment", spec, pod, replicas, config_hash),
        service(names, "ytsaurus-ui", [port("http", n.UI_PORT, node_port=spec.http_node_port)], spec.service_type),
    ]


def _ui_variables(names: Names, spec: UISpec) -> dict[str, str]:
    variables = {"YT_AUTH_CLUSTER_ID": names.inputs.name, "ALLOW_PASSWORD_AUTH": "1", "APP_INSTALLATION": "custom"}
    if spec.use_insecure_cookies:
        variables["YT_AUTH_ALLOW_INSECURE"] = "1"
    if certificates := _trusted_certificates(names.inputs.spec):
        variables["NODE_EXTRA_CA_CERTS"] = certificates
    return variables


def _trusted_certificates(cluster: YtsaurusSpec) -> str | None:
    if cluster.ca_root_bundle is not None:
        return f"{n.CA_ROOT_BUNDLE_DIR}/{n.CA_ROOT_BUNDLE_FILE}"
    return f"{n.CA_BUNDLE_DIR}/{n.CA_BUNDLE_FILE}" if cluster.ca_bundle is not None else None


def strawberry_objects(names: Names, spec: StrawberryControllerSpec, replicas: int, config_hash: str) -> list[Manifest]:
    cluster = names.inputs.spec
    command = ["/usr/bin/chyt-controller", "run", "--config-path", f"{n.CONFIG_DIR}/strawberry-controller.yson"]
    controller = {
        "name": "strawberry",
        "image": pods.first_given(spec.image, cluster.core_image),
        "command": command + (["--log-to-stderr"] if spec.log_to_stderr else []),
        "envFrom": [{"secretRef": {"name": names.secret}}],
        "env": pods.default_env(),
        "ports": pods.container_ports({"http": n.STRAWBERRY_PORT}),
        "readinessProbe": {"tcpSocket": {"port": n.STRAWBERRY_PORT}},
    }
    pod = {"containers": [controller]}
    pods.attach(
        pod,
        [controller],
        pods.config_map_files("config", names.config_map, n.CONFIG_DIR, read_only=False),
        pods.ca_root_bundle(cluster),
        # It hands the native transport's certificates to the operations that it starts.
        pods.ca_bundle(cluster),
        pods.bus_client_secret(cluster.native_transport),
        pods.bus_server_secret(cluster.native_transport),
    )
    return [
        _deployment(names, "strawberry-controller", spec, pod, replicas, config_hash),
        service(names, "strawberry", [port("http", n.STRAWBERRY_PORT)]),
    ]


def _deployment(
    names: Names, name: str, spec: UISpec | StrawberryControllerSpec, pod: Manifest, replicas: int, config_hash: str
) -> Manifest:
    """The Deployment of the UI or Strawberry. It takes none of the spec's network and DNS settings: see `inert`."""
    cluster = names.inputs.spec
    for container in pod.get("initContainers", []) + pod["containers"]:
        container["resources"] = deepcopy(spec.resources)
    settings = {
        "imagePullSecrets": pods.pull_secrets(cluster),
        "nodeSelector": spec.node_selector,
        "tolerations": spec.tolerations,
        **pods.runtime_settings(cluster, spec),
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": pods.metadata(names, name),
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": names.selector()},
            "template": {"metadata": pods.template_metadata(names, spec, config_hash), "spec": pod | settings},
        },
    }
