"""A Kubernetes operator for YTsaurus."""
