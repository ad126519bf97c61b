"""How a resource, or the file that holds it, is refused."""

from collections.abc import Iterable
from dataclasses import dataclass

MOST_SHOWN = 100
_LONGEST_LINE = 1000


@dataclass(frozen=True)
class Problem:
    path: str
    """A field such as `spec.dataNodes[0].locations[1].path`, a place such as `line 12`, or empty for a whole file."""
    message: str

    def __str__(self) -> str:
        line = f"{self.path}: {self.message}" if self.path else self.message
        if len(line) > _LONGEST_LINE:
            line = f"{line[: _LONGEST_LINE // 2]}...{line[-_LONGEST_LINE // 2 :]}"
        return "".join(char if char.isprintable() else repr(char)[1:-1] for char in line)


class SpecError(Exception):
    """Carries the problems found, up to `MOST_SHOWN`, so that the user can fix them in one go."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        if len(self.problems) > MOST_SHOWN + 1:
            self.problems[MOST_SHOWN:] = [Problem("", "there are more problems; correct these first")]
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
