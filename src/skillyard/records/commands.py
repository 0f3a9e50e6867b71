"""Custom commands, and how a host fills them in."""

from collections.abc import Mapping
from typing import NamedTuple

from skillyard.errors import Place


class Command(NamedTuple):
    template: str
    place: Place
    project_folder: str | None
    description: str | None = None
    agent: str | None = None
    model: str | None = None
    subtask: bool | None = None


class CommandStyle(NamedTuple):
    """How a host offers and fills in commands."""

    builtins: tuple[str, ...] = ()
    # Whether each skill can be typed as a command too.
    includes_skills: bool = False
    # What may follow the `$` of a numbered placeholder.
    position_pattern: str = r"[1-9]\d*"
    # Whether `@path` attaches that file.
    attaches_files: bool = False
    # What becomes of a shell block's output.
    includes_errors: bool = False
    trims_output: bool = False


class Commands(NamedTuple):
    defined: Mapping[str, Command]
    style: CommandStyle
