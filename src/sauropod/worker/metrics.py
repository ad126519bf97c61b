"""Prometheus metrics, all read from what Kubernetes holds: every worker reports the same, also after a restart."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from sauropod.model import controls
from sauropod.model.manifests import dig
from sauropod.model.update import Update
from sauropod.model.wire import utcnow
from sauropod.worker.watcher import Known

METRICS = {
    "cluster_state": (("state",), "1 for the cluster's present state."),
    "cluster_condition": (("type",), "Whether Ready, Reconciling, Stalled and ChangesPending are true."),
    "drifted_components": (("disposition",), "Components that differ from the spec: blocked or updating."),
    "update_phase": (("flow", "phase"), "1 for the phase of the latest update."),
    "update_step_seconds": (("step", "direction"), "How long each step of the latest update took, or has taken."),
    "update_step_retries": (("step", "direction"), "How often each step of the latest update was started again."),
    "update_downtime_seconds": ((), "How long the latest update stopped writes, or has stopped them."),
    "update_cluster_down": ((), "Whether an update has writes stopped now."),
    "safe_mode_seconds": ((), "How long an update has had safe mode on; 0 when none has."),
    "read_only_seconds": ((), "How long an update has had the masters read-only; 0 when none has."),
}
"""Each has the prefix `sauropod_`, and the labels `cluster_namespace` and `cluster` before its own."""

_HELD = {
    "safe_mode_seconds": ("enable_safe_mode", "restore_safe_mode"),
    "read_only_seconds": ("build_snapshots", "leave_read_only"),
}
Sample = tuple[str, tuple[str, ...], float]


class ClusterMetrics(Collector):
    def __init__(self, clusters: Mapping[str, Known], reaches_temporal: Callable[[], bool]) -> None:
        self._clusters, self._reaches_temporal = clusters, reaches_temporal

    def collect(self) -> Iterator[GaugeMetricFamily]:
        reachable = float(self._reaches_temporal())
        yield GaugeMetricFamily("sauropod_temporal_reachable", "Whether this worker reaches Temporal.", reachable)
        families = {
            name: GaugeMetricFamily(f"sauropod_{name}", text, labels=("cluster_namespace", "cluster", *labels))
            for name, (labels, text) in METRICS.items()
        }
        for known in (each for each in self._clusters.values() if each.is_ours):
            latest = _of_update(Update.model_validate(known.last_update)) if known.last_update else ()
            for name, labels, value in (*_of_cluster(known), *latest):
                families[name].add_metric((known.ref.namespace, known.ref.name, *labels), value)
        yield from families.values()


def _of_cluster(known: Known) -> Iterator[Sample]:
    status = dig(known.resource, "status", default={})
    yield "cluster_state", (status.get("state", "Created"),), 1
    true = Counter(each["type"] for each in status.get("conditions", ()) if each["status"] == "True")
    for type in ("Ready", "Reconciling", "Stalled", "ChangesPending"):
        yield "cluster_condition", (type,), true[type]
    for disposition in ("blocked", "updating"):
        summary = dig(status, "updateStatus", f"{disposition}ComponentsSummary", default="")
        yield "drifted_components", (disposition,), len(summary.strip("{}").split())


def _of_update(update: Update) -> Iterator[Sample]:
    now, steps = utcnow(), update.status.steps
    yield "update_phase", (update.plan.flow, update.status.phase), 1
    for step in steps:
        labels = (step.name, "back" if step.undo else "forward")
        yield "update_step_seconds", labels, step.seconds(update.status.finished_at or now)
        yield "update_step_retries", labels, step.retries
    start, end = update.outage() or (now, now)
    yield "update_downtime_seconds", (), ((end or update.status.finished_at or now) - start).total_seconds()
    yield "update_cluster_down", (), controls.is_down(update)
    for name, (taken, given_back) in _HELD.items():
        since = next((step.started_at for step in steps if step.name == taken), None)
        is_over = update.finished or any(step.name == given_back and step.finished_at for step in steps)
        yield name, (), (now - since).total_seconds() if since and not is_over else 0
