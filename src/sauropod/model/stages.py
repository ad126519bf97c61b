"""The stages in which a component comes up, and references to the stages that one of them waits for."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from sauropod.model.rendered import TaskName


class Stage(StrEnum):
    """One step of creating a component, with its title for users. One that runs a Job has that task's value."""

    title: str  # type: ignore[assignment]  # hides str.title

    def __new__(cls, value: str, title: str) -> Self:
        stage = str.__new__(cls, value)
        stage._value_, stage.title = str(value), title
        return stage

    SECRETS = "secrets", "Create Secrets"
    OBJECTS = "objects", "Create Kubernetes objects"
    SCALE = "scale", "Set the number of pods"
    PODS = "pods", "Start pods"
    INIT_CELLS = TaskName.INIT_CELLS, "Initialize the master cells"
    RESTART = "restart", "Restart the masters with their cell roles"
    INIT_CLUSTER = TaskName.INIT_CLUSTER, "Initialize the cluster"
    USER = TaskName.USER, "Create the robot user"
    CREDENTIALS = "credentials", "Check credentials"
    SETUP = "setup", "Set up Cypress"
    OP_ARCHIVE = TaskName.OP_ARCHIVE, "Create the operations archive"
    QT_STATE = TaskName.QT_STATE, "Create the tables for queries"
    QA_STATE = TaskName.QA_STATE, "Create the tables for queues"
    YQL_ENVIRONMENT = TaskName.YQL_ENVIRONMENT, "Set up YQL"
    STRAWBERRY_CLUSTER = TaskName.STRAWBERRY_CLUSTER, "Set up Strawberry"
    DELIVERY = "delivery", "Prepare log delivery"
    PATCH_CONFIG = "patch-config", "Store the Cypress patches"
    PATCH = "patch", "Apply the Cypress patches"


@dataclass(frozen=True)
class OfType:
    """One stage of every component of a type; without a stage, all their stages."""

    type: str
    stage: Stage | None = None


@dataclass(frozen=True)
class OfComponent:
    """One stage of the component with this key."""

    key: str
    stage: Stage

    def __str__(self) -> str:
        return f"{self.key}/{self.stage}"


@dataclass(frozen=True)
class Start:
    """A stage in a component's start order. It waits for the stage before it, and for those in `after` that exist."""

    stage: Stage
    after: tuple[OfType | OfComponent, ...] = ()
    before: tuple[OfType | OfComponent, ...] = ()
    """The stages that wait for it."""


def start_pods(*after: OfType) -> tuple[Start, ...]:
    """The stages that write a component's objects and wait for its pods."""
    return Start(Stage.OBJECTS, after), Start(Stage.SCALE), Start(Stage.PODS)
