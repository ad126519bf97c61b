"""`sauropod adopt` and `sauropod release`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sauropod.cli.common import Name, Namespace, Yes, confirm, on_cluster, say
from sauropod.model.wire import shorten
from sauropod.model.wording import named

if TYPE_CHECKING:
    from sauropod.clients.context import Context
    from sauropod.model.progress import ClusterRef

_LINE = 200


def adopt(name: Name, namespace: Namespace = None, yes: Yes = False) -> None:
    """Take a settled cluster over from the upstream operator. Nothing restarts, and no init Job runs again."""
    from sauropod.cli import adoption

    async def run(context: "Context", cluster: "ClusterRef") -> None:
        if (takeover := await adoption.prepare_takeover(context, cluster)) is None:
            return say(f"{cluster} is Sauropod's already")
        say(f"{cluster}: {len(takeover.revisions)} components are recorded as they run. Nothing restarts.")
        if takeover.pending:
            say("These differences stay pending until you approve them, or until the component restarts anyway:")
        for key, reasons in takeover.pending.items():
            say([f"  {named(key)}", *(shorten(f"    {reason}", _LINE) for reason in reasons)])
        say(f"Note: {note}" for note in takeover.notes)
        say("The scripts in its Jobs' ConfigMaps, which hold hashes of credentials, are replaced with Sauropod's.")
        confirm("Take it over?", yes)
        await adoption.take_over(context, takeover)
        return say(f"{cluster} is Sauropod's now")

    on_cluster(name, namespace, run)


def release(
    name: Name,
    namespace: Namespace = None,
    instance: Annotated[str | None, typer.Option(help="The upstream operator's instance name, if it has one.")] = None,
    yes: Yes = False,
) -> None:
    """Hand a settled cluster back to the upstream operator, after saying what that would restart."""
    from sauropod.cli import adoption

    async def run(context: "Context", cluster: "ClusterRef") -> None:
        observed, warnings = await adoption.prepare_release(context, cluster)
        say([f"Warning: {each}" for each in warnings] or f"{cluster}: upstream will restart nothing, and run no Job")
        confirm("Hand it back?", yes)
        await adoption.release(context, observed, instance)
        say(f"{cluster} is no longer Sauropod's")

    on_cluster(name, namespace, run)
