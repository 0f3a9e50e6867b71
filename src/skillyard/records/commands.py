"""Custom commands, and the pieces that a filled-in template is made of."""

from collections.abc import Callable
from typing import NamedTuple

from skillyard.errors import Place
from skillyard.records.offers import Cause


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


class Argument(NamedTuple):
    """A value in a shell block. Unless `is_one_word`, plain words stay separate words."""

    value: str
    is_one_word: bool = False


class Script(NamedTuple):
    """A shell block: the template's own shell, and the arguments in between."""

    parts: tuple[str | Argument, ...]

    def pasted(self, quote: Callable[[str], str] = str) -> str:
        """What the host itself would run. Skillyard only shows it."""
        return "".join(part if isinstance(part, str) else quote(part.value) for part in self.parts)


# Finished text, or a block whose output takes its place.
Piece = str | Script


class Trap(NamedTuple):
    """A part of a template that the host does not treat as its author would expect."""

    code: str
    text: str
    problem: str
    help: str
