"""What the measurements share: sandboxes, clusters in them, and the way figures are written."""

import contextlib
import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.harness import Cluster, RunningSandbox
from tests.harness.releases import source_of
from tests.harness.sandbox import running_sandbox
from tests.harness.upstream import running_upstream
from tests.harness.worker import Workers

OURS, RELEASED, UPSTREAM = "Sauropod", "0.1.0", "upstream"
SLOW = {"pod_start": 5, "pod_stop": 2, "job": 2, "snapshot": 4, "migration": 4, "cell_remove": 4, "cell_start": 3}
PATIENCE = 1200


@dataclass
class Bench:
    folder: Path
    sandbox_options: tuple
    spec: dict
    operators: tuple[str, ...]
    runs: int
    picture: Path | None
    _open_sandbox: RunningSandbox | None = None

    def environment(self, operator):
        return {"PYTHONPATH": str(source_of(RELEASED, self.folder))} if operator == RELEASED else {}

    @contextlib.contextmanager
    def sandbox(self):
        """A new sandbox, so that no measurement pays for what an earlier one left. Nested calls share it."""
        if self._open_sandbox:
            yield self._open_sandbox
            return
        with (
            tempfile.TemporaryDirectory(dir=self.folder) as folder,
            running_sandbox(Path(folder), *self.sandbox_options) as self._open_sandbox,
        ):
            try:
                yield self._open_sandbox
            finally:
                self._open_sandbox = None

    @contextlib.contextmanager
    def cluster(self):
        with (
            self.sandbox() as sandbox,
            sandbox.namespace(keep=True) as namespace,
            contextlib.closing(Cluster(sandbox, namespace)) as cluster,
        ):
            yield cluster

    @contextlib.contextmanager
    def running(self, spec, operator=OURS):
        """A new cluster that serves, and the means to start more workers."""
        with self.cluster() as cluster, contextlib.ExitStack() as stack:
            workers = stack.enter_context(Workers(cluster.sandbox, cluster.namespace, self.folder))
            if operator != UPSTREAM:
                workers(**self.environment(operator))
                cluster.apply(spec)
            else:
                stack.enter_context(running_upstream(cluster.sandbox, cluster.namespace))
                cluster.apply(spec, labels={})
            cluster.wait_for_state("Running", PATIENCE / 6)
            cluster.cells()
            time.sleep(2)
            cluster.forget_history()
            yield cluster, workers


def update(cluster, **fields):
    """Edits the spec. Gives the time of the edit and the seconds until the cluster runs again, by a watch."""
    downtime, edited = cluster.report()["downtime_seconds"], time.time()
    cluster.edit(**fields)
    while "Updating" not in (states := cluster.states(catch_up=False)) or states[-1] != "Running":
        assert time.time() - edited < (PATIENCE if "Updating" in states else 30), cluster.describe()
        time.sleep(max(0.02, (time.time() - edited) / 1000))  # each look goes through all the states so far
    seconds = time.time() - edited
    report = cluster.wait_for(lambda: (found := cluster.report())["serving"] and found)
    cluster.forget_history()
    return Outcome(edited, seconds, report["downtime_seconds"] - downtime, report, cluster.record()["status"])


@dataclass
class Outcome:
    edited: float
    seconds: float
    downtime: float
    report: dict
    record: dict
    """The status of its record. Upstream keeps none."""


def figure(values, digits=1):
    """The median, and the range."""
    values = list(values)
    return "{:.{d}f} s ({:.{d}f} to {:.{d}f})".format(statistics.median(values), min(values), max(values), d=digits)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def cpu_seconds(worker):
    fields = Path(f"/proc/{worker.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(worker, field="VmRSS"):
    line = next(line for line in Path(f"/proc/{worker.pid}/status").read_text().splitlines() if line.startswith(field))
    return round(int(line.split()[1]) * 1024 / 1e6)
