"""The clients of Kubernetes and YTsaurus: transport, retries and error classes."""
