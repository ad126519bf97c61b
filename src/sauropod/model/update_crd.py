"""The `YtsaurusUpdate` CRD."""

from typing import Any

from sauropod.model.schemas import Column, custom_resource_definition
from sauropod.model.update import GROUP, KIND, PLURAL, VERSION, UpdateSpec, UpdateStatus

_COLUMNS = (
    Column("Cluster", ".spec.cluster", "The Ytsaurus resource"),
    Column("Flow", ".spec.plan.flow", "Full, Master, TabletNodes, Stateless, ScaleIn or Shutdown"),
    Column("Plan", ".spec.plan.id", "The id to approve"),
    Column("Phase", ".status.phase", "Pending, Running, Paused, RollingBack, or how it ended"),
    Column("Step", ".status.step", "The current step"),
    Column("Downtime", ".status.downtimeSeconds", "Seconds in which writes were stopped", "number", priority=1),
    Column("Blocker", ".status.blocker.message", "What the step waits for", priority=1),
    Column("Age", ".metadata.creationTimestamp", "When it was planned", "date"),
)


def update_crd() -> dict[str, Any]:
    description = "One update of a YTsaurus cluster: its plan, controls, progress and journal."
    return custom_resource_definition(
        GROUP, VERSION, KIND, PLURAL, ["ytu"], UpdateSpec, UpdateStatus, _COLUMNS,
        categories=["ytsaurus-all", "yt-all"], description=description,
    )  # fmt: skip
