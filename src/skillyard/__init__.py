"""Show, control, test and share what a coding agent knows."""

from skillyard.errors import (
    ConfigError,
    DeniedError,
    Diagnostic,
    NotFoundError,
    SkillyardError,
    UntrustedError,
    UsageError,
)
from skillyard.records import (
    Inspection,
    Instruction,
    LoadedSkill,
    Prompt,
    Reach,
    Request,
    Rule,
    Skill,
)
from skillyard.workspace import Workspace

__version__ = "0.1.0"

__all__ = [
    "ConfigError",
    "DeniedError",
    "Diagnostic",
    "Inspection",
    "Instruction",
    "LoadedSkill",
    "NotFoundError",
    "Prompt",
    "Reach",
    "Request",
    "Rule",
    "Skill",
    "SkillyardError",
    "UntrustedError",
    "UsageError",
    "Workspace",
]
