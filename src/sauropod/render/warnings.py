"""Warnings about settings that have no effect. None of it is refused, since the upstream operator accepts it."""

from sauropod.model.problems import Problem
from sauropod.model.rendered import Inputs
from sauropod.render.config import unused_overrides
from sauropod.render.objects.inert import inert_fields


def warnings_for(inputs: Inputs) -> list[Problem]:
    """The fields, then the keys of `configOverrides`, that change nothing in this cluster."""
    return inert_fields(inputs.spec) + unused_overrides(inputs)
