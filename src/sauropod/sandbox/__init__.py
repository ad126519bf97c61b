"""The local platform: real Kubernetes and Temporal servers, a simulated kubelet and simulated YTsaurus."""

from sauropod.sandbox.errors import SandboxError
from sauropod.sandbox.platform import Sandbox

__all__ = ["Sandbox", "SandboxError"]
