"""Permission rules in the v1 spelling, which both versions read."""

import os
from collections.abc import Iterator

from skillyard.formats.tree import Map, overlaid
from skillyard.records.rules import Effect, Level, Rule

_EFFECTS: dict[str, Effect] = {"allow": "allow", "deny": "deny"}
# v1 merges configs key by key, and a key keeps its first position. So a rule under `skill` would
# pull the `skill` rules of every later config ahead of that config's `"*"`. These keys are patterns
# that match the action `skill`, and that no other config shares, so they merge with nothing. The
# second of each pair can go last where the user has put a `"*"` after the first.
GLOBAL_SKILL_KEYS = ("skil?", "ski?l")
PROJECT_SKILL_KEYS = ("sk?ll", "s?ill")
# A project's `skill` rules merge into the place of a global `skill` key. A global `ask` goes ahead
# of that place, under this key, so that it softens no project's deny.
LEADING_SKILL_KEY = "?kill"
OWN_SKILL_KEYS = (*GLOBAL_SKILL_KEYS, *PROJECT_SKILL_KEYS, LEADING_SKILL_KEY)
SKILL_KEYS = (*OWN_SKILL_KEYS, "skill *", "skill")
ENV_FILES: dict[str, Effect] = {"*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}


def as_matched(rule: Rule) -> Rule:
    """The rule as the host applies it: on Windows, without regard to case."""
    return rule._replace(ignores_case=True) if os.name == "nt" else rule


def builtin_rules(table: dict[str, Effect | dict[str, Effect]]) -> list[Rule]:
    rules = []
    for action, value in table.items():
        patterns = value if isinstance(value, dict) else {"*": value}
        rules += [Rule(action, pattern, effect) for pattern, effect in patterns.items()]
    return list(map(as_matched, rules))


def permission_of(holder: Map) -> Map:
    """The `permission` object, where a bare effect stands for `{"*": effect}`."""
    value = holder.get("permission")
    if isinstance(value, str):
        return Map.of("*", value, holder.place("permission"))
    return holder.section("permission")


def legacy_tools(holder: Map) -> Map:
    """The `tools` switches as a `permission` object."""
    permission = Map()
    for tool, is_on, place in holder.section("tools").entries():
        action = "edit" if tool in ("write", "patch") else tool
        permission.put(action, "allow" if is_on else "deny", place)
    return permission


def agent_permission(agent: Map) -> Map:
    """A key under `permission` replaces the same key under `tools`, in its position."""
    return overlaid(legacy_tools(agent), permission_of(agent))


def flatten(permission: Map, level: Level) -> Iterator[Rule]:
    for key, value, place in permission.entries():
        action = "skill" if key in SKILL_KEYS else key
        patterns = value if isinstance(value, Map) else Map.of("*", value, place)
        for pattern, effect, where in patterns.entries():
            yield as_matched(Rule(action, pattern, _EFFECTS.get(str(effect), "ask"), *where, level))
