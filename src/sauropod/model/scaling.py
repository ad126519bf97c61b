"""Plans the stopping of pods that the spec no longer has: scaling in, and `spec.clusterMaintenance`."""

from dataclasses import replace

from sauropod.model.plan import FRONT_PROXIES, Flow, Strategy, Target
from sauropod.model.planner import Choice, Situation, held_message, kept_claims, plan_of
from sauropod.model.revision import Revision


def surplus(situation: Situation) -> dict[str, Revision]:
    """For each component with too many pods, a revision that names the count. It is never applied, but can be held."""
    found = {}
    for key, count in situation.running.items():
        if (component := situation.components.get(key)) and component.replicas < count:
            applied = situation.applied[key]
            counted = [
                each | {"spec": each["spec"] | {"replicas": component.replicas}} if each is applied.workload else each
                for each in applied.objects
            ]
            found[key] = applied.with_objects(counted)
    return found


def scaling_first(situation: Situation, update: Choice) -> Choice:
    """Puts the removal of surplus pods before any restart. That needs no entry in `spec.updatePlan`.

    Where the cluster cannot be asked to drain them, an update goes first, because it may be the cure.
    """
    going = surplus(situation)
    held = {key: held_message(by) for key, revision in going.items() if (by := situation.held.get(revision.name))}
    updating = [target.component for target in update.plan.changes] if update.plan else []
    is_shutdown = any(situation.components[key].is_shut_down for key in going)
    if update.plan and update.plan.restarts and situation.has_served and not (situation.answers or is_shutdown):
        return replace(update, blocked=update.blocked | held)
    # A shutdown is one whole: no part of it may go ahead while another is held.
    if targets := [_target(situation, going[key]) for key in going if key not in held and not (held and is_shutdown)]:
        notes = [
            note
            for each in targets
            if not each.shuts_down
            for note in kept_claims(situation.applied[each.component], range(each.new_replicas, each.old_replicas))
        ]
        plan = plan_of(situation, Flow.SHUTDOWN if is_shutdown else Flow.SCALE_IN, targets, notes)
        return replace(update, plan=plan, blocked=update.blocked | held, following=update.plan)
    if held and (is_shutdown or held.keys() & updating):
        reason = f"waits for the scaling in of {', '.join(held)}, which is held; revert that or run `sauropod retry`"
        return replace(update, plan=None, blocked=update.blocked | dict.fromkeys(updating, reason) | held)
    return replace(update, blocked=update.blocked | held)


def _target(situation: Situation, counted: Revision) -> Target:
    key = counted.component
    component = situation.components[key]
    has_proxies = situation.running.get(FRONT_PROXIES) or not component.is_shut_down
    return Target(
        component=key,
        type=counted.type,
        group=counted.group,
        previous=situation.applied[key].name,
        revision=counted.name,
        strategy=Strategy.SCALE_IN,
        old_replicas=situation.running[key],
        new_replicas=component.replicas,
        shuts_down=component.is_shut_down,
        drains=situation.has_served and bool(has_proxies),
    )
