"""What Claude Code loads and then ignores, in subagents, rules and settings."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from skillyard.errors import Diagnostic, FileError, did_you_mean
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.command_files import fields_at
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.frontmatter import text_of
from skillyard.hosts.claude_code.hooks import EVENTS
from skillyard.hosts.claude_code.subagent_files import tool_names
from skillyard.hosts.claude_code.subagents import BUILT_IN_NAMES
from skillyard.hosts.shared.linting import (
    ALLOW_LISTS,
    DENY_LISTS,
    at_key,
    ignored_limits,
    unknown_events,
)
from skillyard.hosts.shared.slips import meant
from skillyard.records.items import Item
from skillyard.system.walk import files_below

if TYPE_CHECKING:
    from skillyard.core.view import View

_TOOLS = """Agent Bash Edit Glob Grep Monitor NotebookEdit Read Skill Task ToolSearch WebFetch
    WebSearch Write"""
# Other releases have these, so they are no slips.
_OTHER_TOOLS = ("Tasks", "NotebookRead", "MultiEdit", "TodoWrite", "TodoRead")
_PATTERN_KEYS = ("globs", "applyTo", "glob", "path")
_EVERY_FILE = ("*", "**", "**/*")


def warnings(config: Config, items: Sequence[Item]) -> Iterator[Diagnostic]:
    files = config.layout.environment.files
    for item in items:
        if item.kind == "agent" and item.offer.effect != "deny" and item.place.path:
            fields = fields_at(item.place.path, files)
            yield from _in_tool_lists(fields, item.place.path)
            if item.plugin:
                yield from _in_plugins_subagent(fields, item.place.path)
    yield from unknown_events(items, EVENTS)
    yield from _in_rules(config)
    yield from _servers_in_settings(config, {item.id for item in items if item.kind == "mcp"})


def missing_subagents(view: "View") -> Iterator[Diagnostic]:
    """The skills and commands that fork into a subagent which is not there."""
    files = view.environment.files
    forks = []
    for file in view.registry.winners.values():
        with suppress(FileError):
            if not file.root.owner and b"\nagent:" in files.read(file.location):
                forks.append((file.location, fields_at(file.location, files)))
    if not forks:
        return
    ids = [item.id for item in view.unchecked_setup.items() if item.kind == "agent"]
    known = {*BUILT_IN_NAMES, *ids, *(id.rpartition(":")[2] for id in ids)}
    for path, fields in forks:
        name = text_of(fields, "agent")
        # A name with a colon is a plugin's, which each user installs.
        if fields.get("context") == "fork" and name and ":" not in name and name not in known:
            problem = f"there is no subagent `{name}` to run this"
            help = did_you_mean(name, known) or "add that subagent, or take out `agent`"
            yield at_key("reference_missing", problem, fields, "agent", path, help)


def _in_tool_lists(fields: Map, path: str) -> Iterator[Diagnostic]:
    allowed = tool_names(fields.get("tools"))
    if "tools" not in fields:
        yield from ignored_limits(fields, ALLOW_LISTS, path, "rename it to `tools`")
        misspelt = [key for key in DENY_LISTS if key != "disallowedTools"]
        if "disallowedTools" not in fields:
            yield from ignored_limits(fields, misspelt, path, "rename it to `disallowedTools`")
    help = "limit commands with a `PreToolUse` hook, or with `permissions` in the settings"
    if "Bash" not in allowed and (pattern := _shell_pattern(allowed)):
        problem = f"the host ignores the pattern in `{pattern}`, and offers the whole shell"
        yield at_key("restriction_ignored", problem, fields, "tools", path, help)
    refused = tool_names(fields.get("disallowedTools"))
    has_shell = "tools" not in fields or any(name.startswith("Bash") for name in allowed)
    if has_shell and "Bash" not in refused and (pattern := _shell_pattern(refused)):
        problem = f"the host ignores the pattern in `{pattern}`, and takes the whole shell away"
        yield at_key("field_ignored", problem, fields, "disallowedTools", path, help)
    for name, question in _slips(allowed):
        problem = f"the host has no tool `{name}`, so the subagent goes without it"
        yield at_key("field_ignored", problem, fields, "tools", path, question)
    for name, question in _slips(refused):
        problem = f"the host has no tool `{name}`, so this takes nothing away"
        yield at_key("restriction_ignored", problem, fields, "disallowedTools", path, question)


def _shell_pattern(names: Sequence[str]) -> str | None:
    patterns = (name for name in names if name.startswith("Bash("))
    return next((name for name in patterns if name not in ("Bash(*)", "Bash(*:*)")), None)


def _slips(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The first misspelt name. A list in lower case is one mistake, and not one for each tool."""
    known = _TOOLS.split()
    lacking = [tool for tool in known if tool not in names]
    for name in names:
        is_plain = name.isalpha() and name not in (*known, *_OTHER_TOOLS)
        if is_plain and (question := meant(name, lacking)):
            yield name, question
            return


def _in_plugins_subagent(fields: Map, path: str) -> Iterator[Diagnostic]:
    for key, code in (("hooks", "restriction_ignored"), ("mcpServers", "field_ignored")):
        if fields.get(key):
            problem = f"the host ignores `{key}` in a plugin's subagent"
            help = "declare them for the whole plugin, or move the subagent to .claude/agents"
            yield at_key(code, problem, fields, key, path, help)


def _in_rules(config: Config) -> Iterator[Diagnostic]:
    layout = config.layout
    files = layout.environment.files
    folders = [layout.user_folder, *(os.path.join(folder, ".claude") for folder in layout.walk)]
    for folder in filter(files.is_folder, (os.path.join(each, "rules") for each in folders)):
        for path in files_below(folder, files):
            fields = fields_at(path, files) if path.endswith(".md") else Map()
            if "paths" in fields or fields.get("alwaysApply") is True:
                continue
            if key := next((key for key in _PATTERN_KEYS if _narrows(fields.get(key))), None):
                problem = f"the host ignores `{key}`, and sends this rule with every request"
                help = "list the patterns under `paths`"
                yield at_key("field_ignored", problem, fields, key, path, help)


def _narrows(value: object) -> bool:
    patterns = value if isinstance(value, list) else [value]
    return bool(value) and not any(pattern in _EVERY_FILE for pattern in patterns)


def _servers_in_settings(config: Config, defined: set[str]) -> Iterator[Diagnostic]:
    for layer in config.layers:
        if layer.settings.section("mcpServers").keys() - defined:
            problem = "the host starts no MCP server from its settings"
            place = layer.settings.place("mcpServers")
            help = "move `mcpServers` to .mcp.json, or use `claude mcp add`"
            yield Diagnostic("setting_ignored", "warning", problem, *place, help)
