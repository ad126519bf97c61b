"""The Helm chart, rendered or installed, and a worker that holds only what the chart's pod would."""

import base64
import contextlib
import json
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import yaml

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy" / "sauropod"
REQUIRED = {"image.repository": "example.com/sauropod", "temporal.address": "temporal:7233"}
NO_CRDS = {"crds.ytsaurus": False, "crds.updates": False}
RESTRICTED = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}


def flags(values):
    return [f"--set-json={key}={json.dumps(value)}" for key, value in (REQUIRED | values).items()]


def helm(tools, *args):
    """For commands that need no cluster."""
    return subprocess.run([tools / "helm", *map(str, args)], capture_output=True, text=True, timeout=60)


def render(tools, values):
    """The objects, by kind."""
    result = helm(tools, "template", "sauropod", CHART, "--namespace=ops", *flags(values))
    assert result.returncode == 0, result.stderr
    objects = {}
    for each in filter(None, yaml.load_all(result.stdout, getattr(yaml, "CSafeLoader", yaml.SafeLoader))):
        objects.setdefault(each["kind"], []).append(each)
    return objects


class Release:
    """The release `sauropod`, in a namespace of its own that enforces the restricted Pod Security level."""

    def __init__(self, sandbox, tools, namespace, folder):
        self.sandbox, self.tools, self.namespace, self.folder = sandbox, tools, namespace, folder
        self.api = sandbox.api.within(namespace)
        self.requests_path = folder / "requests"

    def helm(self, *args, **options):
        return self.sandbox.run(self.tools / "helm", "--namespace", self.namespace, *args, **options)

    def install(self, values):
        """Returns once the Deployment's pods are ready, which they are not unless they were admitted."""
        self.helm("upgrade", "--install", "sauropod", CHART, *flags(values))
        self.sandbox.run("kubectl", "-n", self.namespace, "rollout", "status", "deployment/sauropod", "--timeout=90s")

    def uninstall(self):
        self.helm("uninstall", "sauropod", "--ignore-not-found")

    def start_worker(self, worker):
        """No container runs here, so this stands in for one: the pod's arguments, variables, Secrets and token."""
        pod = self.api.get("deployments", "sauropod")["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        assert container["args"] == ["worker"]

        account = self.folder / "serviceaccount"
        account.mkdir(exist_ok=True)
        token = self.sandbox.run("kubectl", "-n", self.namespace, "create", "token", pod["serviceAccountName"])
        (account / "token").write_text(token.stdout.strip())
        (account / "ca.crt").write_text(self.api.get("configmaps", "kube-root-ca.crt")["data"]["ca.crt"])

        env = dict.fromkeys(name for name in self.sandbox.env if name.startswith(("KUBE", "SAUROPOD_", "TEMPORAL_")))
        env |= {"SAUROPOD_NAMESPACES": None, "SAUROPOD_TASK_QUEUE": None}
        mounted = self._mount(pod["volumes"], container["volumeMounts"])
        for variable in container["env"]:
            if source := variable.get("valueFrom", {}).get("secretKeyRef"):
                env[variable["name"]] = self._secret(source["name"])[source["key"]].decode()
            else:
                env[variable["name"]] = mounted.get(variable["value"], variable["value"])
        server = urlsplit(self.api.url)
        env |= {"KUBERNETES_SERVICE_HOST": server.hostname, "KUBERNETES_SERVICE_PORT": server.port}
        env |= {"SAUROPOD_HEALTH_HOST": "127.0.0.1", "SAUROPOD_HEALTH_PORT": 0}  # it has no network of its own
        return worker(**env, HOME=self.folder, POD_FOLDER=self.folder, PYTHONPATH=Path(__file__).with_name("pod"))

    def requests(self):
        """The status, method and URL of each request that its workers have sent to Kubernetes."""
        return [line.split() for line in self.requests_path.read_text().splitlines()]

    def _secret(self, name):
        return {key: base64.b64decode(value) for key, value in self.api.get("secrets", name)["data"].items()}

    def _mount(self, volumes, mounts):
        """Writes the Secrets' files, and gives each one's path here by its path in the pod."""
        secrets = {volume["name"]: volume["secret"]["secretName"] for volume in volumes if "secret" in volume}
        paths = {}
        for mount in (each for each in mounts if each["name"] in secrets):
            for key, content in self._secret(secrets[mount["name"]]).items():
                path = paths[f"{mount['mountPath']}/{key}"] = self.folder / f"{mount['name']}-{key}"
                path.write_bytes(content)
        return paths


def for_sandbox(sandbox, namespace):
    """Values that confine a release to one namespace of a shared sandbox, and leave its CRDs alone."""
    return NO_CRDS | {
        "namespaces": [namespace],
        "temporal.address": sandbox.env["TEMPORAL_ADDRESS"],
        "temporal.taskQueue": f"sauropod-{namespace}",
        "ytsaurus.proxy": sandbox.env["SAUROPOD_YT_PROXY"],
    }


@contextlib.contextmanager
def new_release(sandbox, tools, folder):
    with sandbox.namespace() as namespace:
        sandbox.api.patch("namespaces", namespace, {"metadata": {"labels": RESTRICTED}})
        release = Release(sandbox, tools, namespace, folder)
        try:
            yield release
        finally:
            release.uninstall()
