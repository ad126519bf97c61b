"""Reads what a container has printed, and makes a server's error fit to quote in a status."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from sauropod.clients.kube import Kube, KubeError
from sauropod.model import marks
from sauropod.model.disclosure import free_text_in, without_text
from sauropod.model.manifests import dig, label
from sauropod.model.rendered import Manifest
from sauropod.render import yson
from sauropod.render.config.overrides import read_override

_PODS_READ = 3
"""Of each component. Only one of them is quoted."""
_LINES_READ, _LINES_QUOTED = 200, 6
_DETAIL = re.compile(r"\s+[a-z_]+ {2,}\S|\s*\d+\. 0x|\s*@ |\s*$")
"""An attribute of an error, a frame of a stack trace, or an empty line."""


def silent_crashes(pods: Iterable[Manifest]) -> Iterator[tuple[Manifest, Manifest, bool]]:
    """Each pod whose server failed with no termination message: the pod, that end, and whether it has restarted.

    Only the first container counts. What a user's own sidecar prints may hold anything.
    """
    for pod in pods:
        for status in dig(pod, "status", "containerStatuses", default=[]):
            ended = dig(status, "state", "terminated")
            last = ended or (dig(status, "state", "waiting") and dig(status, "lastState", "terminated"))
            is_server = status["name"] == pod["spec"]["containers"][0]["name"]
            if is_server and last and last.get("exitCode") and not last.get("message"):
                yield pod, last, not ended


async def add_last_words(kube: Kube, pods: Iterable[Manifest], overrides: Iterable[str]) -> None:
    """Gives crashed servers the end of their log as their termination message, which is what blockers quote.

    The kubelet would do that for `terminationMessagePolicy: FallbackToLogsOnError`, but to set that restarts pods.
    """
    pods, texts, read = list(pods), list(overrides), Counter[str | None]()
    for pod, end, is_previous in silent_crashes(pods):
        read[component := label(pod, marks.POD_SELECTOR)] += 1
        if read[component] <= _PODS_READ and not label(pod, marks.PREFLIGHT):
            with contextlib.suppress(KubeError):  # the blocker then gives the exit code and the command
                name = pod["spec"]["containers"][0]["name"]
                if words := quotable(await kube.log(pod, name, _LINES_READ, previous=is_previous), texts):
                    end["message"] = f"exit code {end['exitCode']} ({end.get('reason', 'Error')}): {words}"
    _hide_free_text(pods, texts)


def have_words(pods: Iterable[Manifest]) -> bool:
    """Whether `add_last_words` has anything to add or to hide."""
    return any(any(silent_crashes([pod])) or any(state.get("message") for state in _states(pod)) for pod in pods)


def _hide_free_text(pods: list[Manifest], overrides: list[str]) -> None:
    """The message of any container may quote its environment, its arguments or an override."""
    said = [(pod, state) for pod in pods for state in _states(pod) if state.get("message")]
    given = [text for override in overrides for text in _texts(override)] if said else []
    for pod, state in said:
        state["message"] = without_text(state["message"], [*given, *free_text_in(pod["spec"])])


def _states(pod: Manifest) -> Iterator[Manifest]:
    for kind in ("initContainerStatuses", "containerStatuses"):
        for status in dig(pod, "status", kind, default=[]):
            yield from (*status.get("state", {}).values(), *status.get("lastState", {}).values())


def quotable(log: str, overrides: Iterable[str]) -> str:
    """The last messages of a log on one line, without any text that the user gave as a value in an override."""
    given = {text for override in overrides for text in _texts(override)}
    log = without_text(log, given | {yson.dumps(text).strip('"') for text in given})  # as it is, and as in YSON
    lines = [line.strip() for line in log.splitlines() if not _DETAIL.match(line)]
    return ": ".join(lines[-_LINES_QUOTED:]).replace("(NYT::TErrorException) ", "")


def _texts(override: str) -> Iterator[str]:
    with contextlib.suppress(yson.YsonError):
        yield from _strings(read_override(override))


def _strings(node: Any) -> Iterator[str]:
    """Each string of a YSON tree that is a value, also in attributes."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, yson.Attributed):
        yield from _strings([node.attributes, node.value])
    elif isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _strings(item)


def leaves(node: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of a YSON tree, with the keys that lead to it. A list's items share its path."""
    if isinstance(node, yson.Attributed):
        yield from leaves(node.value, path)
    elif node and isinstance(node, dict | list):
        inner = ((f"{path}/{key}", node[key]) for key in node) if isinstance(node, dict) else ((path, i) for i in node)
        for where, item in inner:
            yield from leaves(item, where)
    else:
        yield path, node
