"""Drift detectors: every reason why a component's objects differ, with old and new values."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from pydantic import PrivateAttr

from sauropod.model import marks
from sauropod.model.comparison import ABSENT, compare_configs, compare_objects
from sauropod.model.disclosure import Path, is_placement, shown_in_config, shown_in_object
from sauropod.model.manifests import WORKLOADS, annotation, contains, dig, identity, images_of, intent, workload_of
from sauropod.model.rendered import Manifest
from sauropod.model.revision import OPERATOR_VERSION, Revision
from sauropod.model.wire import StoredModel, digest, shorten

ConfigParser = Callable[[str, str], Any]
"""Takes a file's name and text. Gives its tree of plain values."""

_LONGEST_PATH, _LONGEST_VALUE, _MOST_PER_FILE = 500, 300, 100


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
    LAYOUT = "layout"


class Reason(StoredModel):
    """One difference. Free text in its values is hidden."""

    cause: Cause
    path: str
    old: str | None = None
    new: str | None = None
    _values: list[str | None] = PrivateAttr([])  # with their free text, which is never serialized or printed

    def revealed(self) -> "Reason":
        """A copy with nothing hidden, for a person who has asked to see the values. It must never be stored."""
        return self.model_copy(update=dict(zip(("old", "new"), self._values, strict=False)))

    @property
    def restarts(self) -> bool:
        return self.cause not in (Cause.CLAIM_SIZE, Cause.OBJECT, Cause.OPERATOR, Cause.LAYOUT)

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
    """What no one asked for: Sauropod renders it differently, it lagged at the takeover, or another group grew."""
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
    """Finds a component's drift. `rerender` renders the applied inputs anew, which tells an edit from the rest."""
    live_image = next(iter(images_of(live_workload)), applied.image)
    if not desired.objects:
        return Drift(applied, desired, [Reason(cause=Cause.REMOVED, path=applied.component)], [], live_image)
    edits = list(tampering(applied.workload, live_workload))
    pending: list[Reason] = []
    if applied.name != desired.name:
        reasons = differences(applied.objects, desired.objects, parse, _overrides_of(parse, applied, desired))
        before = rerender() if reasons else applied.objects
        edited = reasons if before == applied.objects else differences(before, desired.objects, parse)
        places = {edit.path for edit in edited if edit.cause is not Cause.LAYOUT}
        around = {ancestor for place in places for ancestor in _with_ancestors(place)}
        for reason in reasons:
            asked = reason.path in around or not places.isdisjoint(_with_ancestors(reason.path))
            (edits if asked or reason.cause is Cause.LAYOUT else pending).append(reason)
    if pending and applied.operator_version != OPERATOR_VERSION:
        pending.append(
            Reason(cause=Cause.OPERATOR, path="operator", old=applied.operator_version, new=OPERATOR_VERSION)
        )
    return Drift(applied, desired, edits, pending, live_image)


def differences(
    old: list[Manifest], new: list[Manifest], parse: ConfigParser, overrides: Collection[str] | None = None
) -> list[Reason]:
    """What differs, by paths such as `ConfigMap/yt-master-config:ytserver-master.yson/logging/rules`."""
    before, after = ({identity(manifest): manifest for manifest in objects} for objects in (old, new))
    reasons: list[Reason] = []
    for name in after | before:
        was, now = before.get(name), after.get(name)
        if was == now:
            continue
        if name.startswith("ConfigMap/"):
            reasons += _configs(name, dig(was, "data", default={}), dig(now, "data", default={}), parse, overrides)
        if was is None or now is None:
            reasons.append(Reason(cause=Cause.OBJECT, path=name, old=was and "present", new=now and "present"))
            continue
        for path, a, b in compare_objects((), _comparable(was), _comparable(now)):
            reasons.append(_reason(_cause(name, path, a, b), name, path, (a, b), partial(shown_in_object, path)))
    return sorted(reasons, key=lambda reason: list(Cause).index(reason.cause))


def tampering(applied: Manifest | None, live: Manifest | None) -> Iterator[Reason]:
    """Edits to the live pod template. To undo one restarts pods, so it takes a plan like any other drift."""
    if applied is None or live is None or template_matches(applied, live):
        return
    found, wanted = (intent(workload["spec"]["template"]) for workload in (live, applied))
    for path, a, b in compare_objects(("spec", "template"), found, wanted):
        yield _reason(Cause.TAMPERED, identity(applied), path, (a, b), partial(shown_in_object, path))


def template_matches(wanted: Manifest, live: Manifest) -> bool:
    if annotation(live, marks.ACCEPTED) == acceptance(wanted, live):
        return True
    return contains(intent(live["spec"]["template"]), intent(wanted["spec"]["template"]))


def acceptance(wanted: Manifest, live: Manifest) -> str:
    """A digest which records that the API server, or a webhook, stores the wanted template as the live one."""
    return digest([intent(wanted["spec"]["template"]), intent(unrestarted_template(live, wanted))])


def unrestarted_template(live: Manifest, wanted: Manifest) -> Manifest:
    """The live pod template without the mark of `kubectl rollout restart`, unless the spec itself sets that."""
    template: Manifest = deepcopy(live["spec"]["template"])
    if not annotation(wanted["spec"]["template"], marks.RESTARTED_AT):
        dig(template, "metadata", "annotations", default={}).pop(marks.RESTARTED_AT, None)
    return template


def claim_sizes(objects: list[Manifest]) -> dict[str, str]:
    templates = dig(workload_of(objects), "spec", "volumeClaimTemplates", default=[])
    return {t["metadata"]["name"]: dig(t, "spec", "resources", "requests", "storage", default="0") for t in templates}


def _comparable(manifest: Manifest) -> Any:
    return intent({"metadata": manifest["metadata"], "spec": manifest.get("spec")})


def _configs(
    name: str, old: dict[str, str], new: dict[str, str], parse: ConfigParser, overrides: Collection[str] | None
) -> list[Reason]:
    changed = [file for file in new | old if old.get(file) != new.get(file)]
    reasons = []
    for file in changed:
        was, now = (parse(file, data[file]) if file in data else ABSENT for data in (old, new))
        found = compare_configs((file,), was, now)
        for path, a, b in islice(found, _MOST_PER_FILE):
            show = partial(shown_in_config, path, overrides=overrides)
            reasons.append(_reason(Cause.CONFIG, name, path, (a, b), show, ABSENT))
        if next(found, None):
            reasons.append(Reason(cause=Cause.CONFIG, path=f"{name}:{file}", old="more values", new="not listed"))
    # Files are written together, so a new layout waits for any new value beside it.
    return reasons or [
        Reason(cause=Cause.LAYOUT, path=f"{name}:{file}", old="same values", new="another layout") for file in changed
    ]


def _cause(name: str, path: Path, old: Any, new: Any) -> Cause:
    if path[:2] == ("spec", "volumeClaimTemplates"):
        return Cause.CLAIM_SIZE if path[-1] == "storage" and old and new else Cause.TEMPLATE
    if not name.startswith(WORKLOADS) or path[0] == "metadata":
        return Cause.OBJECT
    if path[-1] == "image" and path[2] == "spec":
        return Cause.IMAGE
    return Cause.PLACEMENT if is_placement(path) else Cause.TEMPLATE


def _reason(
    cause: Cause, name: str, path: Path, values: tuple[Any, Any], show: Callable[[Any], Any], absent: Any = None
) -> Reason:
    values = _head(values[0]), _head(values[1])
    old, new = (None if value is absent else _as_text(show(value)) for value in values)
    reason = Reason(cause=cause, path=shorten(f"{name}:{'/'.join(path)}", _LONGEST_PATH), old=old, new=new)
    reason._values = [None if value is absent else _as_text(value) for value in values]
    return reason


def _head(value: Any) -> Any:
    """As much of a list as can be shown."""
    return value[:_LONGEST_VALUE] if isinstance(value, list) else value


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return shorten(text, _LONGEST_VALUE)


def _with_ancestors(path: str) -> list[str]:
    return [path[: match.start()] for match in re.finditer("/|$", path)]


def _overrides_of(parse: ConfigParser, *revisions: Revision) -> set[str]:
    """Their texts, and the parsed keys of those in which an escape may disguise one."""
    texts = {text for revision in revisions for text in revision.inputs.get("overrides", {}).values()}
    return texts | _parsed_keys(parse, frozenset(text for text in texts if "\\" in text))


@lru_cache(maxsize=4)
def _parsed_keys(parse: ConfigParser, overrides: frozenset[str]) -> frozenset[str]:
    return frozenset(key for text in overrides for key in _keys_in(parse("override.yson", text)))


def _keys_in(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict):
        yield from tree
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from _keys_in(item)
