"""Decides whether a spec, or an edit to one, is accepted. It stands in for the upstream operator's webhook."""

from sauropod.model.admission.changes import check_change
from sauropod.model.admission.embedded import parse_container
from sauropod.model.admission.parsing import parse_spec
from sauropod.model.admission.rules import check_spec

__all__ = ["check_change", "check_spec", "parse_container", "parse_spec"]
