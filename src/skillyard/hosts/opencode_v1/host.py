"""OpenCode v1: its set-up, put together from the other files here."""

from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.core.instructions import InstructionNotes, InstructionPolicy
from skillyard.core.permissions import Permissions
from skillyard.core.skills.policy import Catalog
from skillyard.errors import Diagnostic
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.config import command_of, default_agent, note_remote_config, sources
from skillyard.hosts.opencode.homes import HOMES
from skillyard.hosts.opencode.items import offer_to
from skillyard.hosts.opencode.models import models_in
from skillyard.hosts.opencode_v1.commands import V1Commands
from skillyard.hosts.opencode_v1.config import Layers
from skillyard.hosts.opencode_v1.items import DELEGATION, items
from skillyard.hosts.opencode_v1.layout import Dialect, Layout
from skillyard.hosts.opencode_v1.permissions import read_agents
from skillyard.hosts.opencode_v1.skills import V1Skills
from skillyard.hosts.shared.catalog import xml_entry
from skillyard.records.instructions import Source
from skillyard.records.skills import Builtin
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.hosts.opencode.connector import PluginConnector
    from skillyard.records.editing import Editor
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator

_CATALOG = Catalog(
    xml_entry,
    frame_characters=185,
    builtins=[Builtin("customize-opencode", "How to edit OpenCode's own configuration.", 130)],
)


class OpenCodeV1:
    def __init__(self, id: str, title: str, dialect: Dialect) -> None:
        self.id = id
        self.title = title
        self._dialect = dialect

    def configure(self, reader: ConfigReader) -> Setup:
        layout = Layout(reader, self._dialect)
        layers = Layers(layout)
        config = layers.amended()
        agents = read_agents(reader, config, layers.written)
        permissions = Permissions(agents, default_agent(reader, agents, config))
        note_remote_config(reader)
        commands = config.section("command")
        defined = {shown(name): command_of(reader, fields) for name, fields in commands.items()}
        pick = partial(_instructions, layout, config)
        return Setup(
            skills=V1Skills(layout, config.section("skills")),
            catalog=_CATALOG,
            permissions=permissions,
            instructions=InstructionPolicy(pick, layout.instruction_names),
            items=partial(items, layout, layers, config, agents),
            offer=partial(offer_to, permissions, DELEGATION),
            commands=V1Commands(defined, reader.environment),
            bash_variable="OPENCODE_GIT_BASH_PATH",
            homes=HOMES,
            warnings=partial(_warnings, config),
            is_searching=lambda: self.connector(reader.environment).is_searching(),
            models=models_in(config, reader.environment),
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.opencode_v1.editor import V1Editor

        return V1Editor(self, self._layout(environment))

    def connector(self, environment: Environment) -> "PluginConnector":
        from skillyard.hosts.opencode.connector import PluginConnector

        folder = self._layout(environment).global_folders[-1]
        return PluginConnector(folder, self.id, environment.files)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.opencode.translator import OpenCodeTranslator

        return OpenCodeTranslator(
            environment, self.editor(environment), globally=globally, is_v2=False
        )

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.opencode_v1.runner import V1Runner

        return V1Runner(environment, self._dialect.product)

    def _layout(self, environment: Environment) -> Layout:
        return Layout(ConfigReader(environment), self._dialect)


def _instructions(layout: Layout, config: Map, notes: InstructionNotes) -> list[Source]:
    from skillyard.hosts.opencode_v1.instructions import pick

    return pick(layout, sources(layout.reader, config.listed("instructions")), notes)


def _warnings(config: Map) -> list[Diagnostic]:
    from skillyard.hosts.opencode_v1.linting import warnings

    return list(warnings(config.section("agent")))


HOST: Host = OpenCodeV1("opencode-v1", "OpenCode v1", Dialect())
