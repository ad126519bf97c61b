"""The servers that run the cluster: masters, discovery, schedulers, balancers and agents."""

from sauropod.model.components import Group
from sauropod.model.rendered import Inputs
from sauropod.model.spec import MastersSpec
from sauropod.render import names
from sauropod.render.config.server import data_node_count, peer_server, server, unsynced_io
from sauropod.render.config.values import Config, given, present, required_locations, spec_of


def master(inputs: Inputs, group: Group) -> Config:
    spec = spec_of(group, MastersSpec)
    config = peer_server(inputs, group)
    cluster = config["cluster_connection"]
    if given(spec.host_network, inputs.spec.host_network) and not spec.host_addresses:
        # A master finds itself in the list of peers by name, and on the host's network it would take the host's.
        service = names.names_for(inputs, group).headless_host
        config["address_resolver"]["localhost_name_override"] = f"{{K8S_POD_NAME}}.{service}"
    discovery = cluster["discovery_connection"]
    return config | present(
        snapshots={"path": required_locations(group, "MasterSnapshots")[0].path},
        changelogs=present(path=required_locations(group, "MasterChangelogs")[0].path, io_engine=unsynced_io(inputs)),
        use_new_hydra=True,
        hydra_manager={
            "max_changelog_count_to_keep": given(spec.max_changelog_count_to_keep, 10),
            "max_snapshot_count_to_keep": given(spec.max_snapshot_count_to_keep, 10),
        },
        cypress_manager=_replication(data_node_count(inputs)),
        primary_master=cluster["primary_master"],
        secondary_masters=cluster.get("secondary_masters", []),
        discovery_server=discovery if discovery["addresses"] else None,
    )


def _replication(data_nodes: int) -> Config:
    """The default replication factors: as many as there are data nodes, up to three, or five for journals."""
    replicas = max(1, min(3, data_nodes))
    journal_replicas = 5 if data_nodes >= 5 else replicas
    majority = journal_replicas // 2 + 1
    return {
        "default_table_replication_factor": replicas,
        "default_file_replication_factor": replicas,
        "default_journal_replication_factor": journal_replicas,
        "default_journal_read_quorum": majority,
        "default_journal_write_quorum": majority,
    }


def discovery(inputs: Inputs, group: Group) -> Config:
    config = peer_server(inputs, group)
    peers = config["cluster_connection"]["discovery_connection"]["addresses"]
    return config | {"discovery_server": {"server_addresses": peers}}


def scheduler(inputs: Inputs, group: Group) -> Config:
    # The operations archive is a dynamic table, which needs a tablet node.
    cleaner = {} if inputs.spec.tablet_nodes else {"enable_operation_archivation": False}
    return server(inputs, group) | {"scheduler": {"operations_cleaner": cleaner}}


def controller_agent(inputs: Inputs, group: Group) -> Config:
    return server(inputs, group) | {
        "controller_agent": {
            "enable_tmpfs": True,
            "use_columnar_statistics_default": True,
            "alert_manager": {"low_cpu_usage_alert_statistics": ["/job/cpu/system", "/job/cpu/user"]},
        }
    }


def query_tracker(inputs: Inputs, group: Group) -> Config:
    return server(inputs, group) | {"user": group.kind.user, "create_state_tables_on_startup": True}


def queue_agent(inputs: Inputs, group: Group) -> Config:
    return peer_server(inputs, group) | {"user": group.kind.user, "queue_agent": {"stage": "production"}}


def bundle_controller(inputs: Inputs, group: Group) -> Config:
    home = "//sys/bundle_controller"
    return server(inputs, group) | {
        "enable_bundle_controller": True,
        "enable_cell_balancer": False,
        "bundle_controller": {
            "cluster": inputs.name,
            "root_path": f"{home}/controller",
            "bundle_scan_period": 1000,
            **{
                f"hulk_{action}s{history}_path": f"{home}/internal_allocations/{action}_requests{history}"
                for action in ("allocation", "deallocation")
                for history in ("", "_history")
            },
            "has_instance_allocator_service": False,
            "enable_spare_node_assignment": False,
        },
        "election_manager": {"lock_path": f"{home}/coordinator/lock"},
    }


def tablet_balancer(inputs: Inputs, group: Group) -> Config:
    return server(inputs, group) | {"tablet_balancer": {"worker_thread_pool_size": 3}}
