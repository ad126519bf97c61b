"""What users and their tools do to a cluster's objects: they delete them, and restore them from a backup."""

from tests.harness import specs

REVISIONS = "sauropod.dev/component"
SAFE_MODE = "//sys/@config/enable_safe_mode"
BACKED_UP = ("secrets", "configmaps", "controllerrevisions", "deployments", "services", "statefulsets")
_ASSIGNED = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields")


def hold_after_snapshots(cluster):
    cluster.edit(coreImage=specs.NEW)
    cluster.wait_for_blocker("THE CLUSTER IS DOWN")


def delete_revisions(cluster):
    cluster.api.request("DELETE", "controllerrevisions", params={"labelSelector": REVISIONS})


def delete_record_by_force(cluster):
    name = cluster.record()["metadata"]["name"]
    cluster.api.patch("ytsaurusupdates", name, {"metadata": {"finalizers": None}})
    cluster.api.delete("ytsaurusupdates", name)


def delete_resource(cluster, policy="Background"):
    cluster.delete(propagationPolicy=policy)
    cluster.wait_for(lambda: cluster.resource is None and (policy == "Orphan" or not cluster.api.list("pods")))


def restore_from_backup(cluster):
    """Replaces every object by its backup, which has a new uid, no status and no owner. Pods and claims stay."""
    api, resource = cluster.api, cluster.resource
    saved = {plural: api.list(plural) for plural in (*BACKED_UP, "ytsaurusupdates")}
    saved["configmaps"] = [each for each in saved["configmaps"] if each["metadata"]["name"] != "kube-root-ca.crt"]
    saved["controllerrevisions"] = api.list("controllerrevisions", REVISIONS)
    delete_resource(cluster, "Orphan")
    api.delete("jobs")  # Velero leaves out those that have completed
    for record in saved["ytsaurusupdates"]:
        api.patch("ytsaurusupdates", record["metadata"]["name"], {"metadata": {"finalizers": None}})
    names = [(plural, each["metadata"]["name"]) for plural, found in saved.items() for each in found]
    for plural, name in names:
        api.delete(plural, name, propagationPolicy="Orphan" if plural == "statefulsets" else "Background")
    cluster.wait_for(lambda: not any(api.get(*each) for each in names))
    for plural, found in (saved | {"ytsaurus": [resource]}).items():
        for each in found:
            metadata = {k: v for k, v in each["metadata"].items() if k not in (*_ASSIGNED, "ownerReferences")}
            api.create(plural, {key: value for key, value in each.items() if key != "status"} | {"metadata": metadata})
