"""From an edit and the spec's selectors to a plan, or to the reason why there is none."""

from dataclasses import replace

import pytest

from sauropod.model.drift import Cause, Reason
from sauropod.model.plan import Flow, Strategy
from sauropod.model.planner import choose, explain, fallback
from sauropod.model.policy import Policy
from sauropod.model.reigns import ImageFacts
from tests.harness import specs
from tests.harness.specs import NEW, OLD, PATCHED
from tests.model.situations import choice, edit, situation

ALL = "ms tnd dnd end hp"
FULL, MASTER, TABLETS, STATELESS = Flow.FULL, Flow.MASTER, Flow.TABLET_NODES, Flow.STATELESS
ROLLING, ON_DELETE = {"rollingUpdate": {}}, {"onDelete": {}}


def keys(found):
    return {target.component for target in found.plan.changes} if found.plan else set()


def entry(type, name=None, **more):
    return {"component": {"type": type, "name": name}, **more}


def expect(found, drifted, flow, chosen, *words):
    """Whatever drifted and is not chosen is blocked, by a message with these words and a remedy."""
    assert (found.plan and found.plan.flow, keys(found)) == (flow, set(chosen.split()))
    assert found.blocked.keys() == set(drifted.split()) - keys(found)
    for message in found.blocked.values():
        cause, _, remedy = message.partition("; ")
        assert remedy and all(word in cause for word in words)


def older(drifted, flow, chosen, *words, **fields):
    expect(choice(*edit(drifted, updatePlan=None, **fields)), drifted, flow, chosen, *words)


def test_with_no_field_at_all_everything_is_blocked():
    older(ALL, None, "", "spec.updatePlan")
    older("hp", None, "", "spec.updatePlan")


def test_enable_full_update_alone():
    for stateful in ("ms", "tnd"):
        older(f"{stateful} hp", FULL, f"{stateful} hp", enableFullUpdate=True)
        older(f"{stateful} hp", None, "", "spec.enableFullUpdate", enableFullUpdate=False)
    for value in (True, False):
        older("dnd hp", STATELESS, "dnd hp", enableFullUpdate=value)


def test_selector_nothing():
    older(ALL, None, "", "spec.updateSelector", "Nothing", updateSelector="Nothing", enableFullUpdate=True)


def test_selector_everything():
    older(ALL, FULL, ALL, updateSelector="Everything", enableFullUpdate=False)
    older("dnd end hp", STATELESS, "dnd end hp", updateSelector="Everything")


def test_selector_master_only():
    older(ALL, MASTER, "ms", "spec.updateSelector", updateSelector="MasterOnly")
    older("tnd hp", None, "", "spec.updateSelector", updateSelector="MasterOnly")


def test_selector_tablet_nodes_only():
    older(ALL, TABLETS, "tnd", "spec.updateSelector", updateSelector="TabletNodesOnly")
    older("ms hp", None, "", "spec.updateSelector", updateSelector="TabletNodesOnly")


@pytest.mark.parametrize(("selector", "key"), [("ExecNodesOnly", "end"), ("DataNodesOnly", "dnd")])
def test_selector_for_one_kind_of_node(selector, key):
    older(ALL, STATELESS, key, "spec.updateSelector", updateSelector=selector)
    older("ms hp", None, "", "spec.updateSelector", updateSelector=selector)


def test_selector_stateless_only():
    older(ALL, STATELESS, "dnd end hp", "spec.updateSelector", updateSelector="StatelessOnly")
    older("ms tnd", None, "", "spec.updateSelector", updateSelector="StatelessOnly")


def test_any_other_selector():
    older(ALL, None, "", "spec.updateSelector", "'everything'", updateSelector="everything")


@pytest.mark.parametrize(
    ("entries", "drifted", "flow", "chosen"),
    [
        ([{"class": "Everything"}], ALL, FULL, ALL),
        ([{"class": "Everything"}], "ms", MASTER, "ms"),
        ([{"class": "Everything"}], "tnd", TABLETS, "tnd"),
        ([{"class": "Everything"}], "ms tnd", FULL, "ms tnd"),
        ([{"class": "Everything"}], "dnd hp", STATELESS, "dnd hp"),
        ([{"class": "Everything"}], "", None, ""),
        ([{"class": "Nothing"}], ALL, None, ""),
        ([{"class": "Stateless"}], ALL, STATELESS, "end hp"),
        ([entry("Master")], ALL, MASTER, "ms"),
        ([entry("Master")], "hp", None, ""),
        ([entry("TabletNode"), entry("HttpProxy")], ALL, FULL, "tnd hp"),
        ([entry("DataNode")], "dnd dnd-ssd", STATELESS, "dnd dnd-ssd"),
        ([entry("DataNode", "ssd")], "dnd dnd-ssd", STATELESS, "dnd-ssd"),
        ([entry("DataNode", "default")], "dnd dnd-ssd", STATELESS, "dnd"),
        ([entry("DataNode", concurrency=0)], "dnd", None, ""),
    ],
)
@pytest.mark.parametrize("selector", ["Nothing", "Everything"])
def test_the_update_plan_decides_when_present(entries, drifted, flow, chosen, selector):
    found = choice(*edit(drifted, updatePlan=entries, updateSelector=selector))
    expect(found, drifted, flow, chosen, "spec.updatePlan")


def test_groups_beyond_the_concurrency_are_queued_unless_another_entry_takes_them():
    found = choice(*edit("dnd dnd-ssd", updatePlan=[entry("DataNode", concurrency=1)]))
    assert (keys(found), found.blocked, list(found.queued)) == ({"dnd"}, {}, ["dnd-ssd"])
    assert "spec.updatePlan[0].concurrency" in found.queued["dnd-ssd"]
    found = choice(*edit("dnd dnd-ssd", updatePlan=[entry("DataNode", concurrency=1), entry("DataNode", "ssd")]))
    assert (keys(found), found.queued) == ({"dnd", "dnd-ssd"}, {})


def test_a_held_group_stops_those_behind_it_and_no_other():
    now = situation(*edit("dnd dnd-ssd hp", updatePlan=[entry("DataNode", concurrency=1), {"class": "Stateless"}]))
    found = choose(replace(now, held={now.drifts["dnd-ssd"].desired.name: "rex-1"}))
    assert (keys(found), list(found.blocked), list(found.queued)) == ({"hp"}, ["dnd-ssd"], ["dnd"])
    assert "rex-1" in found.blocked["dnd-ssd"] and "sauropod retry" in found.blocked["dnd-ssd"]


def test_no_server_goes_to_an_image_that_is_a_downgrade_for_the_masters():
    facts = {OLD: ImageFacts(reign=2), NEW: ImageFacts(reign=1)}
    found = choice(*edit("ms dnd hp", NEW), facts=facts)
    expect(found, "ms dnd hp", None, "", "downgrade")
    assert explain(found.blocked).startswith("data nodes (dnd), HTTP proxies (hp), masters (ms): ")


def test_master_cells_change_reign_together():
    cells = {"secondaryMasters": [specs.masters(cellTag=2)]}
    expect(choice(*edit("ms", NEW, **cells)), "ms", None, "", "together")
    expect(choice(*edit("ms ms-2", NEW, **cells)), "ms ms-2", MASTER, "ms ms-2")
    expect(choice(*edit("ms", PATCHED, **cells)), "ms", MASTER, "ms")


def test_maintenance_blocks_what_it_would_leave_unfinished():
    expect(choice(*edit("sch hp", clusterMaintenance={"shutdown": "Compute"})), "sch hp", STATELESS, "hp", "shutdown")


@pytest.mark.parametrize(
    ("key", "type", "asked", "image", "count", "strategy", "note"),
    [
        ("ms", "Master", None, PATCHED, 3, Strategy.BULK, None),
        ("ms", "Master", ROLLING, PATCHED, 3, Strategy.ROLLING, None),
        ("ms", "Master", ON_DELETE, PATCHED, 1, Strategy.ON_DELETE, None),
        ("ms", "Master", ROLLING, PATCHED, 1, Strategy.BULK, "at least 3"),
        ("ms", "Master", ROLLING, NEW, 3, Strategy.BULK, "the reign changes"),
        ("tnd", "TabletNode", ROLLING, PATCHED, 1, Strategy.BULK, "at least 2"),
        ("dnd", "DataNode", ROLLING, NEW, 1, Strategy.ROLLING, None),
        ("strawberry", "StrawberryController", ON_DELETE, NEW, 1, Strategy.BULK, "Deployment"),
    ],
)
def test_a_strategy_is_followed_or_the_plan_says_why_not(key, type, asked, image, count, strategy, note):
    plan = choice(*edit(key, image, updatePlan=[entry(type, strategy=asked)], primaryMasters=specs.masters(count))).plan
    assert [target.strategy for target in plan.targets if target.component == key] == [strategy]
    assert [note in each for each in plan.notes if "stop first" not in each] == [True] * bool(note)


def test_a_removed_group_is_a_target():
    old, new = edit("", dataNodes=[specs.data_nodes(3), specs.data_nodes(name="ssd")])
    del new["dataNodes"][1]
    (target,) = choice(old, new).plan.targets
    assert (target.component, target.strategy, target.new_images) == ("dnd-ssd", Strategy.REMOVE, [])


def test_what_is_pending_is_planned_only_on_request_and_needs_approval():
    now = situation(*edit(""))
    now = replace(now, drifts={"hp": replace(now.drifts["hp"], pending=[Reason(cause=Cause.TEMPLATE, path="a")])})
    assert (choose(now).plan, choose(now).blocked) == (None, {})
    assert choose(now, with_pending=True).plan.needs_approval


def test_the_id_names_what_the_plan_does_and_one_update():
    usual = choice(*edit("hp")).plan.id
    assert choice(*edit("hp", updatePlan=[{"class": "Stateless"}])).plan.id == usual
    others = [
        choice(*edit("hp", NEW)),
        choice(*edit("hp"), salt="2"),
        choice(*edit("hp"), policy=Policy(window="0 2 * * * 1h")),
        choice(*edit("hp", updatePlan=[entry("HttpProxy", strategy=ROLLING)])),
    ]
    assert usual not in [each.plan.id for each in others]


@pytest.mark.parametrize("why", ["held", "pending"])
def test_an_edit_does_not_carry_an_image_past_masters_that_may_not_have_it(why):
    now = situation(*edit("ms sch", NEW))
    masters = now.drifts["ms"]
    if why == "held":
        now = replace(now, held={masters.desired.name: "rex-1"})
    else:
        now = replace(now, drifts=now.drifts | {"ms": replace(masters, edits=[], pending=masters.edits)})
    assert choose(now).plan is None and why in choose(now).blocked["sch"]


def test_master_cells_share_a_place_in_concurrency_and_what_is_refused_takes_none():
    one = {"updatePlan": [{"class": "Everything", "concurrency": 1}]}
    assert keys(choice(*edit("ms ms-2 hp", NEW, secondaryMasters=[specs.masters(cellTag=2)], **one))) == {"ms", "ms-2"}
    old, new = edit("ms", NEW, **one)
    new["discovery"]["image"] = PATCHED
    found = choice(old, new, facts={OLD: ImageFacts(reign=2), NEW: ImageFacts(reign=1)})
    assert (keys(found), list(found.blocked)) == ({"ds"}, ["ms"])


@pytest.mark.parametrize(("by_hand", "restored"), [(NEW, NEW), (PATCHED, OLD)])
def test_a_rollback_never_undoes_a_change_of_reign_made_by_hand(by_hand, restored):
    now = situation(specs.small(), specs.small(coreImage=by_hand))
    masters = replace(now.drifts["ms"], live_image=by_hand)
    plan = choose(replace(now, drifts={"ms": masters})).plan
    assert (fallback(masters, {}).image, fallback(masters, {}).name) == (restored, plan.targets[0].previous)
