"""Claude Code: where it looks, and what its settings switch off."""

import os
import re
from collections.abc import Iterator

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Extension, Host, Root, Scan, Setup, Source
from skillyard.errors import Diagnostic, Place
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code import catalog, skills
from skillyard.hosts.claude_code.config import Layout, read_layers
from skillyard.hosts.shared import reading
from skillyard.records.rules import Effect, Rule

_SKILLS = Scan(depth=1, least_depth=1, companions=(skills.MANIFEST,))
_COMMANDS = Scan(every_file=True)
_RUNS_CODE = ("hooks", "statusLine", "apiKeyHelper", "env", "enabledPlugins")


def configure(reader: ConfigReader) -> Setup:
    layout = Layout(reader.environment)
    settings, permissions = read_layers(reader, layout)
    overrides, plugins = settings.section("skillOverrides"), settings.section("enabledPlugins")
    roots = list(_roots(layout))
    switches: list[tuple[str, Effect, Place]] = [
        *((found[1], "ask", at) for rule, at in permissions["ask"] if (found := _skill_rule(rule))),
        *((id, "deny", at) for id, value, at in overrides.entries() if value == "off"),
        *((id, "deny", at) for id, value, at in plugins.entries() if value is False),
    ]
    vetoes = [
        Rule("tool.use", f"skill:{found[1]}{'*' * bool(found[2])}", "deny", *at, "policy")
        for rule, at in permissions["deny"]
        if (found := _skill_rule(rule))
    ]
    agents = reading.one_agent(switches)
    whole = [
        Rule("skill", "*", "deny", *at, "shared")
        for r, at in permissions["deny"]
        if r in ("Skill", "Skill(*)")
    ]
    agents[reading.AGENT] = agents[reading.AGENT]._replace(
        rules=[*agents[reading.AGENT].rules, *whole]
    )

    def hides(id: str, location: str, root: Root) -> str | None:
        if ":" in id and _plugin_of(id, location):
            is_waiting = root.project_folder and not layout.is_trusted
            return (
                "it is a plugin's, and Claude Code does not trust the project yet"
                if is_waiting
                else None
            )
        if overrides.get(id) == "user-invocable-only":
            return f"it is `user-invocable-only` at {overrides.place(id)}"
        return None

    def instructions(notes: list[Diagnostic]) -> list[Source]:
        from skillyard.hosts.claude_code.instructions import pick

        return pick(layout, settings.get("claudeMdExcludes", []), notes)

    return Setup(
        roots=roots,
        agents=agents,
        default_agent=reading.AGENT,
        instructions=instructions,
        vetoes=vetoes,
        extensions=list(_extensions(reader, settings)),
        nested_instructions=["CLAUDE.md"],
        aliases=(lambda id, location: [_plugin_of(id, location) or id]) if switches else None,
        hides=hides,
        fit=catalog.Budget(layout, settings, roots).fit,
        builtins=catalog.BUILTINS[-1:] if settings.get("disableBundledSkills") else None,
    )


def _roots(layout: Layout) -> Iterator[Root]:
    """Any skill beats any command, the user's beat the project's, and the nearest the rest."""
    for name, scan in (("commands", _COMMANDS), ("skills", _SKILLS)):
        folders = layout.walk
        if layout.main_checkout and not os.path.isdir(os.path.join(folders[-1], ".claude", name)):
            folders = [*folders, layout.main_checkout]
        yield from (Root(os.path.join(f, ".claude", name), scan, f) for f in reversed(folders))
        yield Root(os.path.join(layout.user_folder, name), scan, None)


def _skill_rule(rule: object) -> re.Match[str] | None:
    return re.fullmatch(r"Skill\(/?([^*]+?)([: ]\*)?\)", rule) if isinstance(rule, str) else None


def _plugin_of(id: str, location: str) -> str | None:
    """The key that switches off the plugin that a skill belongs to."""
    is_command = os.path.join(".claude", "commands", "") in location
    if ":" not in id or is_command or id in location.split(os.sep):
        return None
    return f"{id.partition(':')[0]}@skills-dir"


def _extensions(reader: ConfigReader, settings: Map) -> Iterator[Extension]:
    for key in (key for key in _RUNS_CODE if key in settings):
        yield Extension(
            "setting",
            key,
            settings.place(key),
            reader.project_folder(settings.place(key)),
            settings[key],
        )
    environment = reader.environment
    if servers := reader.text(
        path := os.path.join(environment.project, ".mcp.json"), environment.project
    ):
        yield Extension(
            "mcp", ".mcp.json", Place(path), environment.project_folder_of(path), servers
        )


HOST = Host(
    id="claude-code",
    title="Claude Code",
    configure=configure,
    read_header=skills.read_header,
    read_body=skills.read_body,
    read_companions=skills.read_plugins,
    catalog_entry=catalog.entry,
    catalog_frame=65,
    control="skillyard.hosts.claude_code.control",
    own_skills=os.path.join(".claude", "skills"),
    builtins=catalog.BUILTINS,
    merges_links=True,
    can_ask=False,
)
