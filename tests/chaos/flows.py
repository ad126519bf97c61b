"""The operations that faults are injected into. Each has a spec as a function of the image that changes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.harness import specs

ONE = {"instanceCount": 1}


@dataclass(frozen=True)
class Flow:
    spec: Callable[[str], dict]
    keeps_reign: bool = False
    cancel_at: str | None = None
    """It is cancelled in this step, and the faults strike on its way back."""

    policy: dict = field(default_factory=dict)
    request: tuple[str, ...] = ()
    """The action and the targets of a YtsaurusOperation, which then stands in place of a new image."""
    adds_cell: bool = False
    """The cluster is shut down, and a new master cell stands in place of a new image."""

    @property
    def changes_image(self):
        return not (self.request or self.adds_cell)

    def spec_before(self, image):
        return self.spec(image) | ({"clusterMaintenance": {"shutdown": "ExceptMasters"}} if self.adds_cell else {})

    def spec_during(self, image):
        return self.spec_before(image) | (NEW_CELL if self.adds_cell else {})

    def image(self, version, fix=0):
        """Each version is the next reign, unless the flow keeps to one; a fix always keeps its version's."""
        if self.keeps_reign:  # one build under many tags, since tablet nodes roll to no other without a waiver
            return specs.image(f"stable-26.1.0-{2 * version + fix}-chaos")
        return specs.image(f"stable-{26 + version // 9}.{1 + version % 9}.{2 * version + fix}-chaos")


def _full(image):
    return specs.small(coreImage=image, queryTrackers=ONE | {"image": image}, **specs.compute())


def _stateless(image):
    fields = {"schedulers": ONE | {"image": image}, "dataNodes": [specs.data_nodes(image=image)]}
    return specs.small(**specs.compute() | fields)


def _rolling(image):
    spec = specs.rolling(dataNodes=[specs.data_nodes()])
    for group in (spec["primaryMasters"], *spec["tabletNodes"], *spec["httpProxies"]):
        group["image"] = image
    return spec


def _serving(**fields):
    """Only a fault changes this image."""
    return lambda image: specs.small(discovery=ONE | {"image": image}, **fields)


NEW_CELL = {
    "primaryMasters": specs.masters(roles=["cypress_node_host", "chunk_host", "transaction_coordinator"]),
    "secondaryMasters": [specs.cell(2)],
}
_THREE_MASTERS = specs.rolling()["primaryMasters"]
_BACKUP = {"backup": {"secret": "rclone", "destination": "s3:bucket/yt"}}

FLOWS = {
    "Full": Flow(_full),
    "Master": Flow(lambda image: specs.small(primaryMasters=specs.masters(image=image))),
    "TabletNodes": Flow(lambda image: specs.small(tabletNodes=[ONE | {"image": image}])),
    "Stateless": Flow(_stateless),
    "Rolling": Flow(_rolling, keeps_reign=True),
    "Cancelled": Flow(lambda image: specs.small(coreImage=image), cancel_at="create_masters"),
    "KeptCells": Flow(lambda image: specs.small(coreImage=image), policy={"keepTabletCells": True}),
    "Restart": Flow(_serving(primaryMasters=_THREE_MASTERS), request=("Restart", "ms", "tnd")),
    "Rotate": Flow(_serving(ui=specs.complete()["ui"]), request=("Rotate",)),
    "ReplaceDisk": Flow(_serving(primaryMasters=_THREE_MASTERS), request=("ReplaceDisk", "ms-1")),
    "Backup": Flow(_serving(), request=("Backup",), policy=_BACKUP),
    "MasterCells": Flow(_serving(), adds_cell=True),
}
