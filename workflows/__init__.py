"""Deterministic Temporal code: the lifecycle of a cluster and the update flows."""
