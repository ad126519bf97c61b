"""What `create` makes for each type, and what a new cluster starts with."""

from typing import Any

from sauropod.sandbox.ytsaurus.cells import Cells
from sauropod.sandbox.ytsaurus.connection import validate_connection
from sauropod.sandbox.ytsaurus.cypress import Cypress, Node
from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.security import Security
from sauropod.sandbox.ytsaurus.tables import Table
from sauropod.sandbox.ytsaurus.ypath import literal

# The directory under //sys that lists the objects of each type by name.
DIRECTORIES = {
    "user": "users",
    "group": "groups",
    "account": "accounts",
    "rack": "racks",
    "data_center": "data_centers",
    "domestic_medium": "media",
    "network_project": "network_projects",
    "scheduler_pool_tree": "pool_trees",
    "access_control_object_namespace": "access_control_object_namespaces",
}
TABLES = ("table", "queue_producer", "queue_consumer")
NODES = ("map_node", "document", "file", "string_node", "int64_node", "boolean_node", "list_node", *TABLES)
OTHER_SCHEMAS = (
    "tablet_cell",
    "tablet_cell_bundle",
    "tablet_action",
    "area",
    "cluster_node",
    "scheduler_pool",
    "access_control_object",
    "access_control_object_namespace_map",
    "account_resource_usage_lease",
)


def new_node(kind: str, attributes: dict[str, Any]) -> Node:
    if kind not in NODES:
        raise YtError(Code.GENERIC, f'Nodes of type "{kind}" cannot be created')
    node = Node(kind, dict(attributes), children={} if kind == "map_node" else None)
    if kind == "document":
        node.value = node.attributes.pop("value", None)
    if kind in TABLES:
        defaults = {"dynamic": kind != "table", "tablet_state": "unmounted", "tablet_cell_bundle": "default"}
        return Table(kind, defaults | node.attributes)
    return node


class Objects:
    """Creates the objects that have no path of their own, such as users, accounts and tablet cells."""

    def __init__(self, tree: Cypress, security: Security, cells: Cells) -> None:
        self._tree = tree
        self._security = security
        self._cells = cells
        for name in (
            *DIRECTORIES.values(),
            "clusters",
            *(f"schemas/{kind}" for kind in (*DIRECTORIES, *NODES, *OTHER_SCHEMAS)),
        ):
            tree.ensure(f"//sys/{name}")
        system = tree.node("//sys")

        def set_connection(connection: Any, user: str) -> None:
            validate_connection(connection)
            system.attributes["cluster_connection"] = connection

        system.attributes |= {"provision_lock": True, "cluster_connection": {}}
        system.setters["cluster_connection"] = set_connection
        self.create("domestic_medium", {"name": "default"}, ignore_existing=False)
        for account in ("sys", "tmp", "intermediate"):
            self.create("account", {"name": account}, ignore_existing=False)

    def create(self, kind: str, attributes: dict[str, Any], ignore_existing: bool) -> Node:
        cells = self._cells
        makers = {
            "tablet_cell": cells.create_cell,
            "tablet_cell_bundle": cells.create_bundle,
            "area": cells.create_area,
        }
        if kind in makers:
            return makers[kind](attributes, ignore_existing)
        node = Node(kind, dict(attributes), children={})
        if kind == "scheduler_pool":
            parent = f"pool_trees/{attributes['pool_tree']}/{attributes.get('parent_name', '')}".rstrip("/")
        elif kind == "access_control_object":
            parent = f"access_control_object_namespaces/{attributes['namespace']}"
            node.entries["principal"] = Node("access_control_object", {"acl": attributes.get("principal_acl", [])})
        elif kind in DIRECTORIES:
            parent = DIRECTORIES[kind]
        else:
            raise YtError(Code.GENERIC, f'Objects of type "{kind}" cannot be created without a path')
        if kind in ("user", "group"):
            node = self._security.subject(kind, attributes)
        if kind == "account":
            node.attributes.setdefault("resource_limits", {"disk_space_per_medium": {"default": 2**40}})
        return self._tree.create(f"//sys/{parent}/{literal(attributes['name'])}", node, ignore_existing=ignore_existing)
