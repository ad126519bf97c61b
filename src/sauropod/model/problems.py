"""How a resource, or the file that holds it, is refused."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    path: str
    """A field such as `spec.dataNodes[0].locations[1].path`, a place such as `line 12`, or empty for a whole file."""
    message: str

    def __str__(self) -> str:
        line = f"{self.path}: {self.message}" if self.path else self.message
        return "".join(char if char.isprintable() else repr(char)[1:-1] for char in line)


class SpecError(Exception):
    """Carries every problem found, so that the user can fix them in one go."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
