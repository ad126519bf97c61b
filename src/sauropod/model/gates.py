"""Applies to a change the stricter approval and window: those from before its edit, or those from after.

The cluster's status remembers the gates in the condition `Gated`. So an edit that changes the spec and also drops an
annotation, as applying an older file does, still waits for its approval and its window.
"""

from dataclasses import replace
from typing import Self

from pydantic import ValidationError

from sauropod.model.manifests import dig
from sauropod.model.policy import Policy
from sauropod.model.problems import SpecError
from sauropod.model.rendered import Manifest
from sauropod.model.wire import StoredModel

GATED = "Gated"


class Gates(StoredModel):
    approval: bool = False
    hold: bool = False
    window: str | None = None
    earlier_window: str | None = None
    spec: str = ""
    """Names the spec and overrides that were seen along with these."""

    @classmethod
    def remembered(cls, resource: Manifest) -> Self:
        messages = {each["type"]: each.get("message") for each in dig(resource, "status", "conditions", default=[])}
        try:
            return cls.model_validate_json(messages.get(GATED) or "{}")
        except ValidationError:
            return cls()

    @classmethod
    def of(cls, policy: Policy, spec: str) -> Self:
        return cls(
            approval=policy.manual_approval,
            hold=policy.hold_after_snapshots,
            window=policy.window,
            earlier_window=policy.earlier_window,
            spec=spec,
        )

    @classmethod
    def so_far(cls, resource: Manifest) -> Self:
        """The remembered gates, and any that the annotations have added since."""
        known = cls.remembered(resource)
        try:
            policy = Policy.parse(dig(resource, "metadata", "annotations", default={}))
        except SpecError:
            return known
        added = {"approval": policy.manual_approval, "hold": policy.hold_after_snapshots, "window": policy.window}
        return known.model_copy(update={name: getattr(known, name) or value for name, value in added.items()})

    def tighten(self, policy: Policy, spec: str) -> Policy:
        """The policy for what has yet to be applied. A window that is changed by itself takes effect at once."""
        earlier = self.earlier_window or (self.window if spec != self.spec else None)
        return replace(
            policy,
            manual_approval=policy.manual_approval or self.approval,
            hold_after_snapshots=policy.hold_after_snapshots or self.hold,
            earlier_window=None if earlier == policy.window else earlier,
        )

    @property
    def message(self) -> str:
        """The gates as the text that stores them; empty if there is none to remember."""
        is_gated = self.approval or self.hold or self.window or self.earlier_window
        return self.model_dump_json(by_alias=True, exclude_defaults=True) if is_gated else ""
