"""Fixtures for tests that run against the sandbox; see docs/sandbox.md."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

import sauropod.workflows  # noqa: F401  It declares the steps, which plans and records name.
from tests.harness import Cluster, RunningSandbox
from tests.harness.sandbox import SandboxOnDemand, tail
from tests.harness.worker import Workers

ROOT = Path(__file__).parent.parent
FOLDER = pytest.StashKey[Path]()


def pytest_configure(config):
    config.addinivalue_line("markers", "exclusive: disturbs the whole sandbox or starts another; runs without xdist")
    config.addinivalue_line("markers", "upstream: runs the upstream operator's binary; see `make test-upstream`")
    config.addinivalue_line("markers", "sabotage: cuts a safeguard out of the worker; see `make test-sabotage`")
    config.addinivalue_line("markers", "long: too slow for CI; see `make test-long`")
    if hasattr(config, "workerinput"):
        config.stash[FOLDER] = Path(config.workerinput["sandbox"])
        return
    folder = config.stash[FOLDER] = Path(tempfile.mkdtemp(prefix="sauropod-tests-"))
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    config.add_cleanup(SandboxOnDemand(folder).close)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["sandbox"] = str(node.config.stash[FOLDER])


def pytest_runtest_setup(item):
    if item.get_closest_marker("exclusive") and hasattr(item.config, "workerinput"):
        pytest.fail("an exclusive test cannot run beside others: drop -n, or add -m 'not exclusive'", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    fixtures = (getattr(item, "funcargs", None) or {}).values()
    if report.failed:
        logs = [worker.log_path for each in fixtures if isinstance(each, Workers) for worker in each.started]
        logs += [each.dir / "sandbox.log" for each in fixtures if isinstance(each, RunningSandbox)]
        report.sections += [(str(log), tail(log)) for log in logs if log.exists()]
    return report


@pytest.fixture(scope="session")
def sandbox(pytestconfig):
    """The run's one sandbox, or the running one whose folder SAUROPOD_TEST_SANDBOX names."""
    if named := os.environ.get("SAUROPOD_TEST_SANDBOX"):
        return RunningSandbox(named)
    return SandboxOnDemand.ask(pytestconfig.stash[FOLDER])


@pytest.fixture
def namespace(sandbox):
    # Deleting a namespace costs as much as creating its cluster, so a sandbox that ends with the run keeps them.
    with sandbox.namespace(keep="SAUROPOD_TEST_SANDBOX" not in os.environ) as name:
        yield name


@pytest.fixture
def api(sandbox, namespace):
    return sandbox.api.within(namespace)


@pytest.fixture
def worker(sandbox, namespace, tmp_path_factory):
    """`worker(**env)` starts an operator for the test's namespace."""
    with Workers(sandbox, namespace, tmp_path_factory.mktemp("workers")) as workers:
        yield workers


@pytest.fixture
def cluster(sandbox, namespace):
    """The cluster `yt` in the test's namespace; it exists once a spec is applied."""
    with contextlib.closing(Cluster(sandbox, namespace)) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def shared():
    """The folder of conformance data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    return folder


@pytest.fixture(scope="session")
def tools():
    """The folder that holds shellcheck, helm and docker-compose."""
    from sauropod.sandbox import binaries

    return asyncio.run(binaries.locate(binaries.DEVELOPER_TOOLS))
