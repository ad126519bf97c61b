"""The package, installed outside the checkout."""

import subprocess
import sys

import pytest

from tests.deploy.chart import ROOT

pytestmark = [pytest.mark.long, pytest.mark.exclusive]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs(source, tmp_path):
    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    run(sys.executable, "-m", "venv", "venv")
    url = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("venv/bin/pip", "wheel", "--no-deps", ROOT)
        url = next(tmp_path.glob("*.whl")).as_uri()
    run("venv/bin/pip", "install", f"sauropod[sandbox] @ {url}")
    shown = run("venv/bin/sauropod", "demo")
    assert "Simulated:" in shown and "Temporal UI: http://127.0.0.1" in shown and "It saw no violation" in shown
