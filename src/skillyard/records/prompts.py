"""Standing instructions, and the system prompt that holds them."""

from typing import NamedTuple

from skillyard.errors import Diagnostic
from skillyard.records.items import Scope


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
