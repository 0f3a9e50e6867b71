"""What a tool is: a definition for the model, and a function that answers a call."""

import math
import os
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from skillyard.core.access import Access, Check, enforce_all
from skillyard.errors import UsageError
from skillyard.records.approval import Approve
from skillyard.runtime.plugins.chain import Chain
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace

_TYPES = {"string": str, "boolean": bool, "integer": int}


class Memory:
    """What one conversation has been given so far, and how long it has left."""

    def __init__(self) -> None:
        self.id = f"ses_{os.urandom(8).hex()}"
        self.skills: set[str] = set()
        self.instructions: set[str] = set()
        self.deadline = math.inf

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


class Call(NamedTuple):
    """One call to a tool, with all that is needed to answer it. `ids` name it to plugins."""

    workspace: Workspace
    arguments: Mapping[str, Any]
    approve: Approve | None
    memory: Memory
    plugins: Chain
    ids: Mapping[str, str]
    access: Access

    def path(self, argument: str) -> str:
        """The absolute path that this argument names; by default, the working folder."""
        written = self.arguments.get(argument, "").replace("\0", "")
        return self.workspace.environment.resolve(written)

    def require(self, checks: list[Check]) -> None:
        enforce_all([check for check in checks if not self._was_approved(check)], self.approve)

    def may_read(self, path: str, within: str | None = None) -> bool:
        """Whether reading needs no question, given leave to be in the folder `within`."""
        checks = self.access.file("read", path)
        if within and is_within(os.path.realpath(path), os.path.realpath(within)):
            checks = [check for check in checks if not _asks_about(check, "external_directory")]
        return all(check.effect == "allow" or self._was_approved(check) for check in checks)

    def _was_approved(self, check: Check) -> bool:
        return _asks_about(check, "skill") and check.request.subject in self.memory.skills


def _asks_about(check: Check, action: str) -> bool:
    return check.effect == "ask" and check.request.action == action


class Tool(NamedTuple):
    """`action` is its name in permission rules, if that differs. `schema` is a plugin's own."""

    name: str
    description: str
    properties: Mapping[str, Mapping[str, Any]]
    required: tuple[str, ...]
    answer: Callable[[Call], str]
    is_read_only: bool = True
    action: str | None = None
    schema: Mapping[str, Any] | None = None

    @property
    def definition(self) -> dict[str, Any]:
        """The tool in plain JSON Schema."""
        parameters = {"type": "object", "properties": self.properties, "required": [*self.required]}
        return {
            "name": self.name,
            "description": self.description,
            "parameters": self.schema or parameters,
        }

    def checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments without nulls, if they fit. A mistyped `dryRun` must never mean a write."""
        given = {key: value for key, value in arguments.items() if value is not None}
        for key in self.required:
            if key not in given:
                raise UsageError(f"`{self.name}` needs `{key}`")
        if not self.schema:  # A plugin's tool checks its own arguments.
            for key, value in given.items():
                self._check_argument(key, value)
        return given

    def _check_argument(self, key: str, value: object) -> None:
        if key not in self.properties:
            raise UsageError(f"`{self.name}` takes {', '.join(self.properties)}, not `{key}`")
        kind = self.properties[key]["type"]
        choices = self.properties[key].get("enum")
        if choices and value not in choices:
            raise UsageError(f"`{self.name}` needs `{key}` to be one of {', '.join(choices)}")
        if type(value) is not _TYPES[kind]:  # `isinstance` would take a boolean for an integer.
            raise UsageError(f"`{self.name}` needs `{key}` to be of type {kind}")


def text(description: str, *choices: str) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "string", "description": description}
    if choices:
        schema["enum"] = list(choices)
    return schema


def number(description: str) -> dict[str, Any]:
    return {"type": "integer", "description": description}


def boolean(description: str) -> dict[str, Any]:
    return {"type": "boolean", "description": description}
