"""Custom commands."""

from typing import NamedTuple

from skillyard.errors import Place
from skillyard.records.offers import Cause


class Attachment(NamedTuple):
    """A file or folder that a command mentions. Without `last_line`, it is sent to its end."""

    path: str
    first_line: int = 1
    last_line: int | None = None


class Command(NamedTuple):
    """Something that the user can type as `/name`."""

    template: str
    place: Place
    project_folder: str | None
    description: str | None = None
    # The agent whose rules apply.
    agent: str | None = None
    model: str | None = None
    subtask: bool | None = None
    # The subagent that gets it, in a host whose subagents have no rules of ours.
    subagent: str | None = None
    plugin: str | None = None
    # Its id in the registry of skills, if it is there. That id's rules then hold for it.
    skill: str | None = None
    # What the host shows in place of the arguments.
    hint: str | None = None
    # Why the host does not let the user type it.
    refusal: Cause | None = None
