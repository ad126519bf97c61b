"""What preflight judges, and the two ways in which it can object."""

from dataclasses import dataclass

from sauropod.cluster.update.context import StepContext
from sauropod.model.blocker import Blocker
from sauropod.model.manifests import images_of
from sauropod.model.rendered import TaskName
from sauropod.model.revision import Revision


@dataclass(frozen=True)
class Change:
    """One component's move from one revision to another."""

    before: Revision
    old_image: str
    """What its server really runs. Someone may have set that by hand."""
    after: Revision
    keeps_cells: bool = False
    """Its pods are tablet nodes, and the cells are not removed first."""
    tasks: tuple[TaskName, ...] = ()
    """The Jobs that run once its pods are back."""

    @property
    def changes_image(self) -> bool:
        return self.old_image != self.after.image

    @property
    def new_images(self) -> list[str]:
        running = {self.old_image, *images_of(self.before.workload)[1:]}
        return [image for image in images_of(self.after.workload) if image not in running]


class RefusedError(Exception):
    """There is evidence that the change cannot work."""

    def __init__(self, reason: str, *, holds: bool = True) -> None:
        super().__init__(reason)
        self.holds = holds
        """False if the journalled facts will block the change from now on by themselves."""


def doubt(step: StepContext, check: str, why: str) -> Blocker:
    """A check cannot get its evidence, so a person must decide."""
    return Blocker(
        reason=check,
        message=f"{check} has no verdict: {why}. Nothing goes ahead until that is cured, or the check is waived",
        next_command=step.update.command("approve", "--waive", check),
    )
