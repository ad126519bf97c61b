"""Which drifted components the spec permits an update to restart, and why not the others."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from sauropod.model.components import group_name
from sauropod.model.plan import DATA_NODE, EXEC_NODE, MASTER, STATEFUL, TABLET_NODE, Flow
from sauropod.model.revision import Revision
from sauropod.model.spec import ComponentUpdateSelector, ComponentUpdateStrategy, YtsaurusSpec

_ONLY = {
    "MasterOnly": MASTER,
    "TabletNodesOnly": TABLET_NODE,
    "ExecNodesOnly": EXEC_NODE,
    "DataNodesOnly": DATA_NODE,
}
_SELECTORS = ("Nothing", "Everything", "StatelessOnly", *_ONLY)


@dataclass
class Selection:
    chosen: dict[str, ComponentUpdateStrategy | None] = field(default_factory=dict)
    blocked: dict[str, str] = field(default_factory=dict)
    """Each says which field causes the block and what would lift it."""
    queued: dict[str, str] = field(default_factory=dict)
    """Permitted, but beyond a `concurrency` limit: they wait for a later update."""


def select(
    spec: YtsaurusSpec, drifted: Sequence[Revision], held: Collection[str] = (), free: Collection[str] = ()
) -> Selection:
    """Chooses what may restart. A held component is not chosen but takes up `concurrency`, and so stops later ones.

    Those in `free` take up none.
    """
    selection = Selection()
    taken: defaultdict[int, set[str]] = defaultdict(set)
    types = {revision.type for revision in drifted}
    for revision in sorted(drifted, key=lambda revision: revision.component not in held):
        if spec.update_plan:
            _by_plan(spec.update_plan, revision, defaultdict(set) if revision.component in free else taken, selection)
        elif block := _older_fields_block(spec, revision.type, types):
            selection.blocked[revision.component] = block
        else:
            selection.chosen[revision.component] = None
    for verdicts in (selection.chosen, selection.blocked, selection.queued):
        for component in held:
            verdicts.pop(component, None)
    return selection


def flow_for(types: Iterable[str]) -> Flow:
    selected = set(types)
    if selected == {MASTER}:
        return Flow.MASTER
    if selected == {TABLET_NODE}:
        return Flow.TABLET_NODES
    return Flow.FULL if selected & set(STATEFUL) else Flow.STATELESS


def _by_plan(
    entries: Sequence[ComponentUpdateSelector],
    revision: Revision,
    taken: defaultdict[int, set[str]],
    selection: Selection,
) -> None:
    key = revision.component
    place = MASTER if revision.type == MASTER else key  # master cells share snapshots and a reign
    matching = [index for index, entry in enumerate(entries) if _matches(entry, revision)]
    for index in matching:
        limit = entries[index].concurrency
        if limit is None or len(taken[index] | {place}) <= limit:
            taken[index].add(place)
            selection.chosen[key] = entries[index].strategy
            return
    if not matching:
        selection.blocked[key] = "spec.updatePlan has no entry for it; add one, or use `- class: Everything`"
    elif limited := [index for index in matching if entries[index].concurrency]:
        selection.queued[key] = f"spec.updatePlan[{limited[0]}].concurrency is taken up by other groups; they go first"
    else:
        selection.blocked[key] = f"spec.updatePlan[{matching[0]}].concurrency is 0; raise or remove it"


def _matches(entry: ComponentUpdateSelector, revision: Revision) -> bool:
    if entry.class_:
        stateless = revision.type not in (*STATEFUL, DATA_NODE)
        return entry.class_ == "Everything" or (entry.class_ == "Stateless" and stateless)
    wanted = entry.component
    if wanted is None or wanted.type != revision.type:
        return False
    return not wanted.name or group_name(wanted.name) == revision.group


def _older_fields_block(spec: YtsaurusSpec, type: str, drifted: Collection[str]) -> str | None:
    selector = spec.update_selector
    if not selector:
        if spec.enable_full_update is None:
            return "spec.updatePlan is empty, which permits no update; add `- class: Everything` or a narrower entry"
        if not spec.enable_full_update and any(stateful in drifted for stateful in STATEFUL):
            return "spec.enableFullUpdate is false and masters or tablet nodes have changed; set it to true"
        return None
    if selector not in _SELECTORS:
        return f"spec.updateSelector has the unknown value {selector!r}; use one of {', '.join(_SELECTORS)}"
    if (
        selector == "Everything"
        or _ONLY.get(selector) == type
        or (selector == "StatelessOnly" and type not in STATEFUL)
    ):
        return None
    return f"spec.updateSelector is {selector}; set it to Everything, or to a value that selects this component"
