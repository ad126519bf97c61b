"""Finds pods that Kubernetes would admit and the kubelet never start, because their host name is too long."""

from collections.abc import Iterable, Iterator

from sauropod.model.manifests import dig, name_of, workload_of
from sauropod.model.problems import Problem
from sauropod.model.rendered import Component, Inputs

MAX_HOST_NAME = 64
"""Linux holds no more."""


def long_host_names(inputs: Inputs, components: Iterable[Component]) -> Iterator[Problem]:
    for component in components:
        workload = workload_of(component.objects)
        pod = dig(workload, "spec", "template", "spec", default={})
        if not (workload and component.replicas and pod.get("setHostnameAsFQDN")) or pod.get("hostNetwork"):
            continue
        last = f"{name_of(workload)}-{component.replicas - 1}"
        name = f"{last}.{workload['spec']['serviceName']}.{inputs.namespace}.svc.{inputs.cluster_domain}"
        if len(name) > MAX_HOST_NAME:
            fact = f"the host name {name} has {len(name)} characters, and a pod with over {MAX_HOST_NAME} never starts"
            advice = "shorten the group's name or the namespace, or set setHostnameAsFqdn: false on the group"
            yield Problem(component.field_path, f"{fact}; {advice}")
