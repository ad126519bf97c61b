"""Fields that the upstream operator accepts but does not carry into some component's objects.

Applying them would change clusters that are taken over, and refusing them would turn away specs that run today.
So they are rendered as upstream renders them, and reported.
"""

from sauropod.model.components import Group, groups
from sauropod.model.problems import Problem
from sauropod.model.spec import HTTPProxiesSpec, KafkaProxiesSpec, RPCProxiesSpec, YtsaurusSpec

_DEPLOYMENT_FIELDS = (
    "resources",
    "pod_labels",
    "pod_annotations",
    "runtime_class_name",
    "termination_grace_period_seconds",
    "host_network",
    "set_hostname_as_fqdn",
    "dns_policy",
    "dns_config",
)
INERT_FIELDS = {"UI": _DEPLOYMENT_FIELDS, "StrawberryController": _DEPLOYMENT_FIELDS}
"""By component type, the fields that never reach its workload."""


def inert_fields(spec: YtsaurusSpec) -> list[Problem]:
    """Each field that this spec sets in vain, with the reason."""
    found = []
    if not spec.set_hostname_as_fqdn:
        found.append(Problem("spec.setHostnameAsFqdn", "has no effect on servers; set it on each group"))
    for group in groups(spec):
        found += [Problem(f"{group.field_path}.{name}", why) for name, why in _of_group(spec, group).items()]
    return found


def _of_group(cluster: YtsaurusSpec, group: Group) -> dict[str, str]:
    spec, found = group.spec, {}
    if spec is None:
        return {}
    for attribute in INERT_FIELDS.get(group.type, ()):
        info = type(spec).model_fields[attribute]
        if getattr(spec, attribute) != info.get_default(call_default_factory=True):
            found[info.alias or attribute] = "has no effect on the Deployment, as under the upstream operator"
    if isinstance(spec, KafkaProxiesSpec) and spec.service_type not in (None, "ClusterIP"):
        found["serviceType"] = "gives a Service of type ClusterIP whatever its value, as under the upstream operator"
    if isinstance(spec, RPCProxiesSpec) and spec.node_port and spec.service_type is None:
        found["nodePort"] = "has no effect without serviceType"
    if isinstance(spec, HTTPProxiesSpec):
        if spec.chyt_proxy and not (cluster.cluster_features and cluster.cluster_features.http_proxy_have_chyt_address):
            found["chytProxy"] = "has no effect without clusterFeatures.httpProxyHaveChytAddress"
        if spec.https_node_port and not (spec.transport and spec.transport.https_secret):
            found["httpsNodePort"] = "has no effect without transport.httpsSecret"
        if spec.http_node_port and spec.transport and spec.transport.disable_http:
            found["httpNodePort"] = "has no effect with transport.disableHttp"
    return found
