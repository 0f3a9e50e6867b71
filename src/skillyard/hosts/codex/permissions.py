"""What the user's `[[skills.config]]` switches off, by name or by path."""

import os
from collections.abc import Iterator

from skillyard.core.permissions import Permissions, Ruleset
from skillyard.hosts.codex import builtins
from skillyard.hosts.codex.config import Config
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule
from skillyard.records.rules import Effect, Rule


class Switches:
    def __init__(self, config: Config) -> None:
        self._config = config
        switches = list(_switches(config))
        self._has_paths = any(os.path.isabs(rule.pattern) for rule in switches)
        aliases = self._subjects if self._has_paths else None
        self.permissions = Permissions(one_agent(switches), AGENT, aliases)
        self._rules = Ruleset(self.permissions.agents[AGENT].rules, "skill")

    def effect(self, id: str, location: str) -> Effect:
        """What the rules say of one copy of a skill."""
        return self._rules.decide(*self._subjects(id, location)).effect

    def _subjects(self, id: str, location: str) -> list[str]:
        if not self._has_paths:
            return [id]
        if not os.path.isabs(location):
            location = builtins.location(id, self._config)
        return [id, self._config.environment.files.realpath(location)]


def _switches(config: Config) -> Iterator[Rule]:
    environment = config.environment
    for entry, place in config.own.section("skills").listed("config"):
        effect: Effect = "allow" if entry["enabled"] else "deny"
        if ("name" in entry) == ("path" in entry):
            problem = "the host needs `name` or `path`, and not both"
            config.reader.note("rule_unmatched", "warning", problem, place)
        elif "name" in entry:
            yield skill_rule(entry["name"].strip(), effect, place)
        else:
            path = environment.resolve(entry["path"].replace("\0", ""), config.home)
            yield skill_rule(environment.files.realpath(path), effect, place)
