"""OpenCode v1's agents, each with its whole list of rules."""

from skillyard.core.config.reader import ConfigReader
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.rules import ENV_FILES, Level, builtin_rules, flatten, legacy_tools
from skillyard.records.rules import Agent, Rule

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
_BUILT_IN = {
    "build": Agent([], "primary"),
    "plan": Agent(
        builtin_rules({"edit": {"*": "deny", ".opencode/plans/*.md": "allow"}}), "primary"
    ),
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
        entry, base = entries.section(name), _BUILT_IN.get(name, Agent([]))
        if not entry.get("disable"):
            own = _rules(reader, entry, "agent")
            as_written = [layer.section("agent").section(name) for layer in layers]
            agents[shown(name)] = Agent(
                [*_BASE, *base.rules, *shared, *own],
                entry.get("mode", base.mode),
                entry.get("hidden", base.hidden),
                entry.get("prompt"),
                entry.get("model"),
                [*replaced, *_replaced(reader, as_written, own, "agent")],
            )
    return agents


def _replaced(
    reader: ConfigReader, layers: list[Map], kept: list[Rule], level: Level
) -> list[Rule]:
    places = {rule.place for rule in kept}
    written = (
        rule
        for layer in layers
        for rule in (*flatten(legacy_tools(layer), level), *_rules(reader, layer, level))
    )
    return [rule for rule in dict.fromkeys(written) if rule.place not in places]


def _rules(reader: ConfigReader, holder: Map, level: Level) -> list[Rule]:
    home = reader.environment.home
    return [_from_home(rule, home) for rule in flatten(holder.section("permission"), level)]


def _from_home(rule: Rule, home: str) -> Rule:
    if shown(rule.pattern) == rule.pattern:
        for prefix in ("~", "$HOME"):
            if rule.pattern == prefix or rule.pattern.startswith(f"{prefix}/"):
                return rule._replace(pattern=home + rule.pattern.removeprefix(prefix))
    return rule
