"""Show, control, test and share what a coding agent knows."""

# This file imports nothing until a name is used. So the command line pays only for the feature
# that it runs, and is ready for Ctrl-C at once. Even `typing` would take several milliseconds.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from skillyard.errors import (
        ConfigError,
        DeniedError,
        Diagnostic,
        NotFoundError,
        SkillyardError,
        UntrustedError,
        UsageError,
    )
    from skillyard.features.audit.auditing import run_audit
    from skillyard.features.check.linting import check
    from skillyard.features.commands.expansion import expand
    from skillyard.features.commands.listing import list_commands
    from skillyard.features.compare import compare_hosts
    from skillyard.features.cost.estimate import cost
    from skillyard.features.diff.diffing import diff
    from skillyard.features.instructions import later_instructions
    from skillyard.features.new import new
    from skillyard.features.overview import overview
    from skillyard.features.publish.publishing import publish
    from skillyard.features.search.searching import search
    from skillyard.features.share.adding import add
    from skillyard.features.share.installing import install
    from skillyard.features.share.patching import patch
    from skillyard.features.share.removing import remove, rollback
    from skillyard.features.share.updating import update
    from skillyard.features.switch.switching import disable, enable
    from skillyard.features.sync.syncing import sync
    from skillyard.records.approval import ApprovalError, Request
    from skillyard.records.disclosed import LoadedSkill, Prompt
    from skillyard.records.inspection import Inspection
    from skillyard.records.instructions import Instruction
    from skillyard.records.items import ItemInfo
    from skillyard.records.rules import Rule
    from skillyard.records.skills import Skill
    from skillyard.records.trust import Reach
    from skillyard.runtime.agent.runner import run
    from skillyard.runtime.connect import connect
    from skillyard.runtime.evals.starters import init_tests
    from skillyard.runtime.evals.suite import run_tests
    from skillyard.runtime.plugins.hooks import hookimpl
    from skillyard.runtime.plugins.loading import running_plugins
    from skillyard.runtime.tools.toolbox import Toolbox
    from skillyard.version import __version__ as __version__
    from skillyard.workspace import Workspace

__all__ = [
    "ApprovalError",
    "ConfigError",
    "DeniedError",
    "Diagnostic",
    "Inspection",
    "Instruction",
    "ItemInfo",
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
    "diff",
    "disable",
    "enable",
    "expand",
    "hookimpl",
    "init_tests",
    "install",
    "later_instructions",
    "list_commands",
    "new",
    "overview",
    "patch",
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

# The module that defines each public name.
_MODULES = {
    "ApprovalError": "records.approval",
    "ConfigError": "errors",
    "DeniedError": "errors",
    "Diagnostic": "errors",
    "Inspection": "records.inspection",
    "Instruction": "records.instructions",
    "ItemInfo": "records.items",
    "LoadedSkill": "records.disclosed",
    "NotFoundError": "errors",
    "Prompt": "records.disclosed",
    "Reach": "records.trust",
    "Request": "records.approval",
    "Rule": "records.rules",
    "Skill": "records.skills",
    "SkillyardError": "errors",
    "Toolbox": "runtime.tools.toolbox",
    "UntrustedError": "errors",
    "UsageError": "errors",
    "Workspace": "workspace",
    "__version__": "version",
    "add": "features.share.adding",
    "check": "features.check.linting",
    "compare_hosts": "features.compare",
    "connect": "runtime.connect",
    "cost": "features.cost.estimate",
    "diff": "features.diff.diffing",
    "disable": "features.switch.switching",
    "enable": "features.switch.switching",
    "expand": "features.commands.expansion",
    "hookimpl": "runtime.plugins.hooks",
    "install": "features.share.installing",
    "later_instructions": "features.instructions",
    "list_commands": "features.commands.listing",
    "new": "features.new",
    "overview": "features.overview",
    "patch": "features.share.patching",
    "publish": "features.publish.publishing",
    "remove": "features.share.removing",
    "rollback": "features.share.removing",
    "run": "runtime.agent.runner",
    "run_audit": "features.audit.auditing",
    "init_tests": "runtime.evals.starters",
    "run_tests": "runtime.evals.suite",
    "running_plugins": "runtime.plugins.loading",
    "search": "features.search.searching",
    "sync": "features.sync.syncing",
    "update": "features.share.updating",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
