"""The description of a command, and the parameters of one call of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from sauropod.sandbox.ytsaurus.cluster import Cluster
from sauropod.sandbox.ytsaurus.errors import Code, YtError
from sauropod.sandbox.ytsaurus.formats import split

Kind = Literal["read", "mutation", "admin", "batch"]


@dataclass
class Call:
    cluster: Cluster
    user: str
    parameters: dict[str, Any]
    data: Any = None

    def __getitem__(self, name: str) -> Any:
        if name not in self.parameters:
            raise YtError(Code.GENERIC, f"Missing required parameter /{name}")
        return split(self.parameters[name])[0]

    def flag(self, name: str, default: bool = False) -> bool:
        return self.parameters.get(name, default) in (True, "true")

    @property
    def path(self) -> str:
        return str(self["path"]) if "path" in self.parameters else ""

    @property
    def attribute_names(self) -> list[str]:
        names = self.parameters.get("attributes") or []
        return list(names.get("keys", []) if isinstance(names, dict) else names)

    def wrap(self, value: Any) -> Any:
        return value if self.flag("return_only_value") else {"value": value}


Handler = Callable[[Call], Any]


@dataclass(frozen=True)
class Command:
    name: str
    kind: Kind
    handler: Handler
    takes_input: bool
    deduplicated: bool
    tabular: bool

    @property
    def gives_rows(self) -> bool:
        return self.tabular and self.kind == "read"

    @property
    def method(self) -> str:
        return "PUT" if self.takes_input else "GET" if self.kind == "read" else "POST"

    def descriptor(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "input_type": ("tabular" if self.tabular else "structured") if self.takes_input else "null",
            "output_type": "tabular" if self.gives_rows else "structured",
            "is_volatile": self.kind != "read",
            "is_heavy": self.tabular,
        }
