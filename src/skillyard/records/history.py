"""What a host did in past conversations. Times are in seconds."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

UsedKind = Literal["skill", "agent", "mcp", "plugin"]


class Load(NamedTuple):
    """One past use, or `times` of them of which the last was no later than `time`.

    `name` is an id, a skill's folder, or the name of an MCP tool that starts with its server's.
    `cwd` is None if the host does not say where it was.
    """

    kind: UsedKind
    name: str
    cwd: str | None
    time: float
    times: int = 1


class Conversation(NamedTuple):
    """One that a user began, and not a subagent's.

    `offered` has the names that the model was told of, for each kind of which the host logs that.
    """

    cwd: str
    start: float
    offered: Mapping[UsedKind, frozenset[str]] = {}


class History(NamedTuple):
    """`unread` has the reason for each file that could not be read."""

    conversations: list[Conversation]
    loads: list[Load]
    unread: dict[str, str]

    @classmethod
    def empty(cls) -> "History":
        return cls([], [], {})
