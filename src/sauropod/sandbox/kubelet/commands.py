"""Works out what a container's command would print, and how it would exit. Nothing is run.

It knows the servers' binaries, and enough of the shell to call them: lists, pipes, `"$@"`, `exec`, `grep -oE` and
sending output to `/dev/null`. Any other program succeeds in silence.
"""

import itertools
import posixpath
import re
import shlex
from collections.abc import Sequence

from sauropod.sandbox.ytsaurus import programs
from sauropod.sandbox.ytsaurus.programs import Exit, ReadFile

_UNKNOWN_SYNTAX = re.compile(r"[<>&|()]+")


def run(image: str, argv: Sequence[str], read_file: ReadFile, stdin: str = "") -> Exit:
    match [posixpath.basename(argv[0]), *argv[1:]] if argv else []:
        case ["sh" | "bash", "-c", script, *arguments]:
            return _shell(image, script, arguments[1:], read_file)
        case ["exec", *command]:
            return run(image, command, read_file, stdin)
        case ["grep", "-oE", pattern]:
            found = [each[0] for line in stdin.splitlines() for each in re.finditer(pattern, line)]
            return Exit(0 if found else 1, "".join(f"{each}\n" for each in found))
        case [name, *_] if programs.is_server(name):
            return programs.run(image, argv, read_file) or Exit(1, stderr="a server cannot serve in a one-shot pod\n")
    return Exit(0)


def _shell(image: str, script: str, arguments: Sequence[str], read_file: ReadFile) -> Exit:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = [word for token in lexer for word in (arguments if token == "$@" else [token])]
    code, stdout, stderr = 0, "", ""
    for pipeline in _split(words, ";"):
        piped = ""
        for command in _split(pipeline, "|"):
            is_discarded = command[-2:] == [">", "/dev/null"]
            argv = command[:-2] if is_discarded else command
            if unknown := next(filter(_UNKNOWN_SYNTAX.fullmatch, argv), None):
                return Exit(2, stderr=f"the simulated shell does not know this use of {unknown}\n")
            result = run(image, argv, read_file, piped)
            code, piped, stderr = result.code, "" if is_discarded else result.stdout, stderr + result.stderr
        stdout += piped
    return Exit(code, stdout, stderr)


def _split(words: Sequence[str], separator: str) -> list[list[str]]:
    return [list(group) for is_separator, group in itertools.groupby(words, separator.__eq__) if not is_separator]
