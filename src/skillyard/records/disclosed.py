"""What a model is given: its system prompt, and a skill that it loads."""

from typing import NamedTuple

from skillyard.errors import Diagnostic
from skillyard.records.instructions import Instruction


class Prompt(NamedTuple):
    """A system prompt, what went into it, and what was left out."""

    text: str
    tokens: int
    instructions: tuple[Instruction, ...]
    skills: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]


class LoadedSkill(NamedTuple):
    """A skill's body and the names of its other files. `text` is the block for a model.

    `private` counts the files that are left out.
    """

    id: str
    name: str
    body: str
    directory: str
    files: tuple[str, ...]
    text: str
    private: int = 0
