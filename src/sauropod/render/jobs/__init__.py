"""The Jobs that set a cluster up and migrate it.

`tasks` says which a component has, and `manifests` builds them. The scripts in `scripts/` are the same for every
cluster: its values reach them as quoted assignments in a generated `settings.sh`, its credentials by Secret reference.
"""

from sauropod.model.components import Group
from sauropod.model.rendered import Inputs, Task, TaskName
from sauropod.render.jobs.manifests import task_for
from sauropod.render.jobs.tasks import runs_of

__all__ = ["tasks_for"]


def tasks_for(inputs: Inputs, group: Group) -> dict[TaskName, Task]:
    """The component's tasks. Those that run at creation come first, in the order in which they must run."""
    return {name: task_for(inputs, group, run) for name, run in runs_of(inputs, group).items()}
