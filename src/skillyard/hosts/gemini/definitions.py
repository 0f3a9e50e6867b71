"""One subagent, as a file of Gemini CLI's defines it."""

from typing import NamedTuple

from skillyard.errors import FileError, LimitError


class Definition(NamedTuple):
    path: str
    name: str
    description: str = ""
    tools: tuple[str, ...] = ()
    model: str | None = None
    is_remote: bool = False
    fingerprint: str = ""
    # Whether its file could start something.
    runs: bool = False
    # Why the host drops it: the reason, its line and the help.
    fault: tuple[str, int | None, str | None] | None = None
    # Whether the fault is only one of our own limits.
    is_past_limit: bool = False
    has_only_these_tools: bool = False
    limits: tuple[str, ...] = ()

    def dropped(self, error: FileError) -> "Definition":
        fault = (error.message, error.place.line, error.help)
        return self._replace(fault=fault, is_past_limit=isinstance(error, LimitError))
