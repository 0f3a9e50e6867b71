"""The tools that an agent's own rules leave it, and the rules that leave it no more."""

from collections.abc import Sequence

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


def denials(agent: PortableAgent) -> dict[str, str]:
    """Nothing is allowed by name, since an agent's `allow` would beat the user's own `deny`."""
    if not agent.is_limited:
        return {}
    abilities = agent.abilities - {"delegate"}
    actions = [action for ability, action in _ACTIONS.items() if ability not in abilities]
    if "other" not in abilities:
        actions.append(_LONG_NAMES if abilities.isdisjoint(_WITH_LONG_NAMES) else "*_*")
    if not {"other", "fetch"} <= abilities:
        actions.append("execute")  # In v2 it holds the servers' tools, and a `fetch` of its own.
    return dict.fromkeys(actions, "deny")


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
