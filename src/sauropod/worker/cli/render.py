"""`sauropod render`."""

import sys
from typing import Annotated

import typer


def render(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE", help="Ytsaurus resources and the ConfigMaps that they name; - reads stdin."),
    ],
    cluster_domain: Annotated[str, typer.Option(help="The Kubernetes cluster's DNS domain.")] = "cluster.local",
) -> None:
    """Print every object that the resources in FILE would get. Needs no cluster, and prints no secret."""
    from sauropod.model.files import load_resources
    from sauropod.render.cluster import printable, render_cluster
    from sauropod.render.documents import to_yaml
    from sauropod.render.objects.inert import inert_fields

    manifests = []
    for resource in load_resources(file.read()):
        inputs = resource.inputs.model_copy(update={"cluster_domain": cluster_domain})
        manifests += printable(render_cluster(inputs))
        for warning in inert_fields(inputs.spec):
            print(f"warning: {warning}", file=sys.stderr)
    typer.echo(to_yaml(manifests), nl=False)
