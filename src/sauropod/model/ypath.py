"""YPath, the syntax of paths in Cypress. YTsaurus defines it in yt/yt/core/ypath/tokenizer.cpp."""

import re

_SPECIAL = r"\\/@&*\[{"
_KEY = rf"(?:\\[{_SPECIAL}]|\\x[0-9a-fA-F]{{2}}|[^{_SPECIAL}])+"
_NODE_PATH = re.compile(rf"/(?:/{_KEY})+")
_PATH = re.compile(rf"(?:<.*>)?(?:/|#[0-9a-f-]+)(?:/@?{_KEY}&?|/[@*])*")
_STEP = re.compile(r"/((?:\\.|[^\\/])*)", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|(.))")

MAX_LENGTH = 1024
"""Our own limit on a path that a user gives."""
RULE = r"begin with //, leave no step empty, and in a name put a backslash before each of \ / @ & * [ {"


def escape(name: str) -> str:
    """Any text as one step of a path."""
    return re.sub(f"[{_SPECIAL}]", r"\\\g<0>", name)


def unescape(step: str) -> str:
    """The key that a step names."""
    data = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), step.encode(errors="surrogateescape"))
    return data.decode(errors="surrogateescape")


def steps(path: str) -> list[str]:
    """What follows each slash that is not escaped."""
    return _STEP.findall(path)


def split(path: str) -> tuple[str, str]:
    """The parent and the last step, which is still escaped."""
    last = "".join(steps(path)[-1:])
    return path[: -len(last) - 1], last


def is_path(path: str) -> bool:
    """Whether it is a well-formed absolute path, to a node or into an attribute."""
    return bool(_PATH.fullmatch(path))


def is_node_path(path: str) -> bool:
    """Whether it names a node below the root, with no attribute, wildcard or range."""
    return bool(_NODE_PATH.fullmatch(path))


def is_relative(path: str) -> bool:
    """Whether it is empty or whole steps, so that it may follow any well-formed path."""
    return path[:1] in ("", "/") and is_path(f"/{path}")
