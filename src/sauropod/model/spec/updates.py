"""What may be updated or shut down, and how."""

from typing import Literal

from sauropod.model.spec.base import Count, SpecModel, field


class Component(SpecModel):
    type: str | None = field("A component type, such as Master or DataNode.")
    name: str | None = field("One group of that type; all when absent.")


class ComponentRollingUpdateMode(SpecModel):
    pass


class ComponentOnDeleteUpdateMode(SpecModel):
    pass


class ComponentUpdateStrategy(SpecModel):
    run_pre_checks: bool | None = field("Check the component's health before restarting it.")
    rolling_update: ComponentRollingUpdateMode | None = field("Give {} to restart a few pods at a time.")
    on_delete: ComponentOnDeleteUpdateMode | None = field("Give {} to update each pod when you delete it.")


class ComponentUpdateSelector(SpecModel):
    class_: Literal["", "Nothing", "Stateless", "Everything"] | None = field(
        "A class of components; Stateless leaves out masters, data nodes and tablet nodes."
    )
    component: Component | None = field("A type or group of components, in place of class.")
    concurrency: Count | None = field("Most groups that are updated at once.")
    strategy: ComponentUpdateStrategy | None = field("How pods are replaced; all at once when absent.")


class ClusterMaintenance(SpecModel):
    shutdown: Literal["Compute", "Everything", "ExceptMasters", "Tablets"] = field(
        "Which components are scaled to no pods.", ...
    )
    assign_master_cells_roles: bool | None = field("Apply the master cells' roles during this maintenance.")
