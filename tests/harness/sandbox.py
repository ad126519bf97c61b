"""Starts `sauropod sandbox`, and talks to a running one."""

import contextlib
import os
import secrets
import shlex
import subprocess
import sys
import threading
from pathlib import Path

from tests.harness.api import Api, checked, direct_session
from tests.harness.waiting import wait_until

SAUROPOD = str(Path(sys.executable).with_name("sauropod"))
START_TIMEOUT = 900
"""The first start downloads the servers."""


def guard():
    """Its processes die with this one, however the test run ends."""
    from sauropod.sandbox.processes import Guard  # tests without a sandbox need not load one

    return Guard()


def tail(path, lines=150):
    return "\n".join(path.read_text(errors="replace").splitlines()[-lines:])


class RunningSandbox:
    def __init__(self, folder):
        self.dir = Path(folder)
        # The developer's own settings must not point a test at a real cluster.
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(("SAUROPOD_", "TEMPORAL_"))
        }
        path = os.pathsep.join((str(Path(SAUROPOD).parent), self.env["PATH"]))
        for word in shlex.split((self.dir / "env").read_text(), comments=True):
            name, is_assignment, value = word.partition("=")
            if is_assignment:
                self.env[name] = value.replace("$PATH", path) if name == "PATH" else value
        self.url = self.env["SAUROPOD_SANDBOX_URL"]
        self.api = Api(self.env["KUBECONFIG"])
        self.http = direct_session()
        self.newest_worker = {}  # by namespace

    def run(self, *command, check=True, input="", env=None, timeout=120):
        """Run a command as a user who has sourced `env` would."""
        __tracebackhide__ = True
        command = [str(word) for word in command]
        environment = self.env | (env or {})
        result = subprocess.run(command, env=environment, input=input, capture_output=True, text=True, timeout=timeout)
        assert not (check and result.returncode), (
            f"{shlex.join(command)} exited with {result.returncode}\n{result.stdout}{result.stderr}"
        )
        return result

    def control(self, method, path, body=None):
        return checked(self.http.request(method, self.url + path, json=body, timeout=150)).json()

    def set_delays(self, namespace, **seconds):
        """Replace the namespace's delays; those not given become 0."""
        self.control("PUT", f"/delays?namespace={namespace}", seconds)

    def stop_temporal(self):
        self.control("POST", "/temporal/stop")

    def start_temporal(self):
        self.control("POST", "/temporal/start")

    def wipe_temporal(self):
        self.control("POST", "/temporal/wipe")

    @contextlib.contextmanager
    def namespace(self, keep=False):
        """A fresh namespace, deleted with all that it holds afterwards, unless it is to be kept."""
        name = f"t{secrets.token_hex(4)[:7]}"  # short, as it is part of host names, which hold 64 characters
        self.api.create("namespaces", {"metadata": {"name": name}})
        api = self.api.within(name)
        wait_until(lambda: api.get("serviceaccounts", "default"))
        try:
            yield name
        finally:
            if not keep:
                self._delete(api)

    def _delete(self, api):
        self.set_delays(name := api.namespace)
        api.delete("statefulsets")  # or their controller would try to replace each pod that the namespace drops
        self.api.delete("namespaces", name)
        for plural in ("ytsaurus", "ytsaurusupdates"):  # no worker is left to lift their finalizers
            for obj in (api.get(plural, None) or {}).get("items", []):
                if obj["metadata"].get("finalizers"):
                    api.patch(plural, obj["metadata"]["name"], {"metadata": {"finalizers": None}})


@contextlib.contextmanager
def sandbox_process(folder, *options):
    """Yield `sauropod sandbox` once it is ready."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "sandbox.log"
    log.write_text("")
    with guard() as processes:
        process = processes.spawn([SAUROPOD, "sandbox", "--dir", str(folder), *map(str, options)], log, os.environ)
        try:
            wait_until(
                lambda: "is ready" in tail(log) or process.poll() is not None,
                "the sandbox to start",
                timeout=START_TIMEOUT,
                explain=lambda: tail(log),
            )
            assert process.poll() is None, f"the sandbox did not start:\n{tail(log)}"
            yield process
        finally:
            process.terminate()
            process.wait(30)


@contextlib.contextmanager
def running_sandbox(folder, *options):
    """A sandbox of the caller's own. A module that needs other CRDs overrides the `sandbox` fixture with this."""
    with sandbox_process(folder, *options):
        yield RunningSandbox(folder)


class SandboxOnDemand:
    """Lives in pytest's main process, which outlasts xdist's workers, and starts the sandbox when one asks for it."""

    def __init__(self, folder):
        self.folder = folder
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._closing.set()
        self._thread.join(30)

    def _serve(self):
        while not (self.folder / "wanted").exists():
            if self._closing.wait(0.1):
                return
        try:
            with sandbox_process(self.folder) as process:
                while not self._closing.wait(0.5):
                    assert process.poll() is None, f"the sandbox died:\n{tail(self.folder / 'sandbox.log')}"
        except Exception as error:  # raised in each test that asks, by `ask`
            (self.folder / "failure").write_text(str(error))

    @staticmethod
    def ask(folder):
        """Called in any process of the run."""
        (folder / "wanted").touch()
        failure = folder / "failure"
        wait_until(lambda: (folder / "env").exists() or failure.exists(), "the sandbox", timeout=START_TIMEOUT + 10)
        assert not failure.exists(), failure.read_text()
        return RunningSandbox(folder)


@contextlib.contextmanager
def named_or_new_sandbox(folder):
    """For the fault matrix, which runs outside pytest."""
    named = os.environ.get("SAUROPOD_TEST_SANDBOX")
    with contextlib.nullcontext(RunningSandbox(named)) if named else running_sandbox(folder) as sandbox:
        yield sandbox
