"""One use of a command, and the pieces that its filled-in template is made of."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import Diagnostic
from skillyard.records.commands import Command
from skillyard.records.disclosed import LoadedSkill

if TYPE_CHECKING:
    from skillyard.core.view import View


class Call(NamedTuple):
    """One use of a command, and what a host may ask for while it fills the template in."""

    name: str
    arguments: str
    command: Command
    view: "View"
    # Whether the rules and trust let a file's text in. If not, the user is told why.
    may_read: Callable[[str], bool]
    # The skill that the command stands for.
    load_skill: Callable[[], LoadedSkill]
    # The policy adds what the user should know.
    notes: list[Diagnostic]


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
    # Where in `text` the fault is. What comes before it only helps to find the place.
    offset: int = 0
