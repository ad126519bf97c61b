"""Whether a ResourceQuota can hold a namespace's pods once some of them are replaced."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from sauropod.model.manifests import dig, name_of
from sauropod.model.quantity import parse_quantity
from sauropod.model.rendered import Manifest

_SHORT_NAMES = {"count/pods": "pods"} | {name: f"requests.{name}" for name in ("cpu", "memory", "ephemeral-storage")}


def shortfall(quota: Manifest, leaving: Iterable[Manifest], coming: Iterable[tuple[Manifest, int]]) -> str | None:
    """What the quota would still lack with the `leaving` pods gone. Each coming pod is given with its count."""
    freed = _total(quota, ((pod, 1) for pod in leaving if dig(pod, "status", "phase") not in ("Succeeded", "Failed")))
    needed = _total(quota, coming)
    for name, hard in dig(quota, "status", "hard", default={}).items():
        resource = _SHORT_NAMES.get(name, name)
        others = max(parse_quantity(dig(quota, "status", "used", name, default=0)) - freed[resource], Decimal(0))
        if needed[resource] and others + needed[resource] > parse_quantity(hard):
            return (
                f"the ResourceQuota {name_of(quota)} allows {name}={hard}, but the new pods need "
                f"{_shown(needed[resource])} and other pods use {_shown(others)}"
            )
    return None


def _total(quota: Manifest, pods: Iterable[tuple[Manifest, int]]) -> defaultdict[str, Decimal]:
    total: defaultdict[str, Decimal] = defaultdict(Decimal)
    for pod, count in pods:
        if _is_in_scope(quota, pod["spec"]):
            for resource, amount in _usage(pod["spec"]).items():
                total[resource] += amount * count
    return total


def _usage(pod: Manifest) -> dict[str, Decimal]:
    """What a pod counts toward a quota. Init containers run one at a time, before the rest, unless sidecars."""
    usage: defaultdict[str, Decimal] = defaultdict(Decimal, pods=Decimal(1))
    init = pod.get("initContainers", [])
    for container in (*pod["containers"], *(each for each in init if each.get("restartPolicy") == "Always")):
        for resource, amount in _resources(container).items():
            usage[resource] += amount
    for container in init:
        for resource, amount in _resources(container).items():
            usage[resource] = max(usage[resource], amount)
    return usage


def _resources(container: Manifest) -> dict[str, Decimal]:
    limits = dig(container, "resources", "limits", default={})
    parts = {"requests": limits | dig(container, "resources", "requests", default={}), "limits": limits}
    return {f"{part}.{name}": parse_quantity(amount) for part in parts for name, amount in parts[part].items()}


def _is_in_scope(quota: Manifest, pod: Manifest) -> bool:
    rules = [{"scopeName": name, "operator": "Exists"} for name in dig(quota, "spec", "scopes", default=[])]
    rules += dig(quota, "spec", "scopeSelector", "matchExpressions", default=[])
    is_best_effort = not any(amount for name, amount in _usage(pod).items() if name.endswith((".cpu", ".memory")))
    scopes = {
        "Terminating" if "activeDeadlineSeconds" in pod else "NotTerminating": "",
        "BestEffort" if is_best_effort else "NotBestEffort": "",
        **({"PriorityClass": pod["priorityClassName"]} if pod.get("priorityClassName") else {}),
    }

    def holds(rule: Manifest) -> bool:
        value = scopes.get(rule["scopeName"])
        matches = value in rule["values"] if rule.get("values") else value is not None
        return matches == (rule["operator"] in ("In", "Exists"))

    return all(map(holds, rules))


def _shown(amount: Decimal) -> str:
    unit, size = next(((unit, 1 << bits) for unit, bits in (("Gi", 30), ("Mi", 20)) if amount >= 1 << bits), ("", 1))
    return f"{round(amount / size, 3).normalize():f}{unit}"
