"""Show, control, test and share what a coding agent knows."""

from importlib import import_module
from typing import TYPE_CHECKING

from skillyard.errors import (
    ApprovalError,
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

if TYPE_CHECKING:
    from skillyard.agent.running import run
    from skillyard.audit.auditing import run_audit
    from skillyard.checks.linting import check
    from skillyard.commands.expansion import expand
    from skillyard.commands.listing import list_commands
    from skillyard.comparing import compare_hosts
    from skillyard.connecting import connect
    from skillyard.context.costs import cost
    from skillyard.context.searching import search
    from skillyard.evals.testing import run_tests
    from skillyard.plugins.hooks import hookimpl
    from skillyard.plugins.loading import running_plugins
    from skillyard.scaffolding import new
    from skillyard.sharing.adding import add
    from skillyard.sharing.installing import install
    from skillyard.sharing.publishing import publish
    from skillyard.sharing.syncing import sync
    from skillyard.sharing.updating import remove, rollback, update
    from skillyard.switching import disable, enable
    from skillyard.tools import Toolbox

# Features are imported on first use, so that the command line pays only for the one it runs.
_FEATURES = {
    "agent.running": ["run"],
    "commands.expansion": ["expand"],
    "commands.listing": ["list_commands"],
    "plugins.hooks": ["hookimpl"],
    "plugins.loading": ["running_plugins"],
    "audit.auditing": ["run_audit"],
    "checks.linting": ["check"],
    "evals.testing": ["run_tests"],
    "sharing.adding": ["add"],
    "sharing.installing": ["install"],
    "sharing.publishing": ["publish"],
    "sharing.syncing": ["sync"],
    "sharing.updating": ["remove", "rollback", "update"],
    "context.costs": ["cost"],
    "context.searching": ["search"],
    "comparing": ["compare_hosts"],
    "scaffolding": ["new"],
    "connecting": ["connect"],
    "switching": ["disable", "enable"],
    "tools": ["Toolbox"],
}

__version__ = "0.1.0"

__all__ = [
    "ApprovalError",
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
    "Toolbox",
    "UntrustedError",
    "UsageError",
    "Workspace",
    "add",
    "check",
    "compare_hosts",
    "connect",
    "cost",
    "disable",
    "enable",
    "expand",
    "hookimpl",
    "install",
    "list_commands",
    "new",
    "publish",
    "remove",
    "rollback",
    "run",
    "run_audit",
    "run_tests",
    "running_plugins",
    "search",
    "sync",
    "update",
]


def __getattr__(name: str) -> object:
    for module, names in _FEATURES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
