"""Custom commands, and how a host fills them in."""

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
    """How a host fills in a command. `shell_action` is the shell's name in its rules."""

    builtins: tuple[str, ...] = ()
    includes_skills: bool = False
    position_pattern: str = r"[1-9]\d*"
    attaches_files: bool = False
    includes_errors: bool = False
    trims_output: bool = False
    shell_action: str = "bash"
