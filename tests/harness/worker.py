"""Real `sauropod worker` processes."""

import secrets
import signal
import sys

from tests.harness.sandbox import guard


class Worker:
    def __init__(self, process, log_path):
        self.process, self.pid, self.log_path = process, process.pid, log_path

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def is_running(self):
        return self.process.poll() is None

    @property
    def has_failed(self):
        """It exited with an error, rather than by a signal or in good order."""
        return (self.process.poll() or 0) > 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Shut down gracefully, and return the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)


def settings_for(namespace):
    """Each namespace has a task queue of its own: tests do not meet, and a test's workers replace one another."""
    return {
        "SAUROPOD_NAMESPACES": namespace,
        "SAUROPOD_TASK_QUEUE": f"sauropod-{namespace}",
        "SAUROPOD_HEALTH_PORT": "0",
        "SAUROPOD_CLUSTER_DOMAIN": "cluster.local",
    }


class Workers:
    """Call it to start a worker for the namespace. Keywords set environment variables; None unsets one."""

    def __init__(self, sandbox, namespace, folder):
        self._sandbox, self._namespace, self._folder = sandbox, namespace, folder
        self._guard = guard()
        self.started = []

    def __call__(self, *options, **env):
        settings = self._sandbox.env | settings_for(self._namespace) | {"PYTHONUNBUFFERED": "1"} | env
        log = self._folder / f"worker-{len(self.started) + 1}-{secrets.token_hex(2)}.log"
        environment = {name: str(value) for name, value in settings.items() if value is not None}
        command = [sys.executable, "-m", "sauropod", "worker", *options]  # an earlier release has this too
        self.started.append(Worker(self._guard.spawn(command, log, environment), log))
        self._sandbox.newest_worker[self._namespace] = self.started[-1]
        return self.started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Workflows that are left have no worker on their queue, and so cost Temporal nothing.
        with self._guard:
            for worker in self.started:
                worker.kill()
