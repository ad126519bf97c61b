"""Every read and write of Kubernetes and YTsaurus."""
