"""The upstream operator's own binary, which the developer builds and names in UPSTREAM."""

import contextlib
import os
from pathlib import Path

from tests.harness.sandbox import guard
from tests.harness.worker import Worker


def binary():
    path = Path(os.environ.get("UPSTREAM", ""))
    assert path.is_file(), "set UPSTREAM to the path of the upstream operator's binary, v0.36.0"
    return path.resolve()


@contextlib.contextmanager
def running_upstream(sandbox, namespace, domain="cluster.local"):
    """It needs all of its own CRDs in the sandbox. Its webhooks are off, since they need certificates."""
    env = {"ENABLE_WEBHOOKS": "false", "K8S_CLUSTER_DOMAIN": domain, "WATCH_NAMESPACE": namespace}
    command = [str(binary()), "--metrics-bind-address=0", "--health-probe-bind-address=0"]
    log = sandbox.dir / f"upstream-{namespace}.log"
    with guard() as processes:
        yield Worker(processes.spawn(command, log, sandbox.env | env), log)
