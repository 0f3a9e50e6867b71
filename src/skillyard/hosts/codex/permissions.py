"""What the user's `[[skills.config]]` switches off, by name or by path."""

import os
from collections.abc import Iterator

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Permissions
from skillyard.hosts.codex.config import Config
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule
from skillyard.records.rules import Effect, Rule


def permissions(config: Config, reader: ConfigReader) -> Permissions:
    switches = list(_switches(config, reader))
    has_paths = any(os.path.isabs(rule.pattern) for rule in switches)

    def name_and_path(id: str, location: str) -> list[str]:
        return [id, config.environment.files.realpath(location)]

    return Permissions(one_agent(switches), AGENT, aliases=name_and_path if has_paths else None)


def _switches(config: Config, reader: ConfigReader) -> Iterator[Rule]:
    environment = config.environment
    for entry, place in config.own.section("skills").listed("config"):
        effect: Effect = "allow" if entry["enabled"] else "deny"
        if ("name" in entry) == ("path" in entry):
            problem = "the host needs `name` or `path`, and not both"
            reader.note("rule_unmatched", "warning", problem, place)
        elif "name" in entry:
            yield skill_rule(entry["name"].strip(), effect, place)
        else:
            path = environment.resolve(entry["path"].replace("\0", ""), config.home)
            yield skill_rule(environment.files.realpath(path), effect, place)
