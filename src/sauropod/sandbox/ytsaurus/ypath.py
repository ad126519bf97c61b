"""The syntax of YPath, as core/ypath/tokenizer.cpp reads it."""

import re
from typing import NamedTuple

from sauropod.sandbox.ytsaurus.errors import Code, YtError

_SPECIAL = r"\\/@&*\[{"
_STEP = re.compile(rf"/(@?)((?:\\[{_SPECIAL}]|\\x[0-9a-fA-F]{{2}}|[^{_SPECIAL}])*)(&?)")
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|(.))")


class Step(NamedTuple):
    key: str
    is_attribute: bool
    follows_link: bool


def parse_steps(text: str) -> list[Step]:
    """The steps after a path's root. A key is never empty, except in `/@`, which names all attributes."""
    found = _STEP.findall(text)
    if (unexpected := _STEP.sub("", text)) or not all(at or key for at, key, _ in found):
        raise YtError(Code.GENERIC, f"Malformed YPath {text!r}: unexpected {unexpected[:1] or '/'!r}")
    return [Step(_unescaped(key), bool(at), not ampersand) for at, key, ampersand in found]


def literal(key: str) -> str:
    """A key as one step of a path."""
    return re.sub(f"[{_SPECIAL}]", r"\\\g<0>", key)


def _unescaped(key: str) -> str:
    data = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), key.encode(errors="surrogateescape"))
    return data.decode(errors="surrogateescape")
