"""What Claude Code's settings switch off, and the loads that they refuse."""

import re
from collections.abc import Iterator

from skillyard.core.permissions import Permissions, Ruleset
from skillyard.errors import Place
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.skills import plugin_of
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule
from skillyard.records.rules import Decision, Rule

# `Skill(deploy)`, or with a prefix `Skill(deploy:*)`.
_ONE_SKILL = r"Skill\(/?(?P<name>[^*]+?)(?P<prefix>[: ]\*)?\)"
_EVERY_SKILL = ("Skill", "Skill(*)")


def permissions(config: Config) -> Permissions:
    switches = list(_switches(config))
    without_the_tool = []
    refusals = []
    for entry, place in _entries(config, "deny"):
        if entry in _EVERY_SKILL:
            without_the_tool.append(skill_rule("*", "deny", place))
        elif skill := re.fullmatch(_ONE_SKILL, entry):
            pattern = f"{skill['name']}*" if skill["prefix"] else skill["name"]
            refusals.append(skill_rule(pattern, "deny", place))
    refused = Ruleset(refusals, "skill")

    def veto(action: str, subject: str) -> Decision:
        return refused.decide(subject) if action == "skill" else Decision("allow", None)

    return Permissions(
        one_agent(switches, last=without_the_tool),
        AGENT,
        aliases=_switch_keys if switches else None,
        veto=veto if refusals else None,
    )


def _switches(config: Config) -> Iterator[Rule]:
    for entry, place in _entries(config, "ask"):
        if skill := re.fullmatch(_ONE_SKILL, entry):
            yield skill_rule(skill["name"], "ask", place)
    for id, value, place in config.settings.section("skillOverrides").entries():
        if value == "off":
            yield skill_rule(id, "deny", place)
    for key, is_enabled, place in config.settings.section("enabledPlugins").entries():
        if is_enabled is False:
            yield skill_rule(key, "deny", place)


def _switch_keys(id: str, location: str) -> list[str]:
    """A plugin's skill has no switch of its own, and goes off with its plugin."""
    plugin = plugin_of(id, location)
    return [f"{plugin}@skills-dir" if plugin else id]


def _entries(config: Config, effect: str) -> Iterator[tuple[str, Place]]:
    for layer in config.layers:
        for entry, place in layer.settings.section("permissions").listed(effect):
            if isinstance(entry, str):
                yield entry, place
