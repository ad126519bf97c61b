"""Decides which values may be shown and stored. Users' free text may hold a secret, so only its place is named."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from sauropod.model import marks

Path = tuple[str, ...]
_Span = tuple[int, int]

HIDDEN = "<hidden>"
PLACEMENT = ("affinity", "nodeSelector", "tolerations", "topologySpreadConstraints")

_SECRET_KEY = re.compile(r"token|passw|secret|credential|private|api_?key|access_?key|(^|_)(pin|pwd|key)$", re.I)
_OPEN_MAPS = ("annotations", "labels", "volumeAttributes")
"""Their keys are the user's, so a key says nothing about its value."""
_NAMING_FIELDS = frozenset(
    {"name", "image", "imagePullPolicy", "sizeLimit", "divisor", "medium", "mountPath", "mountPropagation"}
    | {"claimName", "secretName", "key", "storageClassName", "accessModes", "volumeMode", "fieldPath"}
    | {"type", "protocol", "port", "targetPort", "runtimeClassName", "priorityClassName", "dnsPolicy", "restartPolicy"}
)
"""The fields of Kubernetes objects that hold an image, a quantity, a keyword or the name of another object."""
_NAMING_SETTINGS = frozenset(
    {"rack", "tags", "role", "address", "addresses", "server_addresses", "medium_name", "min_level"}
    | {"job_proxy_image", "sandbox_image", "pause_image"}
)
"""The settings of config files that the spec fills with such a value."""
_OPEN_SETTINGS = frozenset({"instance_tags", "process_tags"})
_FREE_FIELDS = frozenset({"value", "args", "command", "annotations", "volumeAttributes", "stringData"})
_OUR_PATH = re.compile(r"/(usr/bin|bin|config)/[\w.-]+")
"""A program or config file, without which a message about it would say little."""
_OUR_CONTAINERS = (marks.PREPARE_LOCATIONS, marks.POSTPROCESS_CONFIG)
"""Their commands hold only our own scripts, and the paths of locations and configs."""
_SHORTEST_SECRET = 4
_WORDS = (re.compile(r"[^\W_]+"), re.compile(r"""[^\s"'`=:@,;/\\()<>\[\]{}]+"""))
"""Two ways to cut a text into words: at every sign, and only at those that usually delimit a value."""
_LONG_OPTION = re.compile(r"(?<!\S)--[a-z][a-z-]*(?![^\s=])")
_JOINED_VALUE = re.compile(r"(?<!\S)-[A-Za-z](\S+)")
_ERROR_WORDS = re.compile(
    r"an?|at|be|for|from|in|is|must|not?|of|on|the|to|while|with|true|false|cannot|error|exit|code|failed|invalid"
    r"|config|directory|file|found|loading|missing|parameter|parsing|reading|required|server|unknown|value",
    re.I,
)
"""The words that errors are made of. One of them is no secret merely because a longer text has it too."""


def shown_in_object(path: Path, value: Any) -> Any:
    """A part of a Kubernetes object, with `HIDDEN` in place of each free text."""
    if isinstance(value, dict):
        return {key: shown_in_object((*path, key), item) for key, item in value.items()}
    if isinstance(value, list):
        if path[-1] in ("args", "command"):
            return HIDDEN
        return [shown_in_object(path, item) for item in value]
    is_quantity = path[-3:-1] in (("resources", "limits"), ("resources", "requests"))
    is_name = path[-1] in _NAMING_FIELDS and path[-2] not in _OPEN_MAPS
    return value if not isinstance(value, str) or is_quantity or is_name or is_placement(path) else HIDDEN


def is_placement(path: Path) -> bool:
    return path[:3] == ("spec", "template", "spec") and len(path) > 3 and path[3] in PLACEMENT


def shown_in_config(path: Path, value: Any, overrides: Iterable[str] | None) -> Any:
    """A part of a config file, or `HIDDEN` if it holds free text.

    Text is shown only in settings that the spec fills with a name, and that none of the `overrides` mentions. If the
    overrides are not known, no text is shown.
    """

    def is_open(path: Path, value: Any) -> bool:
        if isinstance(value, dict):
            return all(is_open((*path, key), item) for key, item in value.items())
        if isinstance(value, list):
            return all(is_open(path, item) for item in value)
        if value is None or isinstance(value, int | float):
            return isinstance(value, bool) or not any(map(_SECRET_KEY.search, path))
        is_name = isinstance(value, str) and path[-1] in _NAMING_SETTINGS and _OPEN_SETTINGS.isdisjoint(path)
        return is_name and overrides is not None and not any(path[-1] in text for text in overrides)

    return value if is_open(path, value) else HIDDEN


def free_text_in(node: Any, *, is_free: bool = False) -> Iterator[str]:
    """The environment values, arguments and annotations of Kubernetes objects. With `is_free`, every text."""
    if isinstance(node, dict):
        ours = ("command", "args") if node.get("name") in _OUR_CONTAINERS and not is_free else ()
        for key in (key for key in node if key not in ours):
            yield from free_text_in(node[key], is_free=is_free or key in _FREE_FIELDS)
    elif isinstance(node, list):
        for item in node:
            yield from free_text_in(item, is_free=is_free)
    elif is_free and isinstance(node, str) and not _OUR_PATH.fullmatch(node):
        yield node


def without_text(message: str, texts: Iterable[str], *, parts: bool = True) -> str:
    """Another program's message, with `HIDDEN` wherever it quotes one of the texts or a part of one, even escaped."""
    long_enough = {text for text in texts if len(text) >= _SHORTEST_SECRET} - {"true", "false"}
    spellings = {each for text in long_enough for each in _spellings(text)}
    spans = {*_whole_quotes(message, spellings), *(_partial_quotes(message, spellings) if parts else ())}
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept.append(message[position:start])
        position = max(position, end)
    return HIDDEN.join([*kept, message[position:]])


def _spellings(text: str) -> tuple[str, ...]:
    return text, json.dumps(text, ensure_ascii=False)[1:-1], unquote(text)


def _whole_quotes(message: str, texts: set[str]) -> Iterator[_Span]:
    for text in (each for each in texts if each in message):
        yield from (found.span() for found in re.finditer(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", message))


def _partial_quotes(message: str, texts: set[str]) -> Iterator[_Span]:
    """Each word, or run of up to three, that a text has too. Runs cover words that are too short to count alone."""
    given = _LONG_OPTION.sub("", "\n".join(texts))
    given = "\n".join([given, *_JOINED_VALUE.findall(given)])
    for pattern in _WORDS:
        shared = set(pattern.findall(given)).intersection(pattern.findall(message))
        parts = {given[start:end] for start, end in _runs(given, pattern, shared)}
        parts = {part for part in parts if not all(map(_ERROR_WORDS.fullmatch, pattern.findall(part)))}
        yield from ((start, end) for start, end in _runs(message, pattern, shared) if message[start:end] in parts)


def _runs(text: str, pattern: re.Pattern[str], words: set[str]) -> Iterator[_Span]:
    """Each stretch of one, two or three of these words that is long enough to be a secret."""
    starts: list[int] = []
    for word in pattern.finditer(text) if words else ():
        starts = [*starts[-2:], word.start()] if word[0] in words else []
        yield from ((start, word.end()) for start in starts if word.end() - start >= _SHORTEST_SECRET)
