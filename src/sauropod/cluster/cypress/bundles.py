"""The two built-in tablet cell bundles of a new cluster, and their first cells."""

from typing import Any

from sauropod.clients.yt import Yt, YtFailure
from sauropod.cluster.cypress.patches import apply_patch_set
from sauropod.model.rendered import Inputs
from sauropod.model.spec import BundleBootstrapSpec, YtsaurusSpec
from sauropod.render.patches import replace

_BUNDLES = "//sys/tablet_cell_bundles"
USUAL_REPLICAS = 3
_ONE_REPLICA = {
    "changelog_replication_factor": 1,
    "changelog_read_quorum": 1,
    "changelog_write_quorum": 1,
    "snapshot_replication_factor": 1,
}


async def set_up_bundles(yt: Yt, inputs: Inputs, _token: str | None = None) -> None:
    given = inputs.spec.bootstrap.tablet_cell_bundles if inputs.spec.bootstrap else None
    default = (given.default if given else None) or BundleBootstrapSpec()
    system = (given.sys if given else None) or BundleBootstrapSpec()

    if not await yt.exists(f"{_BUNDLES}/sys"):
        options = {"changelog_account": "sys", "snapshot_account": "sys"} | _options(inputs.spec, system)
        await yt.create("tablet_cell_bundle", attributes={"name": "sys", "options": options})
    if wanted := _options(inputs.spec, default):
        options = await yt.get(f"{_BUNDLES}/default/@options")
        if options | wanted != options:
            await yt.set(f"{_BUNDLES}/default/@options", options | wanted)

    for name, bundle in (("default", default), ("sys", system)):
        # An absent filter is left alone: an administrator may have set one by hand.
        if bundle.node_tag_filter is not None:
            await apply_patch_set(yt, {f"{_BUNDLES}/{name}": [replace("/@node_tag_filter", bundle.node_tag_filter)]})
        await _create_cells(yt, name, bundle.tablet_cell_count)


def _options(spec: YtsaurusSpec, bundle: BundleBootstrapSpec) -> dict[str, Any]:
    media = {"changelog_primary_medium": bundle.changelog_medium, "snapshot_primary_medium": bundle.snapshot_medium}
    options: dict[str, Any] = {key: medium for key, medium in media.items() if medium is not None}
    too_few_nodes = sum(nodes.instance_count for nodes in spec.data_nodes) < USUAL_REPLICAS
    return options | _ONE_REPLICA if too_few_nodes else options


async def _create_cells(yt: Yt, bundle: str, wanted: int) -> None:
    """Every `create` makes another cell. So count first, and key each by its number, in case one is under way."""
    count_path = f"{_BUNDLES}/{bundle}/@tablet_cell_count"
    missing = range(await yt.get(count_path), wanted)
    for number in missing:
        await yt.create(
            "tablet_cell", attributes={"tablet_cell_bundle": bundle}, mutation_key=f"first-cells/{bundle}/{number}"
        )
    if missing and await yt.get(count_path) < wanted:
        raise YtFailure(f"the bundle {bundle} lost a tablet cell while it was being set up", retryable=True)
