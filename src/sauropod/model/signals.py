"""What a request that comes through Temporal may do. Authority comes from Kubernetes, and Temporal may admit anyone.

A signal can cancel, pause, and lift a pause that a signal made. It can approve, or lift any other pause, only where
the resource trusts signals.
"""

from collections import Counter
from datetime import datetime
from typing import Any

from sauropod.model import controls, marks
from sauropod.model.controls import Control
from sauropod.model.manifests import annotation
from sauropod.model.rendered import Manifest
from sauropod.model.update import Request, Requester, Update

CONTROLS = (Control.CANCEL, Control.PAUSE, Control.RESUME, Control.APPROVE)
_KEPT = 10
"""How many signals of one control and outcome a record keeps."""


def refusal(control: Control, update: Update | None, resource: Manifest | None, command: str) -> str | None:
    """Why this signal needs a trust that the resource does not give. `command` does the same through Kubernetes."""
    if (annotation(resource, marks.TRUST_SIGNALS) or "").strip() == "true":
        return None
    if not (deed := _needs_trust(control, update)):
        return None
    return (
        f'a signal may {deed} only where the resource has the annotation {marks.TRUST_SIGNALS}: "true". Run: {command}'
    )


def effective(update: Update, is_trusted: bool) -> list[str]:
    """The signals that would have an effect now, each with the input that it needs."""
    awaits_approval = update.plan.needs_approval and not (controls.is_approved(update) or update.undoing)
    useful = {
        Control.APPROVE: awaits_approval,
        Control.RESUME if controls.is_paused(update) else Control.PAUSE: True,
        Control.CANCEL: True,
    }
    allowed = (
        each for each, is_useful in useful.items() if is_useful and (is_trusted or not _needs_trust(each, update))
    )
    accepted = (each for each in allowed if controls.answer_to(update, each, update.plan.id)[0])
    return [f'{each} "{update.plan.id}"' if each is Control.APPROVE else str(each) for each in accepted]


def _needs_trust(control: Control, update: Update | None) -> str | None:
    """What this signal would do that needs trust, in words."""
    pause = update and controls.last_request(update, Control.PAUSE, Control.RESUME)
    if control is Control.RESUME and pause and pause.control == Control.PAUSE and not controls.is_signal(pause):
        return "lift the hold" if controls.is_hold(pause) else "lift a pause made through Kubernetes"
    return "approve" if control is Control.APPROVE else None


def spec_patch(update: Update, control: Control, value: str | None, by: Requester) -> dict[str, Any]:
    """The merge patch of the record's spec for a permitted signal. It is empty where the spec need not change."""
    if control is Control.PAUSE:
        return {"paused": None} if update.spec.paused is False else {}
    patch = controls.spec_patch(update, control, value, by)
    earlier = (key for key, each in (update.spec.requesters or {}).items() if controls.is_signal(each))
    return patch | {"requesters": dict.fromkeys(earlier) | patch["requesters"]}


def log_refusal(update: Update, control: Control, value: str | None, by: Requester, why: str, now: datetime) -> None:
    request = controls.log_request(update, control, value, by, now)
    request.accepted, request.answer = False, why


def log_pause(update: Update, by: Requester, now: datetime) -> None:
    """Pauses in the status alone. So to set `spec.paused` is still an edit, and makes the pause that user's."""
    if not controls.is_paused(update):
        request = controls.log_request(update, Control.PAUSE, None, by, now)
        request.accepted, request.answer = controls.answer_to(update, Control.PAUSE, None)


def forget_old_signals(update: Update) -> None:
    """Keeps a flood of signals from growing the record. The latest of each kind, which may be in force, stay."""
    seen: Counter[tuple[str, bool]] = Counter()
    kept: list[Request] = []
    for request in reversed(update.status.requests):
        seen[kind := (request.control, request.accepted)] += controls.is_signal(request)
        if seen[kind] <= _KEPT or not controls.is_signal(request):
            kept.append(request)
    update.status.requests = kept[::-1]
