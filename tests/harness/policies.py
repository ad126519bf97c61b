"""Rules that an administrator adds to the API server."""


def refuse(cluster, resource, rule, prefix="dnd"):
    """An admission policy, for the objects of this namespace whose names have the prefix."""
    here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": cluster.namespace}}}
    rules = [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": [resource]}]
    policy = {
        "matchConstraints": here | {"resourceRules": rules},
        "validations": [
            {"expression": f"!object.metadata.name.startsWith('{prefix}') || {rule}", "message": "too large"}
        ],
    }
    binding = {"policyName": cluster.namespace, "validationActions": ["Deny"]}
    for kind, spec in (("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)):
        head = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": cluster.namespace}}
        cluster.kubectl("create", "-f", "-", input=str(head | {"spec": spec}))
