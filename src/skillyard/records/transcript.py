"""The record of one run of an agent."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from skillyard.errors import Diagnostic, SkillyardError

# The tools that only look around. A call to one is not yet a choice, so a trigger test goes on.
LOOKING = ("read", "glob", "grep", "skill_search")


class Event(NamedTuple):
    """What the model said, or a tool call with its result. `error` is a code."""

    type: Literal["text", "tool"]
    agent: str
    text: str
    tool: str | None = None
    arguments: Mapping[str, Any] = {}
    error: str | None = None


class Transcript(NamedTuple):
    """`error` says why the run fell short. What happened until then is still here."""

    model: str | None
    events: tuple[Event, ...]
    diagnostics: tuple[Diagnostic, ...] = ()
    error: SkillyardError | None = None
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def text(self) -> str:
        """The last thing that the model said."""
        said = [event.text for event in self.events if event.type == "text"]
        return said[-1] if said else ""

    @property
    def skills(self) -> list[str]:
        """The ids of the skills that were loaded."""
        return self._arguments("skill", "name")

    @property
    def files_read(self) -> list[str]:
        return self._arguments("read", "filePath") + self._arguments("skill_file", "path")

    @property
    def commands(self) -> list[str]:
        """The shell commands that were run."""
        return self._arguments("bash", "command")

    def _arguments(self, tool: str, name: str) -> list[str]:
        """The argument `name` of each call to `tool` that succeeded."""
        calls = [event for event in self.events if event.tool == tool and not event.error]
        return [str(call.arguments.get(name)) for call in calls]
