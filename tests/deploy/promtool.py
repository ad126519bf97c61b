"""Records a worker's metrics during a run, and asks the real `promtool` which of the chart's alerts they raise."""

import contextlib
import fcntl
import json
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import requests
from prometheus_client.parser import text_string_to_metric_families

from sauropod.sandbox.binaries import cache_folder
from tests.deploy.chart import NO_CRDS, render
from tests.harness import wait_until
from tests.harness.api import direct_session

STEP_SECONDS = 15
"""Each recorded scrape counts as this long, so a run of seconds plays as one of minutes."""


def promtool():
    """The one on the PATH, or else Debian's or Ubuntu's, unpacked into the cache: conda-forge has none."""
    if found := shutil.which("promtool"):
        return found
    assert shutil.which("apt-get"), "install promtool, which comes with Prometheus"
    program = cache_folder() / "promtool"
    program.parent.mkdir(parents=True, exist_ok=True)
    with program.with_suffix(".lock").open("w") as lock, tempfile.TemporaryDirectory(dir=program.parent) as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            apt = ["apt-get", "-qq", f"-oDir::State::Lists={folder}", f"-oDir::Cache={folder}"]  # needs no root
            subprocess.run([*apt, "update"], check=True)
            subprocess.run([*apt, "download", "^prom(etheus|tool)$"], cwd=folder, check=True)
            for package in Path(folder).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
            Path(folder, "usr/bin/promtool").rename(program)
    return program


class Recording:
    """The series that a ServiceMonitor of the release `sauropod` in the namespace `ops` would collect."""

    def __init__(self, tools, worker, folder):
        self._rules = render(tools, NO_CRDS | {"alerts.enabled": True})["PrometheusRule"][0]["spec"]
        self._folder, self._scrapes, self._closing = folder, [], threading.Event()
        self.follow(worker)
        threading.Thread(target=self._record, daemon=True).start()

    def follow(self, worker):
        line = wait_until(lambda: next((each for each in worker.log.splitlines() if '"port"' in each), None))
        self._url = f"http://127.0.0.1:{json.loads(line)['port']}/metrics"

    def close(self):
        self._closing.set()

    def assert_firing(self, *alerts, after_minutes=0):
        """Exactly these fire, if the run goes on for so long as it now stands."""
        __tracebackhide__ = True
        count = len(self._scrapes)
        wait_until(lambda: len(self._scrapes) > count + 1)
        scrapes, more = self._scrapes[:], after_minutes * 60 // STEP_SECONDS
        names = sorted({name for scrape in scrapes for name in scrape})
        firing = {
            "expr": 'group by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": f"{(len(scrapes) - 1 + more) * STEP_SECONDS}s",
            "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in alerts],
        }
        series = [{"series": name, "values": _values(name, scrapes, more)} for name in names]
        test = {"interval": f"{STEP_SECONDS}s", "input_series": series, "promql_expr_test": [firing]}
        suite = {"rule_files": ["rules.json"], "evaluation_interval": f"{STEP_SECONDS}s", "tests": [test]}
        (self._folder / "rules.json").write_text(json.dumps(self._rules))
        (self._folder / "suite.json").write_text(json.dumps(suite))
        result = subprocess.run(
            [promtool(), "test", "rules", "suite.json"], cwd=self._folder, capture_output=True, text=True
        )
        assert result.returncode == 0, f"{result.stdout}{result.stderr}\nThe last scrape: {scrapes[-1]}"

    def _record(self):
        session = direct_session()
        while not self._closing.wait(0.5):
            text = ""
            with contextlib.suppress(requests.RequestException):
                text = session.get(self._url, timeout=10).text
            ours = "\n".join(line for line in text.splitlines() if line.startswith("sauropod_"))
            samples = (sample for family in text_string_to_metric_families(ours) for sample in family.samples)
            self._scrapes.append({_series(sample): sample.value for sample in samples})


def _series(sample):
    labels = {"job": "sauropod", "namespace": "ops"} | sample.labels
    return sample.name + "{" + ",".join(f'{key}="{value}"' for key, value in labels.items()) + "}"


def _values(name, scrapes, more):
    """Prometheus marks a series as stale once a scrape lacks it."""
    values = [f"{scrape[name]:f}" if name in scrape else "stale" for scrape in scrapes]
    return " ".join(values) + (f"+0x{more}" if name in scrapes[-1] and more else "")
