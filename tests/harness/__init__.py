"""Synchronous helpers that drive the operator from outside, as a user would. The fixtures are in conftest.py."""

from tests.harness.api import Api, ApiError
from tests.harness.cluster import Cluster
from tests.harness.sandbox import RunningSandbox, running_sandbox
from tests.harness.waiting import stays, wait_until
from tests.harness.worker import Worker

__all__ = ["Api", "ApiError", "Cluster", "RunningSandbox", "Worker", "running_sandbox", "stays", "wait_until"]
