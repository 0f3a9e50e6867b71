"""Show, control, test and share what a coding agent knows."""

from importlib import import_module
from typing import TYPE_CHECKING

from skillyard.errors import (
    ConfigError,
    DeniedError,
    Diagnostic,
    NotFoundError,
    SkillyardError,
    UntrustedError,
    UsageError,
)
from skillyard.records.approval import ApprovalError, Request
from skillyard.records.prompts import Instruction, Prompt
from skillyard.records.rules import Rule
from skillyard.records.skills import Inspection, LoadedSkill, Skill
from skillyard.records.trust import Reach
from skillyard.version import __version__ as __version__
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import run_audit
    from skillyard.features.check.linting import check
    from skillyard.features.commands.expansion import expand
    from skillyard.features.commands.listing import list_commands
    from skillyard.features.compare import compare_hosts
    from skillyard.features.cost.estimate import cost
    from skillyard.features.new import new
    from skillyard.features.search.searching import search
    from skillyard.features.share.adding import add
    from skillyard.features.share.installing import install
    from skillyard.features.share.publishing import publish
    from skillyard.features.share.syncing import sync
    from skillyard.features.share.updating import remove, rollback, update
    from skillyard.features.switch.switching import disable, enable
    from skillyard.runtime.agent.runner import run
    from skillyard.runtime.connect import connect
    from skillyard.runtime.evals.suite import run_tests
    from skillyard.runtime.plugins.hooks import hookimpl
    from skillyard.runtime.plugins.loading import running_plugins
    from skillyard.runtime.tools.toolbox import Toolbox

# Features are imported on first use, so that the command line pays only for the one it runs.
_FEATURES = {
    "runtime.agent.runner": ["run"],
    "features.commands.expansion": ["expand"],
    "features.commands.listing": ["list_commands"],
    "runtime.plugins.hooks": ["hookimpl"],
    "runtime.plugins.loading": ["running_plugins"],
    "features.audit.auditing": ["run_audit"],
    "features.check.linting": ["check"],
    "runtime.evals.suite": ["run_tests"],
    "features.share.adding": ["add"],
    "features.share.installing": ["install"],
    "features.share.publishing": ["publish"],
    "features.share.syncing": ["sync"],
    "features.share.updating": ["remove", "rollback", "update"],
    "features.cost.estimate": ["cost"],
    "features.search.searching": ["search"],
    "features.compare": ["compare_hosts"],
    "features.new": ["new"],
    "runtime.connect": ["connect"],
    "features.switch.switching": ["disable", "enable"],
    "runtime.tools.toolbox": ["Toolbox"],
}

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
