"""What a tool is: a definition for the model, and a function that answers a call."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from skillyard.errors import UsageError
from skillyard.records import Approve
from skillyard.workspace import Workspace

_TYPES = {"string": str, "boolean": bool, "integer": int}


class Call(NamedTuple):
    """`loaded` holds the skills that this conversation has been allowed to load."""

    workspace: Workspace
    arguments: Mapping[str, Any]
    approve: Approve | None
    loaded: set[str]


class Tool(NamedTuple):
    name: str
    description: str
    properties: Mapping[str, Mapping[str, Any]]
    required: tuple[str, ...]
    answer: Callable[[Call], str]
    is_read_only: bool = True

    @property
    def definition(self) -> dict[str, Any]:
        """The tool in plain JSON Schema."""
        parameters = {"type": "object", "properties": self.properties, "required": [*self.required]}
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def checked(self, arguments: object) -> dict[str, Any]:
        """The arguments without nulls, if they fit. A mistyped `dryRun` must never mean a write."""
        if not isinstance(arguments, Mapping):
            raise UsageError(f"the arguments of `{self.name}` must be a JSON object")
        given = {key: value for key, value in arguments.items() if value is not None}
        for key in (*self.required, *given):
            schema = self.properties.get(key)
            if schema is None:
                raise UsageError(f"`{self.name}` takes {', '.join(self.properties)}, not `{key}`")
            choices = schema.get("enum")
            if type(given.get(key)) is not _TYPES[schema["type"]] or given[key] not in (
                choices or [given[key]]
            ):
                expected = f"one of {', '.join(choices)}" if choices else f"a {schema['type']}"
                raise UsageError(f"`{self.name}` needs `{key}` to be {expected}")
        return given


def text(description: str, *choices: str) -> dict[str, Any]:
    return {"type": "string", "description": description} | (
        {"enum": [*choices]} if choices else {}
    )
