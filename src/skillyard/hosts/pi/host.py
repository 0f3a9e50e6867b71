"""pi: its set-up, put together from the other files here."""

from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.hosts.pi import instructions
from skillyard.hosts.pi.catalog import catalog
from skillyard.hosts.pi.commands import PiCommands
from skillyard.hosts.pi.config import Config
from skillyard.hosts.pi.items import items
from skillyard.hosts.pi.origins import Origins
from skillyard.hosts.pi.permissions import permissions
from skillyard.hosts.pi.skills import PiSkills
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator


class Pi:
    id = "pi"
    title = "pi"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader)
        origins = Origins(config)
        skills = PiSkills(origins)
        return Setup(
            skills=skills,
            catalog=catalog(config),
            commands=PiCommands(origins),
            permissions=permissions(skills),
            instructions=instructions.policy(config),
            items=partial(items, origins),
            frames=instructions.frames,
            homes={
                "command": "Markdown files in .pi/prompts",
                "mcp": "`mcpServers` in .pi/mcp.json",
            },
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.pi.editor import PiEditor

        return PiEditor(self, environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.pi.editor import PiConnector

        return PiConnector(environment)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.pi.translator import PiTranslator

        return PiTranslator(environment, globally=globally)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.pi.runner import PiRunner

        return PiRunner(self, environment)


HOST: Host = Pi()
