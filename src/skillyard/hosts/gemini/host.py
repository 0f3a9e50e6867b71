"""Gemini CLI: its set-up, put together from the other files here."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.hosts.gemini.catalog import catalog
from skillyard.hosts.gemini.commands import GeminiCommands
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.gemini.instructions import Context
from skillyard.hosts.gemini.permissions import permissions
from skillyard.hosts.gemini.skills import GeminiSkills
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.items import Item
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator


class Gemini:
    id = "gemini"
    title = "Gemini CLI"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader)
        context = Context(config)
        _note_discovered_tools(config)
        return Setup(
            skills=GeminiSkills(config),
            catalog=catalog(config),
            commands=GeminiCommands(config),
            permissions=permissions(config),
            instructions=context.policy,
            items=partial(_items, config),
            frames=lambda items: {"instruction": context.frame_characters()},
            homes={
                "agent": "Markdown files in .gemini/agents",
                "command": "TOML files in .gemini/commands",
                "mcp": "`mcpServers` in .gemini/settings.json",
            },
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.gemini.editor import GeminiEditor

        return GeminiEditor(environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.gemini.editor import GeminiConnector

        return GeminiConnector(environment)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.gemini.translator import GeminiTranslator

        return GeminiTranslator(environment, globally=globally)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.gemini.runner import GeminiRunner

        return GeminiRunner(environment)


def _note_discovered_tools(config: Config) -> None:
    tools = config.settings.section("tools")
    if tools.get("discoveryCommand"):
        problem = "`tools.discoveryCommand` was not run; the tools that it adds are not counted"
        config.reader.note("not_evaluated", "info", problem, tools.place("discoveryCommand"))


def _items(config: Config) -> Iterator["Item"]:
    from skillyard.hosts.gemini.items import items

    return items(config)


HOST: Host = Gemini()
