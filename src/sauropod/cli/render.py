"""`sauropod render`."""

import re
import sys
from typing import Annotated

import typer

from sauropod.cli import common


def _domain(text: str) -> str:
    if not re.fullmatch(r"([A-Za-z0-9-]+\.)*[A-Za-z0-9-]+\.?", text):
        raise typer.BadParameter("must be a DNS name, such as cluster.local")
    return text


def render(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE", help="Ytsaurus resources and the ConfigMaps that they name; - reads stdin."),
    ],
    cluster_domain: Annotated[
        str, typer.Option(help="The Kubernetes cluster's DNS domain.", callback=_domain)
    ] = "cluster.local",
) -> None:
    """Print every object that the resources in FILE would get. Needs no cluster, and prints no secret."""
    from sauropod.model.documents import MAX_BYTES
    from sauropod.model.files import load_resources
    from sauropod.model.problems import Problem
    from sauropod.render.cluster import printable, render_cluster
    from sauropod.render.documents import to_yaml
    from sauropod.render.host_names import long_host_names
    from sauropod.render.warnings import warnings_for

    manifests = []
    for resource in load_resources(file.read(MAX_BYTES + 1), cluster_domain=cluster_domain):
        components = render_cluster(resource.inputs)
        manifests += printable(components)
        # Host names are only warned of here, since a file may yet be applied in another namespace.
        warnings = [*warnings_for(resource.inputs), *long_host_names(resource.inputs, components.values())]
        if resource.missing_overrides:
            message = f"the ConfigMap {resource.missing_overrides} is not in the file, so the configs shown lack it"
            warnings.append(Problem("spec.configOverrides", message))
        for warning in warnings:
            print(common.printable(f"warning: {warning}"), file=sys.stderr)
    typer.echo(to_yaml(manifests), nl=False)
