"""The record of one run of an agent."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from skillyard.errors import Diagnostic, SkillyardError

# The tools that only look. A trigger test goes on past them.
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
        return next((event.text for event in reversed(self.events) if event.type == "text"), "")

    @property
    def skills(self) -> list[str]:
        return self._done("skill", "name")

    @property
    def files_read(self) -> list[str]:
        return self._done("read", "filePath") + self._done("skill_file", "path")

    @property
    def commands(self) -> list[str]:
        return self._done("bash", "command")

    def _done(self, tool: str, argument: str) -> list[str]:
        done = (event for event in self.events if event.tool == tool and not event.error)
        return [str(event.arguments.get(argument)) for event in done]
