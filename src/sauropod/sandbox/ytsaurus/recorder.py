"""Records a cluster's events, violations and downtime for the report."""

import time
from typing import Any


class Recorder:
    def __init__(self) -> None:
        self.timeline: list[tuple[float, str]] = []
        self._violations: dict[str, None] = {}
        self._unconfirmed: set[str] = set()
        self._served = False
        self._outages: list[dict[str, Any]] = []
        self._downtime = 0.0
        self._down_since: float | None = None

    def note(self, event: str) -> None:
        self.timeline.append((time.time(), event))

    def violate(self, text: str, *, unless_deleted: bool = False) -> None:
        """Records a violation, once. With `unless_deleted`, it is dropped if the whole cluster was being deleted."""
        if text not in self._violations:
            self._violations[text] = None
            self.note(f"violation: {text}")
            if unless_deleted:
                self._unconfirmed.add(text)

    def confirm_violations(self) -> None:
        """Makes the violations so far final. Called when a server starts, which shows that there was no deletion."""
        self._unconfirmed.clear()

    def violations(self, *, deleted: bool) -> list[str]:
        return [text for text in self._violations if not (deleted and text in self._unconfirmed)]

    def observe(self, obstacle: str | None) -> None:
        """Begins or ends downtime, given what now keeps an ordinary user from writing."""
        if obstacle is None and not self._served:
            self._served = True
            self.note("first served")
        elif obstacle is None and self._down_since is not None:
            self._downtime, self._down_since = self.downtime, None
            self._outages[-1]["end"] = time.time()
            self.note("downtime ends")
        elif obstacle is not None and self._served and self._down_since is None:
            self._down_since = time.monotonic()
            self._outages.append({"start": time.time(), "end": None, "cause": obstacle})
            self.note(f"downtime begins: {obstacle}")

    @property
    def downtime(self) -> float:
        return self._downtime + (0.0 if self._down_since is None else time.monotonic() - self._down_since)

    @property
    def outages(self) -> list[dict[str, Any]]:
        return [dict(outage) for outage in self._outages]
