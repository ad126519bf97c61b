"""Drift detectors: every reason why a component's objects differ, with old and new values."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sauropod.model import marks
from sauropod.model.manifests import WORKLOADS, annotation, contains, dig, identity, images_of, intent, workload_of
from sauropod.model.rendered import Manifest
from sauropod.model.revision import OPERATOR_VERSION, Revision
from sauropod.model.wire import Wire, digest, shorten

ConfigParser = Callable[[str, str], Any]
"""Takes a file's name and text. Gives its tree, or the text itself if it has none."""

HIDDEN = "<hidden>"
_SECRET = re.compile(r"token|passw|secret|credential|private|api_?key|access_?key", re.IGNORECASE)
_PLACEMENT = ("affinity", "nodeSelector", "tolerations", "topologySpreadConstraints")
_DERIVED = {"ytsaurus.tech/config-hash", marks.CONFIGS}
_BY_NAME = {"containers", "initContainers", "volumes", "env", "ports", "volumeClaimTemplates"}


class Cause(StrEnum):
    IMAGE = "image"
    CONFIG = "config"
    TEMPLATE = "pod template"
    PLACEMENT = "placement"
    REMOVED = "removed"
    TAMPERED = "edited outside Sauropod"
    OPERATOR = "operator version"
    CLAIM_SIZE = "claim size"
    OBJECT = "object"


class Reason(Wire):
    cause: Cause
    path: str
    old: str | None = None
    new: str | None = None

    @property
    def restarts(self) -> bool:
        return self.cause not in (Cause.CLAIM_SIZE, Cause.OBJECT, Cause.OPERATOR)

    def __str__(self) -> str:
        if self.cause is Cause.REMOVED:
            return "removed from the spec"
        return f"{self.cause} {self.path}: {self.old or '(none)'} -> {self.new or '(none)'}"


@dataclass(frozen=True)
class Drift:
    """How one component differs from the spec."""

    applied: Revision
    desired: Revision
    edits: list[Reason] = field(default_factory=list)
    """What a user changed."""
    pending: list[Reason] = field(default_factory=list)
    """What differs although no one asked: Sauropod renders it differently, or it lagged at the takeover."""
    live_image: str = ""

    @property
    def restarts(self) -> bool:
        return any(reason.restarts for reason in self.edits)

    @property
    def changes_image(self) -> bool:
        return bool(self.desired.objects) and self.desired.image != self.live_image

    @property
    def is_pending(self) -> bool:
        """It differs, and no edit will restart it."""
        return bool(self.pending) and not self.restarts

    def in_place(self) -> Revision:
        """The applied revision with only the edits made, for edits that restart nothing."""
        templates = [dig(revision.workload, "spec", "template") for revision in (self.applied, self.desired)]
        if not self.pending and templates[0] == templates[1]:  # Kubernetes would roll pods even for another order
            return self.desired
        edited = {reason.path.partition(":")[0] for reason in self.edits}
        old = {identity(manifest): manifest for manifest in self.applied.objects}
        new = {identity(manifest): manifest for manifest in self.desired.objects}
        for name, manifest in new.items():
            if manifest["kind"] in WORKLOADS and name in old:
                new[name] = manifest | {"spec": manifest["spec"] | {"template": old[name]["spec"]["template"]}}
        chosen = ((new if name in edited else old).get(name) for name in old | new)
        return self.desired.with_objects([manifest for manifest in chosen if manifest])


def detect(
    applied: Revision,
    desired: Revision,
    live_workload: Manifest | None,
    rerender: Callable[[], list[Manifest]],
    parse: ConfigParser,
) -> Drift:
    """`rerender` gives today's rendering of the applied revision's inputs, which tells an edit from the rest."""
    live_image = next(iter(images_of(live_workload)), applied.image)
    if not desired.objects:
        return Drift(applied, desired, [Reason(cause=Cause.REMOVED, path=applied.component)], [], live_image)
    edits = list(tampering(applied.workload, live_workload))
    pending: list[Reason] = []
    if applied.name != desired.name:
        reasons = differences(applied.objects, desired.objects, parse)
        before = rerender()
        edited = reasons if before == applied.objects else differences(before, desired.objects, parse)
        for reason in reasons:
            asked = edited is reasons or any(_overlap(reason.path, edit.path) for edit in edited)
            (edits if asked else pending).append(reason)
    if pending and applied.operator_version != OPERATOR_VERSION:
        pending.append(
            Reason(cause=Cause.OPERATOR, path="operator", old=applied.operator_version, new=OPERATOR_VERSION)
        )
    return Drift(applied, desired, edits, pending, live_image)


def differences(old: list[Manifest], new: list[Manifest], parse: ConfigParser) -> list[Reason]:
    """Each path starts with the object: `ConfigMap/yt-master-config:ytserver-master.yson/logging/rules`."""
    before, after = ({identity(manifest): manifest for manifest in objects} for objects in (old, new))
    reasons: list[Reason] = []
    for name in after | before:
        was, now = before.get(name), after.get(name)
        if was == now:
            continue
        if name.startswith("ConfigMap/"):
            reasons += _configs(name, dig(was, "data", default={}), dig(now, "data", default={}), parse)
        if was is None or now is None:
            reasons.append(Reason(cause=Cause.OBJECT, path=name, old=was and "present", new=now and "present"))
            continue
        for path, a, b in _walk((), _comparable(was), _comparable(now)):
            reasons.append(_reason(_cause(name, path, a, b), name, path, a, b))
    return sorted(reasons, key=lambda reason: list(Cause).index(reason.cause))


def tampering(applied: Manifest | None, live: Manifest | None) -> Iterator[Reason]:
    """Edits to the live pod template. To undo one restarts pods, so it takes a plan like any other drift."""
    if applied is None or live is None or template_matches(applied, live):
        return
    found, wanted = (intent(workload["spec"]["template"]) for workload in (live, applied))
    for path, a, b in _walk(("spec", "template"), found, wanted):
        yield _reason(Cause.TAMPERED, identity(applied), path, a, b)


def template_matches(wanted: Manifest, live: Manifest) -> bool:
    if annotation(live, marks.ACCEPTED) == acceptance(wanted, live):
        return True
    return contains(intent(live["spec"]["template"]), intent(wanted["spec"]["template"]))


def acceptance(wanted: Manifest, live: Manifest) -> str:
    """Names the fact that the API server, or a webhook of its, turns this template into that one."""
    return digest([intent(workload["spec"]["template"]) for workload in (wanted, live)])


def claim_sizes(objects: list[Manifest]) -> dict[str, str]:
    templates = dig(workload_of(objects), "spec", "volumeClaimTemplates", default=[])
    return {t["metadata"]["name"]: dig(t, "spec", "resources", "requests", "storage", default="0") for t in templates}


def _comparable(manifest: Manifest) -> Any:
    return intent({"metadata": manifest["metadata"], "spec": manifest.get("spec")})


def _configs(name: str, old: dict[str, str], new: dict[str, str], parse: ConfigParser) -> Iterator[Reason]:
    for file in new | old:
        if old.get(file) != new.get(file):
            was, now = (None if file not in data else parse(file, data[file]) for data in (old, new))
            if found := list(_walk((file,), was, now)):
                yield from (_reason(Cause.CONFIG, name, path, a, b) for path, a, b in found)
            else:
                yield Reason(cause=Cause.CONFIG, path=f"{name}:{file}", old="same values", new="another layout")


def _walk(path: tuple[str, ...], old: Any, new: Any) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    key = path[-1] if path else ""
    if old == new or key in _DERIVED:
        return
    if key in _PLACEMENT:
        if _unordered(old) != _unordered(new):
            yield path, old, new
    elif isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        was, now = old or {}, new or {}
        for child in now | was:
            yield from _walk((*path, str(child)), was.get(child), now.get(child))
    elif key in _BY_NAME and (was := _named(old)) is not None and (now := _named(new)) is not None:
        for child in now | was:
            yield from _walk((*path, child), was.get(child), now.get(child))
        if key != "volumeClaimTemplates" and [n for n in was if n in now] != [n for n in now if n in was]:
            yield path, list(was), list(now)
    else:
        yield path, old, new


def _named(items: Any) -> dict[str, Any] | None:
    """The list as a map, if each item has a name of its own."""
    named = {dig(item, "name") or dig(item, "metadata", "name"): item for item in items or []}
    return named if len(named) == len(items or []) and None not in named else None


def _unordered(node: Any) -> Any:
    """Zones, selector terms and tolerations are sets: neither order nor repetition changes where a pod runs."""
    if isinstance(node, dict):
        return frozenset((key, _unordered(value)) for key, value in node.items())
    return frozenset(map(_unordered, node)) if isinstance(node, list) else node


def _cause(name: str, path: tuple[str, ...], old: Any, new: Any) -> Cause:
    if path[:2] == ("spec", "volumeClaimTemplates"):
        return Cause.CLAIM_SIZE if path[-1] == "storage" and old and new else Cause.TEMPLATE
    if not name.startswith(WORKLOADS) or path[0] == "metadata":
        return Cause.OBJECT
    if path[-1] == "image":
        return Cause.IMAGE
    return Cause.PLACEMENT if path[-1] in _PLACEMENT else Cause.TEMPLATE


def _reason(cause: Cause, name: str, path: tuple[str, ...], old: Any, new: Any) -> Reason:
    secret = any(map(_SECRET.search, path))
    return Reason(cause=cause, path=f"{name}:{'/'.join(path)}", old=_show(old, secret), new=_show(new, secret))


def _show(value: Any, secret: bool) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # A whole file or subtree may hold a secret under a key of its own.
    nested = not isinstance(value, str) or "\n" in value or "=" in value
    return HIDDEN if secret or (nested and _SECRET.search(text)) else shorten(text, 300)


def _overlap(a: str, b: str) -> bool:
    return f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/")
