"""Merges what we render into a live object, so that a write changes our own fields and no others.

A field is ours if we render it now, or if an earlier revision did. Revisions, unlike the API server's managed fields,
also cover objects that the upstream operator wrote or a backup tool restored.
"""

from collections.abc import Sequence
from typing import Any

from sauropod.model.manifests import contains, dig, intent
from sauropod.model.rendered import Manifest

OWN_SPEC_FIELDS = {
    *("type", "selector", "ports", "clusterIP", "publishNotReadyAddresses"),
    *("replicas", "template", "serviceName", "podManagementPolicy", "volumeClaimTemplates", "updateStrategy"),
}
"""The top-level fields that we have ever rendered. A revision made at a takeover also holds those of others."""
_SHARED_MAPS = ("labels", "annotations", "nodeSelector", "data")
"""When we stop rendering one of these, only our own keys leave it."""
_FOLLOWS_OURS = ("imagePullPolicy", "serviceAccount")
"""The API server derives these from fields of ours, and does so again only if they are absent."""
_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"


def own_fields(manifest: Manifest) -> Manifest:
    """The parts of a revision's object that we write and repair."""
    own: Manifest = {part: manifest[part] for part in ("metadata", "data") if part in manifest}
    if "spec" in manifest:
        own["spec"] = {key: value for key, value in manifest["spec"].items() if key in OWN_SPEC_FIELDS}
    return own


def merged(live: Manifest, wanted: Manifest, earlier: Sequence[Manifest]) -> Manifest:
    """`live` with the fields of `wanted`, and without those that only `earlier` versions of it had."""
    result: Manifest = _merge("", live, own_fields(wanted), [own_fields(old) for old in earlier])
    if dig(live, "spec", "type") == "LoadBalancer" != result["spec"]["type"]:
        # The API server drops a load balancer's other settings by itself, but refuses a Service that keeps these.
        result["spec"].pop("loadBalancerSourceRanges", None)
        notes = result["metadata"].get("annotations", {})
        result["metadata"]["annotations"] = {key: value for key, value in notes.items() if key != _SOURCE_RANGES}
    return result


def _merge(key: str, live: Any, wanted: Any, earlier: list[Any]) -> Any:
    is_pod = isinstance(wanted, dict) and key == "spec" and "containers" in wanted
    if (is_pod or isinstance(wanted, list)) and not _is_as_written(key, live, [wanted, *earlier]):
        return wanted  # The parts of a hand edit may depend on one another, so it is undone whole.
    if isinstance(wanted, dict) and isinstance(live, dict):
        return _merge_map(key, live, wanted, [old for old in earlier if isinstance(old, dict)])
    if (items := _by_name(wanted)) and (found := _by_name(live)):
        former = [_by_name(old) for old in earlier]
        return [_merge(key, found.get(name), item, _values(former, name)) for name, item in items.items()]
    return wanted


def _merge_map(parent: str, live: Manifest, wanted: Manifest, earlier: list[Manifest]) -> Manifest:
    result = {}
    for key in live | wanted:
        former = _values(earlier, key)
        if key in wanted:
            result[key] = _merge(key, live.get(key), wanted[key], former)
        elif former and key in _SHARED_MAPS and isinstance(live[key], dict):
            result[key] = _merge_map(key, live[key], {}, former)
        elif not former and (key not in _FOLLOWS_OURS or parent in _SHARED_MAPS):
            result[key] = live[key]
    return result


def _is_as_written(key: str, live: Any, versions: list[Any]) -> bool:
    return any(contains(intent(live, key), intent(version, key)) for version in versions)


def _values(maps: list[Manifest], key: str) -> list[Any]:
    return [each[key] for each in maps if key in each]


def _by_name(items: Any) -> Manifest:
    """A list as a map. It is empty unless each item has a name of its own."""
    named = {dig(item, "name"): item for item in items} if isinstance(items, list) else {}
    return named if named and len(named) == len(items) and None not in named else {}
