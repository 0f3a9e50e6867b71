"""What Claude Code's settings switch off, and the loads that they refuse."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.permissions import Permissions, Ruleset
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule
from skillyard.records.rules import Decision, Rule

if TYPE_CHECKING:
    from skillyard.hosts.claude_code.manifest import Bundle

# `Skill(deploy)`, or with a prefix `Skill(deploy:*)`.
_ONE_SKILL = r"Skill\(/?(?P<name>[^*]+?)(?P<prefix>[: ]\*)?\)"
_AUTHORING_PLUGIN = "cc-plugin-plugin-authoring@builtin"
_EVERY_SKILL = ("Skill", "Skill(*)")


def permissions(config: Config, bundles: Sequence["Bundle"]) -> Permissions:
    switches = list(_switches(config, bundles))
    without_the_tool = []
    refusals = []
    for entry, place in config.permissions("deny"):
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
        aliases=partial(_switch_keys, bundles) if switches else None,
        veto=veto if refusals else None,
    )


def _switches(config: Config, bundles: Sequence["Bundle"]) -> Iterator[Rule]:
    for entry, place in config.permissions("ask"):
        if skill := re.fullmatch(_ONE_SKILL, entry):
            yield skill_rule(skill["name"], "ask", place)
    for id, value, place in config.settings.section("skillOverrides").entries():
        if value == "off":
            yield skill_rule(id, "deny", place)
    switches = config.settings.section("enabledPlugins")
    if switches.get(_AUTHORING_PLUGIN) is False:
        yield skill_rule("plugin-authoring", "deny", switches.place(_AUTHORING_PLUGIN))
    for bundle in bundles:
        # Only a project's plugin has its skills read while it is off.
        if bundle.project_folder and switches.get(bundle.id) is False:
            yield skill_rule(bundle.id, "deny", bundle.enabled_by)


def _switch_keys(bundles: Sequence["Bundle"], id: str, location: str) -> list[str]:
    """A plugin's skill has no switch of its own, and goes off with its plugin."""
    if ":" in id:
        for bundle in bundles:
            is_inside = bundle.folder and location.startswith(bundle.folder + os.sep)
            if is_inside and id.startswith(f"{bundle.name}:"):
                return [bundle.id]
    return [id]
