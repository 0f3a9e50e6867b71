"""OpenCode v1's agents, each with its whole list of rules."""

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.rules import ENV_FILES, builtin_rules, flatten, legacy_tools
from skillyard.records.rules import Agent, Level, Rule

_BASE = builtin_rules(
    {"*": "allow", "external_directory": "ask", "read": {"*": "allow", **ENV_FILES}}
)
_NOTHING = builtin_rules({"*": "deny"})
_LOOKING = builtin_rules(
    {
        **dict.fromkeys(["grep", "glob", "list", "bash", "webfetch", "websearch", "read"], "allow"),
        "external_directory": "ask",
    }
)
_PLANNING = builtin_rules(
    {"task": {"general": "deny"}, "edit": {"*": "deny", ".opencode/plans/*.md": "allow"}}
)
_BUILT_IN = {
    "build": Agent([], "primary"),
    "plan": Agent(_PLANNING, "primary"),
    "general": Agent([], "subagent"),
    "explore": Agent(_NOTHING + _LOOKING, "subagent"),
    **dict.fromkeys(["compaction", "title", "summary"], Agent(_NOTHING, "primary", hidden=True)),
}


def read_agents(reader: ConfigReader, config: Map, layers: list[Map]) -> dict[str, Agent]:
    shared = _rules(reader, config, "shared")
    replaced = _replaced(reader, layers, shared, "shared")
    entries = config.section("agent")
    agents = {}
    for name in dict.fromkeys([*_BUILT_IN, *entries]):
        entry = entries.section(name)
        if entry.get("disable"):
            continue
        base = _BUILT_IN.get(name, Agent([]))
        own = _rules(reader, entry, "agent")
        as_written = [layer.section("agent").section(name) for layer in layers]
        agents[shown(name)] = Agent(
            rules=[*_BASE, *base.rules, *shared, *own],
            mode=entry.get("mode", base.mode),
            hidden=entry.get("hidden", base.hidden),
            prompt=entry.get("prompt"),
            model=entry.get("model"),
            replaced=[*replaced, *_replaced(reader, as_written, own, "agent")],
            place=agent_place(entries, name),
        )
    return agents


def agent_place(entries: Map, name: str) -> Place:
    """The agent's own file if it has one, though a later config may change a setting of it."""
    prompt = entries.section(name).place("prompt")
    return prompt if (prompt.path or "").endswith(".md") else entries.place(name)


def _replaced(
    reader: ConfigReader, layers: list[Map], kept: list[Rule], level: Level
) -> list[Rule]:
    """The rules that were written, and then lost when the layers were merged."""
    places = {rule.place for rule in kept}
    written: list[Rule] = []
    for layer in layers:
        written += flatten(legacy_tools(layer), level)
        written += _rules(reader, layer, level)
    return [rule for rule in dict.fromkeys(written) if rule.place not in places]


def _rules(reader: ConfigReader, holder: Map, level: Level) -> list[Rule]:
    home = reader.environment.home
    return [_from_home(rule, home) for rule in flatten(holder.section("permission"), level)]


def _from_home(rule: Rule, home: str) -> Rule:
    """A pattern that came through a substitution stays as it is, so that it is never printed."""
    first, slash, rest = rule.pattern.partition("/")
    if first in ("~", "$HOME") and shown(rule.pattern) == rule.pattern:
        return rule._replace(pattern=home + slash + rest)
    return rule
