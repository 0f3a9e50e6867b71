"""Codex: its set-up, put together from the other files here."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.core.instructions import InstructionPolicy
from skillyard.errors import Diagnostic
from skillyard.hosts.codex import instructions
from skillyard.hosts.codex.catalog import CodexCatalog
from skillyard.hosts.codex.commands import CodexCommands
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.frames import frames
from skillyard.hosts.codex.layout import plugin_cache
from skillyard.hosts.codex.permissions import Switches
from skillyard.hosts.codex.roots import roots
from skillyard.hosts.codex.skills import CodexSkills
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.hosts.codex.plugins import Installed
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.items import Item
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator


class Codex:
    id = "codex"
    title = "Codex"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader)
        plugins = _plugins(config)
        skill_roots = list(roots(config, plugins))
        switches = Switches(config)
        catalog = CodexCatalog(config, skill_roots, switches)
        return Setup(
            skills=CodexSkills(config, skill_roots, switches),
            catalog=catalog.catalog,
            commands=CodexCommands(),
            permissions=switches.permissions,
            instructions=InstructionPolicy(
                partial(instructions.pick, config), entry=instructions.entry
            ),
            items=partial(_items, config, plugins),
            frames=partial(frames, config, catalog),
            warnings=partial(_warnings, config, plugins),
            homes={
                "agent": "TOML files in .codex/agents",
                "mcp": "`mcp_servers` in .codex/config.toml",
            },
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.codex.editor import CodexEditor

        return CodexEditor(environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.codex.editor import CodexConnector

        return CodexConnector(environment)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.codex.translator import CodexTranslator

        return CodexTranslator(environment, globally=globally)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.codex.runner import CodexRunner

        return CodexRunner(environment)


def _plugins(config: Config) -> list["Installed"]:
    if not (config.settings.get("plugins") or config.reader.exists(plugin_cache(config.home))):
        return []
    from skillyard.hosts.codex.plugins import installed_plugins

    return installed_plugins(config)


def _items(config: Config, plugins: list["Installed"]) -> Iterator["Item"]:
    from skillyard.hosts.codex.items import items

    return items(config, plugins)


def _warnings(config: Config, plugins: list["Installed"]) -> Iterator[Diagnostic]:
    from skillyard.hosts.codex.linting import warnings

    return warnings(config, list(_items(config, plugins)))


HOST: Host = Codex()
