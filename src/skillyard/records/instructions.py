"""Standing instructions, and the system prompt that holds them."""

from typing import NamedTuple

from skillyard.errors import NOWHERE, Diagnostic, Place
from skillyard.records.scope import Scope


class Source(NamedTuple):
    """A file or a URL that a host reads. `text` is set if the host alters what it finds there."""

    location: str
    project_folder: str | None
    named_by: Place = NOWHERE
    text: str | None = None
    plugin: str | None = None


class Instruction(NamedTuple):
    """One standing instruction file."""

    source: str
    scope: Scope
    tokens: int


class Prompt(NamedTuple):
    """A system prompt, what went into it, and what was left out."""

    text: str
    tokens: int
    instructions: tuple[Instruction, ...]
    skills: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]
