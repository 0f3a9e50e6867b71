"""The tools that an agent's own rules leave it, and the rules that leave it no more."""

from collections.abc import Iterable, Sequence

from skillyard.formats import wildcard
from skillyard.formats.tree import shown
from skillyard.records.portable import Ability, PortableAgent
from skillyard.records.rules import Rule
from skillyard.records.translating import UntranslatableError

# In v1's spelling, which both versions read.
_ACTIONS: dict[Ability, str] = {
    "read": "read",
    "grep": "grep",
    "glob": "glob",
    "edit": "edit",
    "shell": "bash",
    "fetch": "webfetch",
    "web search": "websearch",
    "skill": "skill",
    "delegate": "task",
}
_V2_ACTIONS: dict[Ability, str] = {"shell": "shell", "delegate": "subagent"}
_HARMLESS = ("todowrite", "todoread", "question", "doom_loop", "list", "lsp", "execute")
_OUTSIDE = "external_directory"
_ANY_SERVER_TOOL = "server_tool"
# Every name of five characters or more: the tools of servers and plugins, and any yet to come.
_LONG_NAMES = "?????*"
# `SERVER_TOOL`, and `FILE_EXPORT` for a custom tool's named export.
_JOINED_NAMES = "*_*"
_WITH_LONG_NAMES: set[Ability] = {"shell", "fetch", "web search", "skill"}


def read_abilities(rules: Sequence[Rule], *, is_v2: bool) -> frozenset[Ability]:
    own = [rule for rule in rules if rule.level == "agent"]
    actions = _ACTIONS | _V2_ACTIONS if is_v2 else _ACTIONS
    known = {*actions.values(), *_HARMLESS}
    abilities = {ability for ability, action in actions.items() if _allows(own, action, ability)}
    held = [rule for rule in own if rule.effect != "allow" and rule.action not in known]
    if any(rule.action == _OUTSIDE for rule in held):
        raise UntranslatableError(f"its `{_OUTSIDE}` rule has no form in another host")
    # No other host can be told "all but these" without granting something.
    if not held and _allows(own, _ANY_SERVER_TOOL, "other"):
        abilities.add("other")
    return frozenset(abilities)


def denials(agent: PortableAgent, custom_tools: Iterable[str]) -> dict[str, str]:
    """Nothing is allowed by name, since an agent's `allow` would beat the user's own `deny`."""
    if not agent.is_limited:
        return {}
    abilities = agent.abilities - {"delegate"}
    actions = [action for ability, action in _ACTIONS.items() if ability not in abilities]
    if "other" not in abilities:
        actions += _patterns(agent)
        actions += beyond_patterns(agent, custom_tools)
    if not {"other", "fetch"} <= abilities:
        actions.append("execute")  # In v2 it holds the servers' tools, and a `fetch` of its own.
    return dict.fromkeys(actions, "deny")


def beyond_patterns(agent: PortableAgent, custom_tools: Iterable[str]) -> list[str]:
    """The custom tools that the agent must not have, and that only a rule by name can deny."""
    if not agent.is_limited or "other" in agent.abilities:
        return []
    # One with a built-in tool's name replaces that tool, and comes under its rule.
    covered = [*_patterns(agent), *_ACTIONS.values(), "execute"]
    return sorted(
        name
        for name in set(custom_tools)
        if not any(wildcard.matches(pattern, name) for pattern in covered)
    )


def _patterns(agent: PortableAgent) -> list[str]:
    if agent.abilities.isdisjoint(_WITH_LONG_NAMES):
        return [_LONG_NAMES, _JOINED_NAMES]
    return [_JOINED_NAMES]


def _allows(rules: Sequence[Rule], action: str, ability: Ability) -> bool:
    """Raises unless the rules allow or deny every use of the tool alike."""
    effects = {"allow"}
    for rule in rules:
        if wildcard.matches(shown(rule.action), action):
            effects = {rule.effect} if rule.pattern == "*" else effects | {rule.effect}
    if effects in ({"allow"}, {"deny"}) or ability == "delegate":
        return effects == {"allow"}
    how = "asks before" if effects == {"ask"} else "has patterns for"
    raise UntranslatableError(f"it {how} `{action}`, which no other host's subagent can")
