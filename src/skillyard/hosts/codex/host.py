"""Codex: its set-up, put together from the other files here."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.core.instructions import InstructionNotes, InstructionPolicy
from skillyard.hosts.codex.catalog import catalog
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.permissions import permissions
from skillyard.hosts.codex.skills import CodexSkills
from skillyard.records.instructions import Source
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.items import Item
    from skillyard.records.running import Runner


class Codex:
    id = "codex"
    title = "Codex"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader)
        rules = permissions(config, reader)
        return Setup(
            skills=CodexSkills(config, rules),
            catalog=catalog(config),
            permissions=rules,
            instructions=InstructionPolicy(partial(_instructions, config)),
            items=partial(_items, config),
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.codex.editor import CodexEditor

        return CodexEditor(environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.codex.editor import CodexConnector

        return CodexConnector(environment)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.codex.runner import CodexRunner

        return CodexRunner(environment)


def _instructions(config: Config, notes: InstructionNotes) -> list[Source]:
    from skillyard.hosts.codex.instructions import pick

    return pick(config, notes)


def _items(config: Config) -> Iterator["Item"]:
    from skillyard.hosts.codex.items import items

    return items(config)


HOST: Host = Codex()
