"""The local platform: real Kubernetes and Temporal servers, a simulated kubelet and simulated YTsaurus."""
