"""Turns a spec into Kubernetes objects, server configs and Job scripts. Pure."""
