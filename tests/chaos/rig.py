"""Runs one flow on several clusters at once, strikes each at its own step, and judges how they end."""

import contextlib
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

from tests.chaos import faults
from tests.chaos.gateway import Gateway, Tap
from tests.harness import Cluster
from tests.harness.worker import Workers

DELAYS = {"snapshot": 0.7, "cell_remove": 0.2}
"""Long enough that an operator which did not wait for them would do harm."""
QUIET_SECONDS = 2.5
_YTSAURUS_STATE = ("areas", "safe_mode", "read_only", "disable_bundle_controller", "maintenance_requests", "obstacle")
_YTSAURUS_STATE += ("broken_tokens", "suspended_cells", "enable_tablet_cell_decommission", "enable_chunk_refresh")


class Run:
    """One update of one cluster, with one fault."""

    def __init__(self, reused, flow, step, fault):
        self.reused, self.cluster, self.flow, self.step, self.fault = reused, reused.cluster, flow, step, fault
        self.tap, self.old, self.version = Tap(), reused.image, reused.version + 1
        self.new = flow.image(self.version) if flow.changes_image else self.old
        self.request = self.outcome = None
        self.may_be_cancelled = bool(flow.cancel_at)
        self.may_end_on = {self.old if flow.cancel_at else self.new}
        self.ended_on = self.failure = self.quiet_since = None
        self.unjudged = set()
        """The parts of the end state that the fault itself changes."""
        self.stopped_servers = False
        """The fault stopped servers with no precautions, so only a wrong change of reign is the operator's doing."""

    @property
    def status(self):
        return self.cluster.record()["status"]

    @property
    def went_back(self):
        return self.ended_on == self.old if self.flow.changes_image else self.outcome == "Cancelled"

    def prepare(self):
        if self.flow.adds_cell:
            self.cluster.apply(self.flow.spec_before(self.old))
            self.wait_for_end()

    def start(self, nth):
        tap = self.tap
        spoil = faults.OF_EACH_WRITE.get(self.fault)
        tap.spoil, trap = spoil and (self.step, spoil), (self.step, nth) if self.fault and not spoil else None
        tap.trap = (self.flow.cancel_at, 2) if self.flow.cancel_at else trap
        if self.flow.request:
            self.request = self.cluster.request(*self.flow.request)
        else:
            self.cluster.apply(self.flow.spec_during(self.new))
        if self.flow.cancel_at:
            self.cluster.wait_for(lambda: tap.held, f"the step {self.flow.cancel_at}")
            self.cluster.ask(cancel=True)
            tap.trap, tap.held = trap, False
        if trap:
            self.cluster.wait_for(lambda: tap.held, f"the step {self.step}")

    def wait_for_end(self):
        if self.request:
            self.cluster.outcome(self.request)

        def has_ended(resource):
            status = resource.get("status", {})
            is_current = status.get("observedGeneration") == resource["metadata"]["generation"]
            # A spec that was reverted too late lacks the new cell, and must be refused.
            lacks_cell = self.flow.adds_cell and "must keep master cell 2" in str(status.get("conditions"))
            is_settled = is_current and (lacks_cell or status["state"] in ("Running", "UpdateBlocked", "Maintenance"))
            return is_settled and not self.cluster.record().get("metadata", {}).get("finalizers")

        self.cluster.wait_for_resource(has_ended, "the update to end")
        if self.flow.request == ("Backup",):  # the state stays Running, so it does not show when the repairs are done
            describe = ("workflow", "describe", "-w", self.cluster.workflow_id, "-o", "json")
            self.cluster.wait_for(lambda: "STATUS_RUNNING" not in self.cluster.temporal(*describe, check=False).stdout)

    def judge(self, reference):
        self.wait_for_end()
        self.outcome = self.cluster.outcome(self.request)[0] if self.request else self.status.get("outcome")
        if not self.flow.changes_image:
            assert self.outcome in ("Succeeded", self.may_be_cancelled and "Cancelled"), self.cluster.describe()
        if self.flow.adds_cell:
            self._start_again()
        self.quiet_since = time.monotonic()
        harm = [each for each in self.cluster.report()["violations"] if not self.stopped_servers or "reign" in each]
        assert not harm, harm
        images = {image for image in self.cluster.images() if image.endswith("-chaos")}
        assert len(images) == 1 and images <= self.may_end_on, f"it runs {images}, not one of {self.may_end_on}"
        (self.ended_on,) = images
        found = end_state(self.cluster, self.ended_on)
        reference = reference or found
        judged = (found | reference).keys() - self.unjudged
        differing = [each for key in sorted(judged) for each in _differences(key, found.get(key), reference.get(key))]
        # A workload has not been restarted if it was made anew, or if its restart was cancelled in time.
        if self.stopped_servers or self.outcome == "Cancelled":
            differing = [each for each in differing if not each.endswith("restartedAt: <absent>, not TIME")]
        assert not differing, f"it differs from a fault-free run in {differing}"
        assert (not self.tap.spoil or self.tap.spoiled) and self.tap.garbles < 2, "the fault never struck"

    def _start_again(self):
        """An addition that did not succeed must leave masters that work, and to which the cell can still be added."""
        self.tap.step = None
        report, is_added = self.cluster.report(), self.outcome == "Succeeded"
        assert report["enable_chunk_refresh"] and not report["read_only"], self.cluster.describe()
        assert bool(self.cluster.pods("master-2")) == is_added, self.cluster.describe()
        if not is_added:
            is_held = self.status["rollback"].get("hold")
            self.cluster.apply(self.flow.spec_during(self.old))
            if is_held:
                self.cluster.command("retry")
            self.cluster.wait_for(lambda: self.status.get("outcome") == "Succeeded")
            self.wait_for_end()
        (image,) = self.may_end_on
        self.cluster.apply({k: v for k, v in self.flow.spec_during(image).items() if k != "clusterMaintenance"})
        self.cluster.wait_for_state("Running")

    def judge_quiet(self):
        time.sleep(max(0, self.quiet_since + QUIET_SECONDS - time.monotonic()))
        at, write = self.tap.last_write
        # The Event that announces the end follows the status by a moment.
        assert at < self.quiet_since or write[:2] in (("report", "Running"), ("report", "UpdateBlocked")), (
            f"it wrote {write} after the end"
        )

    def tidy(self):
        """Makes the spec say what runs, for the next run."""
        if self.flow.adds_cell:
            return
        self.reused.image, self.reused.version = self.ended_on, self.version - (self.ended_on == self.old)
        self.cluster.apply(self.flow.spec(self.ended_on))
        self.cluster.wait_for_state("Running")
        self.cluster.forget_history()


def end_state(cluster, image):
    report = cluster.report()
    shape = re.sub(r'(restartedAt|restarted-at)": "[^"]*', r'\1": "TIME', json.dumps(cluster.shape()))
    return json.loads(shape.replace(image, "IMAGE")) | {
        **{key: report[key] for key in _YTSAURUS_STATE},
        "cells": len(report["cell_ids"]),
        "pods": sorted(pod["metadata"]["name"].partition("-deployment-")[0] for pod in cluster.pods()),
        "jobs": sorted(job["metadata"]["name"] for job in cluster.api.list("jobs")),
    }


def _differences(path, found, wanted):
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in sorted(found | wanted):
            yield from _differences(f"{path}.{key}", found.get(key, "<absent>"), wanted.get(key, "<absent>"))
    elif found != wanted:
        yield f"{path}: {found}, not {wanted}"


class ReusedCluster:
    """A cluster that lasts from run to run, unless one spoils it."""

    def __init__(self, cluster, flow):
        self.cluster, self.version, self.image = cluster, 0, flow.image(0)


class Rig:
    def __init__(self, sandbox, flow, size, folder, rng, **env):
        self.sandbox, self.flow, self._size, self._folder, self._rng, self.env = sandbox, flow, size, folder, rng, env
        self._stack, self._clusters = contextlib.ExitStack(), []
        self.worker = self.reference = None
        self.steps = {}
        """The steps of a fault-free run, and how many writes each has."""

    def __enter__(self):
        with self._stack as stack:
            self._gateway = stack.enter_context(contextlib.closing(Gateway(self.sandbox, self._folder)))
            self._pool = stack.enter_context(ThreadPoolExecutor(self._size))
            self._queue = stack.enter_context(self.sandbox.namespace())
            self._workers = Workers(self.sandbox, self._queue, self._folder)
            stack.push(self._workers)
            self._replenish()
            self._calibrate()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._workers.__exit__()
        self._stack.close()

    def start_worker(self):
        namespaces = ",".join(reused.cluster.namespace for reused in self._clusters)
        self.worker = self._workers(
            SAUROPOD_NAMESPACES=namespaces, SAUROPOD_HISTORY_LIMIT=2, **self._gateway.settings(), **self.env
        )

    def release(self, runs):
        for run in runs:
            run.tap.held = False

    def wave(self, cases, nth=None):
        """Runs up to `size` pairs of step and fault. A fault of the worker strikes them all, so it shares no wave.

        The fault comes at the `nth` write of the step, or at a random one.
        """
        self._replenish()
        runs = [Run(reused, self.flow, *case) for reused, case in zip(self._clusters, cases, strict=False)]
        self._each(runs, Run.prepare)
        for run in runs:
            self._gateway.taps[run.cluster.namespace] = run.tap
        nths = {run: nth or self._rng.randint(1, self.steps.get(run.step, 1)) for run in runs}

        def begin(run):
            run.start(nths[run])
            if run.fault not in faults.OF_THE_WORKER:
                (faults.OF_A_CLUSTER | faults.LOSSES).get(run.fault, lambda _: None)(run)
                self.release([run])

        self._each(runs, begin)
        if strike := faults.OF_THE_WORKER.get(runs[0].fault):
            with contextlib.suppress(AssertionError):  # the run that does not end says so itself, below
                strike(self, runs)
        self.release(runs)
        self._each(runs, lambda run: run.judge(self.reference))
        self._each(runs, Run.judge_quiet)
        self._each(runs, Run.tidy)
        spoiled = [run.reused for run in runs if run.failure or run.stopped_servers or run.unjudged]
        spoiled += [run.reused for run in runs if self.flow.adds_cell]  # a cell cannot be taken away again
        self._clusters = [reused for reused in self._clusters if reused not in spoiled]
        return runs

    def _each(self, runs, action):
        def attempt(run):
            try:
                action(run)
            except AssertionError as error:
                run.failure = f"{error}\nNamespace {run.cluster.namespace}; the worker's log is {self.worker.log_path}"

        list(self._pool.map(attempt, [run for run in runs if not run.failure]))

    def _replenish(self):
        if not (missing := self._size - len(self._clusters)):
            return
        for _ in range(missing):
            cluster = Cluster(self.sandbox, self._stack.enter_context(self.sandbox.namespace()))
            self._stack.callback(cluster.close)
            self._clusters.append(ReusedCluster(cluster, self.flow))
        if self.worker:
            self.worker.kill()
        self.start_worker()

        def create(reused):
            if self.flow.policy:
                reused.cluster.api.create("secrets", {"metadata": {"name": "rclone"}, "data": {"rclone.conf": ""}})
                reused.cluster.set_policy(**self.flow.policy)
            cluster = reused.cluster.create(self.flow.spec(reused.image))
            cluster.yt("create", type="area", attributes={"name": "fast", "cell_bundle": "default"})
            cluster.yt("create", type="tablet_cell", attributes={"tablet_cell_bundle": "default", "area": "fast"})
            cluster.set_delays(**DELAYS)

        list(self._pool.map(create, self._clusters[-missing:]))

    def _calibrate(self):
        (run,) = self.wave([(None, None)])
        assert not run.failure, f"even a run without a fault fails: {run.failure}"
        self.reference = end_state(run.cluster, run.ended_on)
        steps = dict.fromkeys(step for step, _ in run.tap.writes if step)
        wanted = [step for step in steps if not self.flow.cancel_at or step.startswith("back:")]
        self.steps = {step: run.tap.count(step) for step in wanted}
