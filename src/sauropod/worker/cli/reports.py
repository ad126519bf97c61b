"""The commands that only read: `plan`, `status`, `history` and `doctor`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from sauropod.worker.cli.common import Format, Name, Namespace, Output, connected, on_cluster, say, say_json

if TYPE_CHECKING:
    from sauropod.activities.context import Context
    from sauropod.activities.preview import Preview
    from sauropod.model.progress import ClusterRef

_WATCH_EVERY = 0.5


def plan(
    file: Annotated[typer.FileBinaryRead, typer.Option("--file", "-f", help="What you would apply; - reads stdin.")],
    namespace: Namespace = None,
    output: Output = Format.TEXT,
    show_values: Annotated[
        bool, typer.Option("--show-values", help="Also print free text from overrides, environments and the like.")
    ] = False,
) -> int:
    """Show what applying FILE would do; writes nothing. Exits with 0 for no change, 2 for changes, 1 for an error."""
    from sauropod.activities.kube import current_namespace
    from sauropod.activities.preview import preview
    from sauropod.model.files import MAX_BYTES, load_resources
    from sauropod.worker.cli import views
    from sauropod.worker.settings import Settings

    resources = load_resources(
        file.read(MAX_BYTES + 1), namespace or current_namespace(), Settings.load().cluster_domain
    )

    async def run() -> list["Preview"]:
        async with connected() as context:
            return [await preview(context, resource) for resource in resources]

    previews = [each.revealed() if show_values else each for each in asyncio.run(run())]
    for each in previews:
        say_json(each.stored()) if output is Format.JSON else say(views.preview_lines(each))
    return 2 if any(each.has_changes for each in previews) else 0


def status(
    name: Name,
    namespace: Namespace = None,
    output: Output = Format.TEXT,
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Follow the present change, or the next, to its end.")
    ] = False,
) -> None:
    """Show a cluster's state, its update's progress and blocker, and what cancel would do now."""
    from sauropod.activities import records
    from sauropod.model.status import is_unsettled
    from sauropod.worker.cli import views

    async def show(context: "Context", cluster: "ClusterRef") -> None:
        steps, shown, has_moved = views.StepLog(), None, False
        while True:
            updates = await records.list_updates(context.kube, cluster.namespace, cluster.name)
            resource, update = await records.require_cluster(context.kube, cluster), updates[-1] if updates else None
            report, news = views.cluster_report(resource, update), [*steps.news(update)] if update else []
            is_updating = bool(update and update.locked)
            now = report if output is Format.JSON else (report["state"], is_updating or report["message"])
            if output is Format.TEXT and shown:
                say(news)
            if now != shown:
                say_json(report) if output is Format.JSON else say(views.status_lines(report, update))
            is_moving = is_updating or is_unsettled(resource) or not report["observed"]
            has_moved |= is_moving or shown not in (None, now)
            if not watch or (has_moved and not is_moving):
                return
            shown = now
            await asyncio.sleep(_WATCH_EVERY)

    on_cluster(name, namespace, show)


def history(name: Name, namespace: Namespace = None, output: Output = Format.TEXT) -> None:
    """List a cluster's updates, with their downtime and what was asked of each."""
    from sauropod.activities import records
    from sauropod.worker.cli import views

    async def show(context: "Context", cluster: "ClusterRef") -> None:
        if not (updates := await records.list_updates(context.kube, cluster.namespace, cluster.name)):
            await records.require_cluster(context.kube, cluster)
        if output is Format.JSON:
            return say_json([views.update_report(update) for update in updates])
        return say(views.history_lines(updates) if updates else f"{cluster} has had no update")

    on_cluster(name, namespace, show)


def doctor(
    namespace: Annotated[
        str | None, typer.Option("--namespace", "-n", help="By default, SAUROPOD_NAMESPACES or all.")
    ] = None,
    output: Output = Format.TEXT,
) -> int:
    """Check the CRDs, the permissions of your credentials, Temporal and each cluster's proxy."""
    from sauropod.worker.doctor import examine
    from sauropod.worker.settings import Settings

    settings = Settings.load()
    findings = asyncio.run(examine(settings.model_copy(update={"namespaces": namespace or settings.namespaces})))
    if output is Format.JSON:
        say_json([finding.stored() for finding in findings])
    else:
        say(f"{'ok  ' if each.ok else 'FAIL'}  {each.check}: {each.message}" for each in findings)
    return 0 if all(finding.ok for finding in findings) else 1
