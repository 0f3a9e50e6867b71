"""Where the parts of a Claude Code set-up lie, in a source and once they are installed."""

import os
from typing import Any

from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.claude_code.publishing import ClaudePlugins
from skillyard.records.shelves import FileShelf, Route, Shelves, ValueShelf
from skillyard.system.environment import Environment

_HOME = ".claude"
_SETTINGS = ("settings.json", "{home}/settings.json")
_READ_BY_THE_HOST = (
    r"(?i)[^/]*\.json|(?:.*/)?(?:CLAUDE|AGENTS)[^/]*\.md"
    r"|(?:agents|agent-memory[^/]*|commands|hooks|output-styles|plugins|projects|rules|skills)/.*"
)
_OWN_KEYS = {"allowed-tools", "disallowedTools", "disallowed-tools", "permissionMode", "hooks"}
_OWN_KEYS |= {"disable-model-invocation", "mcpServers", "maxTurns"}
_OTHER_SETTINGS = ("enabledPlugins", "env", "hooks", "model", "sandbox", "statusLine")


def shelves(environment: Environment, *, globally: bool) -> Shelves:
    layout = Layout(environment)
    folder = layout.user_folder if globally else os.path.join(environment.project, _HOME)
    servers = layout.state_file if globally else os.path.join(environment.project, ".mcp.json")
    settings = os.path.join(folder, "settings.json")
    # The host takes a folder with a manifest for a plugin, if it stands among the skills.
    skills = FileShelf(os.path.join(folder, "skills"))
    return Shelves(
        host="claude-code",
        home=_HOME,
        files={
            "skills": skills,
            "plugins": skills,
            "files": FileShelf(folder, refused=_READ_BY_THE_HOST),
            "commands": FileShelf(os.path.join(folder, "commands"), r"commands/(?P<name>.+\.md)"),
            "agents": FileShelf(os.path.join(folder, "agents"), r"agents/(?P<name>.+\.md)"),
        },
        values={
            "mcp": ValueShelf([servers], ("mcpServers",), [".mcp.json"]),
            "rules": ValueShelf(
                [settings], ("permissions",), _SETTINGS, effect_of=_effect, has_lists=True
            ),
        },
        claims=_claims,
        other_settings=dict.fromkeys(_OTHER_SETTINGS, _SETTINGS),
        other_folders=("hooks", "output-styles", "rules"),
        instructions=os.path.join(folder if globally else environment.project, "CLAUDE.md"),
        plugins=ClaudePlugins(),
    )


def _effect(route: Route, value: Any) -> str | None:
    is_rule = len(route) == 2 and route[0] in ("allow", "ask", "deny")
    return route[0] if is_rule else None


def _claims(fields: Map) -> bool:
    model = fields.get("model")
    is_alias = isinstance(model, str) and "/" not in model
    lists_tools = isinstance(fields.get("tools"), str | list)
    return is_alias or lists_tools or not _OWN_KEYS.isdisjoint(fields)
