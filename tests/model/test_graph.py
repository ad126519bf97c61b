"""The change graph, and running it."""

import asyncio

import pytest

from sauropod.cluster.graph_runner import advance
from sauropod.model.blocker import Blocker
from sauropod.model.graph import Change, Graph, GraphError


def change(name, *after, **more):
    return Change(name, None, after=after, **more)


def chain(**waits):
    return Graph(change(name, *awaited) for name, awaited in waits.items())


def unblocked(graph, *finished):
    return [each.name for each in graph.unblocked(finished)]


def test_after_makes_the_owner_wait_and_before_makes_the_group_wait():
    graph = Graph(
        [
            change("ms", groups=("servers",)),
            change("hp", groups=("servers",)),
            change("job", "servers", "nobody"),
            change("config", before=("servers", "ms")),
        ]
    )
    assert unblocked(graph) == ["config"]
    assert graph.why_blocked(())["ms"] == ["config"]
    assert unblocked(graph, "config", "ms") == ["hp"]
    assert unblocked(graph, "config", "ms", "hp") == ["job"]


def test_names_are_unique():
    with pytest.raises(GraphError, match="two changes are named a"):
        Graph([change("a"), change("a")])


@pytest.mark.parametrize(
    ("waits", "path"), [({"x": "a", "a": "b", "b": "c", "c": "a"}, "a -> b -> c -> a"), ({"a": "a"}, "a -> a")]
)
def test_a_cycle_is_an_error_that_prints_its_path(waits, path):
    with pytest.raises(GraphError, match=f": {path}$"):
        chain(**waits)


def test_a_change_that_is_done_keeps_its_place_in_the_order():
    graph = Graph([change("a", "b"), change("b", "c", is_done=True), change("c")])
    assert [unblocked(graph), unblocked(graph, "c"), unblocked(graph, "c", "b")] == [["c"], ["b"], ["a"]]


def test_changes_that_are_done_leave_the_graph_if_nothing_else_waits_for_them():
    graph = Graph([change("a"), change("idle", "a", is_done=True), change("idler", "idle", is_done=True)])
    assert list(graph.changes) == unblocked(graph) == ["a"]
    assert graph.why_blocked(()) == {}


def test_why_blocked_gives_the_direct_unfinished_prerequisites():
    assert chain(a="", b="", c="ab", d="c").why_blocked({"a"}) == {"c": ["b"], "d": ["c"]}


async def test_a_slow_change_holds_back_no_other_branch():
    deepest_ran, order = asyncio.Event(), []

    async def perform(each):
        if each.name == "s":
            await deepest_ran.wait()
        if each.name == "c":
            deepest_ran.set()
        order.append(each.name)

    reach = await asyncio.wait_for(advance(chain(s="", t="s", a="", b="a", c="b"), perform), 30)
    assert order == list("abcst")
    assert (reach.finished, reach.waiting) == (set(order), {})


async def test_a_blocker_holds_up_only_its_dependants_and_is_asked_once():
    blocker, asked = Blocker(reason="PodsNotReady", message="a"), []

    async def perform(each):
        asked.append(each.name)
        return blocker if each.name == "a" else None

    reach = await advance(chain(a="", b="a", c="", d="c"), perform)
    assert sorted(asked) == list("acd")
    assert (reach.finished, reach.waiting) == ({"c", "d"}, {"a": blocker})


async def test_the_first_failure_ends_the_run_and_leaves_nothing_running():
    ended = []

    async def perform(each):
        try:
            if each.name == "b":
                raise OSError("refused")
            await asyncio.Event().wait()
        finally:
            ended.append(each.name)

    with pytest.raises(OSError, match="refused"):
        await advance(chain(a="", b="", c="b"), perform)
    assert ended == ["b", "a"]
