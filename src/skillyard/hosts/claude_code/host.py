"""Claude Code: its set-up, put together from the other files here."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.hosts.claude_code import instructions
from skillyard.hosts.claude_code.catalog import catalog
from skillyard.hosts.claude_code.commands import ClaudeCommands
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.claude_code.permissions import permissions
from skillyard.hosts.claude_code.skills import ClaudeSkills
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.items import Item
    from skillyard.records.running import Runner


class ClaudeCode:
    id = "claude-code"
    title = "Claude Code"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader, Layout(reader.environment))
        skills = ClaudeSkills(config)
        return Setup(
            skills=skills,
            catalog=catalog(config, skills.roots),
            commands=ClaudeCommands(config, skills.bundles),
            permissions=permissions(config, skills.bundles),
            instructions=instructions.policy(config),
            items=partial(_items, config, skills),
            frames=lambda items: {"instruction": instructions.frame_characters(items)},
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.claude_code.editor import ClaudeEditor

        return ClaudeEditor(environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.claude_code.editor import ClaudeConnector

        return ClaudeConnector(environment)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.claude_code.runner import ClaudeRunner

        return ClaudeRunner(environment)


def _items(config: Config, skills: ClaudeSkills) -> Iterator["Item"]:
    from skillyard.hosts.claude_code.items import items

    return items(config, skills.bundles)


HOST: Host = ClaudeCode()
