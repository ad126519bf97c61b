"""How a cluster wants its updates run: approval, maintenance window, hold and deadlines, all from annotations."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from sauropod.model import marks
from sauropod.model.admission.hints import suggestion
from sauropod.model.blocker import Blocker
from sauropod.model.problems import Problem, SpecError
from sauropod.model.runbook import STEPS, step_named

FAILURE = "failure"
"""The deadline for a wait on something that is visibly failing, such as a crash loop."""
SCHEDULING = "scheduling"
"""The deadline for a pod to get a node. Kubernetes' cluster autoscaler gives a new node 15 minutes."""
RECONFIGURATION = "reconfiguration"
"""The deadline for any one wait outside an update."""
_GENERAL_DEADLINES = {FAILURE: 60.0, SCHEDULING: 900.0, RECONFIGURATION: 1800.0}

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def parse_duration(text: str) -> float:
    if not re.fullmatch(r"(\d{1,6}[dhms])+", text):
        raise ValueError(f"{text!r} is not a duration such as 90s, 15m or 1h30m")
    return float(sum(int(count) * _UNITS[unit] for count, unit in re.findall(r"(\d+)([dhms])", text)))


@dataclass(frozen=True)
class Window:
    """Five cron fields, a duration and optionally a time zone: `0 2 * * SAT 4h Europe/Berlin`."""

    cron: str
    seconds: float
    zone: ZoneInfo

    @classmethod
    def parse(cls, text: str) -> "Window":
        words = text.split()
        if len(words) not in (6, 7):
            raise ValueError("expected five cron fields, a duration and a time zone, as in '0 2 * * SAT 4h UTC'")
        try:
            window = cls(" ".join(words[:5]), parse_duration(words[5]), ZoneInfo(words[6] if words[6:] else "UTC"))
            window.next_opening(datetime(2000, 1, 1, tzinfo=UTC))
        except (ZoneInfoNotFoundError, OSError):
            raise ValueError(f"unknown time zone {words[6]!r}") from None
        except (CronSimError, StopIteration) as error:
            raise ValueError(f"bad cron expression: {str(error) or 'it never matches'}") from None
        if not window.seconds:
            raise ValueError("the window must last at least a second")
        return window

    def next_opening(self, now: datetime) -> datetime | None:
        """When the window opens; None while it is open."""
        earliest = now.astimezone(UTC) - timedelta(seconds=self.seconds)
        # In the hour that repeats in autumn, the next start by the clock may have passed already.
        starts = CronSim(self.cron, earliest.astimezone(self.zone))
        start = next(each for each in starts if each.timestamp() > earliest.timestamp())
        return start if start.timestamp() > now.timestamp() else None


@dataclass(frozen=True)
class Policy:
    manual_approval: bool = False
    window: str | None = None
    hold_after_snapshots: bool = False
    deadlines: Mapping[str, float] = field(default_factory=dict)
    earlier_window: str | None = None
    """The window that held before the edit, if that edit changed or dropped it. No annotation sets this."""
    trust_signals: bool = False

    @classmethod
    def parse(cls, annotations: Mapping[str, str]) -> "Policy":
        known, values = (*_ANNOTATIONS, marks.APPROVED_PLAN, marks.RETRIED, marks.KEPT_DATA_IMAGE), {}
        # A misspelt one would silently turn a safeguard off.
        unknown = (key for key in annotations if key.lower().startswith("sauropod.") and key not in known)
        problems = [Problem(f"metadata.annotations[{key}]", "is unknown" + suggestion(key, known)) for key in unknown]
        for key, (name, read) in _ANNOTATIONS.items():
            try:
                if key in annotations:
                    values[name] = read(annotations[key].strip())
            except ValueError as error:
                problems.append(Problem(f"metadata.annotations[{key}]", str(error)))
        if problems:
            raise SpecError(problems)
        return cls(**values)

    def deadline(self, name: str) -> float:
        usual = _GENERAL_DEADLINES.get(name) or step_named(name).deadline
        return self.deadlines.get(name, max(usual, self.deadline(FAILURE)) if name == SCHEDULING else usual)

    def patience(self, blocker: Blocker) -> float:
        """Outside an update, how long this may last before the cluster counts as stalled."""
        return self.deadline(SCHEDULING if blocker.since else FAILURE if blocker.failing else RECONFIGURATION)


def _switch(on: str, off: str) -> Callable[[str], bool]:
    def read(text: str) -> bool:
        if text not in (on, off):
            raise ValueError(f"{text!r} is neither {on!r} nor {off!r}")
        return text == on

    return read


def _window(text: str) -> str:
    Window.parse(text)
    return text


def _deadlines(text: str) -> dict[str, float]:
    pairs = [item.partition("=")[::2] for item in re.split(r"[,\s]+", text) if item]
    known = [*_GENERAL_DEADLINES, *(name for name, step in STEPS.items() if math.isfinite(step.deadline))]
    if unknown := [name for name, _ in pairs if name not in known]:
        raise ValueError(f"no deadline is named {unknown[0]!r}; the names are {', '.join(known)}")
    return {name: parse_duration(duration) for name, duration in pairs}


_ANNOTATIONS: dict[str, tuple[str, Callable[[str], Any]]] = {
    marks.APPROVAL: ("manual_approval", _switch("manual", "automatic")),
    marks.WINDOW: ("window", _window),
    marks.HOLD_AFTER_SNAPSHOTS: ("hold_after_snapshots", _switch("true", "false")),
    marks.TRUST_SIGNALS: ("trust_signals", _switch("true", "false")),
    marks.DEADLINES: ("deadlines", _deadlines),
}
