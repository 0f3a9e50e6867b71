"""Permission rules in the v1 spelling, which both versions read."""

from collections.abc import Iterator

from skillyard.formats.tree import Map, overlaid
from skillyard.records.rules import Effect, Level, Rule

_EFFECTS: dict[str, Effect] = {"allow": "allow", "deny": "deny"}
ENV_FILES: dict[str, Effect] = {"*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}


def builtin_rules(table: dict[str, Effect | dict[str, Effect]]) -> list[Rule]:
    rules = []
    for action, value in table.items():
        patterns = value if isinstance(value, dict) else {"*": value}
        rules += [Rule(action, pattern, effect) for pattern, effect in patterns.items()]
    return rules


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
    for action, value, place in permission.entries():
        patterns = value if isinstance(value, Map) else Map.of("*", value, place)
        for pattern, effect, where in patterns.entries():
            yield Rule(action, pattern, _EFFECTS.get(str(effect), "ask"), *where, level)
