"""Master cells and their caches."""

from typing import Annotated

from pydantic import Field

from sauropod.model.spec.base import NO_EFFECT, SET, Int64, SpecModel, field
from sauropod.model.spec.instance import InstanceSpec
from sauropod.model.spec.logs import TimbertruckSpec

MasterCellRole = Annotated[str, Field(pattern=r"^[a-z_]+$")]


class HydraPersistenceUploaderSpec(SpecModel):
    image: str | None = field("Image of the uploading sidecar.")


class MasterConnectionSpec(SpecModel):
    cell_tag: int = field("The cell's number, which is part of every object id and never changes.", ..., ge=1, le=61440)
    host_addresses: list[str] = field("One host name for each master; needs hostNetwork.", list, schema=SET)


class MastersSpec(InstanceSpec, MasterConnectionSpec):
    # Unlike other lists this one is None when absent, because an empty one means "no roles".
    roles: list[MasterCellRole] | None = field("What the cell is used for; absent means the defaults.", schema=SET)
    host_address_label: str | None = field("Node label that hostAddresses are matched against.")
    max_snapshot_count_to_keep: Int64 | None = field("Snapshots kept on disk.")
    max_changelog_count_to_keep: Int64 | None = field("Changelogs kept on disk.")
    hydra_persistence_uploader: HydraPersistenceUploaderSpec | None = field(
        "Copy snapshots and changelogs into Cypress."
    )
    timbertruck: TimbertruckSpec | None = field("Log delivery for this cell, over the cluster's settings.")
    sidecars: list[str] = field("Extra containers, each as YAML text.", list)


class MasterCachesConnectionSpec(SpecModel):
    host_addresses: list[str] = field("One host name for each cache; needs hostNetwork.", list, schema=SET)


class MasterCachesSpec(InstanceSpec, MasterCachesConnectionSpec):
    host_addresses_label: str | None = field("Node label that hostAddresses are matched against.")
    cell_tag_master_caches: int | None = field(f"{NO_EFFECT} Caches serve every cell.")
    host_addresses_master_caches: list[str] = field("Older name of hostAddresses.", list)
