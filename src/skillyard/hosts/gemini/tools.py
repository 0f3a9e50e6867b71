"""Gemini CLI's own tools, and whether the model has those for skills and subagents."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.extensions import Extension
from skillyard.records.offers import Cause
from skillyard.system.files import unreadable

SKILL_TOOL = "activate_skill"
AGENT_TOOL = "invoke_agent"
BUILT_IN_TOOLS = (
    SKILL_TOOL,
    AGENT_TOOL,
    *("read_file", "read_many_files", "write_file", "replace", "run_shell_command"),
    *("glob", "grep_search", "search_file_content", "list_directory"),
    *("google_web_search", "web_fetch", "get_internal_docs"),
    *("list_mcp_resources", "read_mcp_resource"),
    *("ask_user", "write_todos", "update_topic", "complete_task"),
    *("enter_plan_mode", "exit_plan_mode"),
    *("tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks"),
    *("tracker_add_dependency", "tracker_visualize"),
)
# Settings may also name a tool by its class in the host's code.
_CLASSES = {SKILL_TOOL: "ActivateSkillTool", AGENT_TOOL: "AgentTool"}
# A rule's rank is its tier plus its own priority, which is below 1,000.
_EXTENSION_TIER = 2_000
_USER_TIER = 4_000
_ADMIN_TIER = 5_000
_ALLOWED_RANK = 4_300


class _Rule(NamedTuple):
    rank: int
    tool: str
    denies: bool
    place: Place


def withheld_tools(
    reader: ConfigReader, layers: Sequence[Map], settings: Map, extensions: Sequence[Extension]
) -> dict[str, Cause]:
    """Each of the two tools that an interactive session lacks, with the cause."""
    lists = [(layer.section("tools"), "exclude", "`tools.exclude`") for layer in layers]
    lists += [
        (each.manifest, "excludeTools", f"the extension `{each.name}`") for each in extensions
    ]
    rules = sorted(_rules(reader, settings, extensions), key=lambda rule: -rule.rank)
    withheld = {}
    for tool in _CLASSES:
        cause = _excluded(tool, lists) or _not_core(tool, settings) or _denied(tool, rules)
        if cause:
            withheld[tool] = cause
    return withheld


def _excluded(tool: str, lists: Sequence[tuple[Map, str, str]]) -> Cause | None:
    for holder, key, label in lists:
        for name, place in holder.listed(key):
            if name in (tool, _CLASSES[tool]):
                return Cause(f"{label} removes the tool `{tool}`", place)
    return None


def _not_core(tool: str, settings: Map) -> Cause | None:
    tools = settings.section("tools")
    names = {str(name).partition("(")[0] for name, _ in tools.listed("core")}
    if isinstance(tools.get("core"), list) and tool not in names:
        return Cause(f"`tools.core` leaves out the tool `{tool}`", tools.place("core"))
    return None


def _denied(tool: str, rules: Sequence[_Rule]) -> Cause | None:
    strongest = next((rule for rule in rules if rule.tool in (tool, "*")), None)
    if strongest and strongest.denies:
        return Cause(f"a policy denies the tool `{tool}`", strongest.place)
    return None


def _rules(reader: ConfigReader, settings: Map, extensions: Sequence[Extension]) -> Iterator[_Rule]:
    """The host reads no policies from a project's folder."""
    environment = reader.environment
    for name, place in settings.section("tools").listed("allowed"):
        yield _Rule(_ALLOWED_RANK, str(name).partition("(")[0], False, place)
    users = _paths(reader, settings, "policyPaths") or [layout.user_policies(environment)]
    admins = [layout.system_policies(), *_paths(reader, settings, "adminPolicyPaths")]
    brought = [os.path.join(extension.folder, "policies") for extension in extensions]
    for tier, paths in ((_ADMIN_TIER, admins), (_USER_TIER, users), (_EXTENSION_TIER, brought)):
        for path in filter(reader.exists, paths):
            for file in _files_at(reader, path):
                if file.endswith(".toml"):
                    yield from _file_rules(reader, file, tier)


def _files_at(reader: ConfigReader, path: str) -> list[str]:
    """What is in a folder, or else the path itself."""
    try:
        names = reader.environment.files.names(path)
    except OSError as error:
        reader.report(unreadable(path, error), "its policies are left out", "warning")
        return []
    return [os.path.join(path, name) for name in names] or [path]


def _paths(reader: ConfigReader, settings: Map, key: str) -> list[str]:
    named = (path for path, _ in settings.listed(key) if isinstance(path, str) and "\0" not in path)
    return [reader.environment.resolve(path) for path in named]


def _file_rules(reader: ConfigReader, path: str, tier: int) -> Iterator[_Rule]:
    for rule in _tables(reader, path):
        denies = rule["decision"] == "deny"
        if not _applies(rule) or (tier == _EXTENSION_TIER and rule["decision"] == "allow"):
            continue
        # A rule that denies only some calls leaves the tool in place.
        if denies and rule.keys() & {"argsPattern", "commandPrefix", "commandRegex"}:
            continue
        names = [name for name, _ in rule.listed("toolName")] or [rule["toolName"]]
        for name in names:
            yield _Rule(tier + rule["priority"], name, denies, rule.place("decision"))


def _tables(reader: ConfigReader, path: str) -> list[Map]:
    """A file's rules, if it could bear on our tools. One bad rule makes the host skip the file."""
    try:
        text = reader.environment.files.text(path) if reader.exists(path) else ""
        if not any(sign in text for sign in (*_CLASSES, '"*"', "'*'")):
            return []
        from skillyard.formats.toml import parse_placed_toml

        tables = [table for table, _ in parse_placed_toml(text, path).listed("rule")]
    except FileError:
        return []
    return tables if all(map(_is_rule, tables)) else []


def _is_rule(table: object) -> bool:
    match table:
        case {"toolName": str() | list(), "decision": "allow" | "deny" | "ask_user", "priority": n}:
            return type(n) is int and 0 <= n < 1_000
    return False


def _applies(rule: Map) -> bool:
    """Whether it holds for the main agent's own tools, in an interactive session's default mode."""
    modes = [mode for mode, _ in rule.listed("modes")]
    if modes and "default" not in modes:
        return False
    is_for_others = rule.keys() & {"subagent", "mcpName", "toolAnnotations"}
    return not is_for_others and rule.get("interactive") is not False
