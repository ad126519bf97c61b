"""The Jobs that an update runs, each told apart from earlier Jobs of the same name."""

from copy import deepcopy
from dataclasses import replace

from sauropod.activities.jobs import JobRun
from sauropod.activities.rendering import rendering_of
from sauropod.model import marks
from sauropod.model.manifests import annotation
from sauropod.model.plan import MASTER
from sauropod.model.rendered import TaskName
from sauropod.model.revision import Revision
from sauropod.model.update import Update
from sauropod.model.wire import digest


def job_run(update: Update, revision: Revision, name: TaskName, *occasion: object) -> JobRun:
    """The task runs once for each update, direction, revision and `occasion`."""
    task = rendering_of(revision).components[revision.component].tasks[name]
    if revision.type == MASTER:  # after a takeover, the revision's inputs may name a later image than it runs
        task = replace(task, job=deepcopy(task.job))
        task.job["spec"]["template"]["spec"]["containers"][0]["image"] = revision.image
    run_id = digest([update.identity, update.undoing, name, revision.name, *occasion])
    return JobRun(revision.component, task, lambda job: annotation(job, marks.RUN) == run_id, {marks.RUN: run_id})
