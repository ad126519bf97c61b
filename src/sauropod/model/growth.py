"""Instance counts that can grow without restarting the other components whose configs list those pods.

A server that knows of fewer data nodes, caches or discovery servers than there are still works. One that counts on
more than there are does not, so a count that shrinks is an edit like any other.
"""

from typing import Any

from sauropod.model.spec import InstanceSpec, YtsaurusSpec

_COUNTED = ("discovery", "master_caches", "cypress_proxies", "bundle_controller")
_FIRST_IS_NEEDED = ("discovery", "cypress_proxies")
"""Without any, a config holds an empty list of addresses, on which nothing can fall back."""


def with_growth(old: YtsaurusSpec, new: YtsaurusSpec, component_type: str) -> YtsaurusSpec:
    """The old spec with those counts as they have grown in the new one; the very same object if none has."""
    grown: dict[str, Any] = {}
    if (added := _data_nodes(new) - _data_nodes(old)) > 0:
        # Only their sum reaches a config, so it does not matter which group gets them.
        first = [_with_count(nodes, nodes.instance_count + added) for nodes in old.data_nodes[:1]]
        grown["data_nodes"] = first + old.data_nodes[1:] or new.data_nodes
    for field in _COUNTED:
        was, now = getattr(old, field), getattr(new, field)
        before, after = (group.instance_count if group else 0 for group in (was, now))
        are_peers = field == "discovery" and component_type == "Discovery"  # they gossip with the servers listed
        if after > before and not are_peers and (before or field not in _FIRST_IS_NEEDED):
            grown[field] = _with_count(was, after) if was else now
    return old.model_copy(update=grown) if grown else old


def _data_nodes(spec: YtsaurusSpec) -> int:
    return sum(nodes.instance_count for nodes in spec.data_nodes)


def _with_count(group: InstanceSpec, count: int) -> InstanceSpec:
    return group.model_copy(update={"instance_count": count})
