"""OpenCode v2: its set-up, put together from the other files here."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.core.instructions import InstructionNotes, InstructionPolicy, named_block
from skillyard.errors import Diagnostic
from skillyard.formats.tree import Map, merged
from skillyard.hosts.opencode.config import note_remote_config, sources
from skillyard.hosts.opencode.homes import HOMES
from skillyard.hosts.opencode.items import offer_to
from skillyard.hosts.opencode.models import models_in
from skillyard.hosts.opencode_v2.catalog import CATALOG
from skillyard.hosts.opencode_v2.commands import V2Commands
from skillyard.hosts.opencode_v2.config import read_layers
from skillyard.hosts.opencode_v2.items import DELEGATION, items
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.hosts.opencode_v2.layout import Layout
from skillyard.hosts.opencode_v2.permissions import ordered_policies, permissions
from skillyard.hosts.opencode_v2.skills import V2Skills
from skillyard.records.instructions import Source
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.hosts.opencode.connector import PluginConnector
    from skillyard.records.editing import Editor
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator


class OpenCodeV2:
    id = "opencode-v2"
    title = "OpenCode v2"

    def configure(self, reader: ConfigReader) -> Setup:
        layout = Layout(reader.environment)
        layers = read_layers(reader, layout)
        settings = reduce(merged, (layer.settings for layer in layers), Map())
        policies = ordered_policies(layers, layout)
        skills = V2Skills(reader, layout, layers, policies)
        note_remote_config(reader)
        commands = {name: command for layer in layers for name, command in layer.commands.items()}
        pick = partial(_instructions, reader, layout, layers)
        rules = permissions(reader, layers, settings, policies)
        return Setup(
            skills=skills,
            catalog=CATALOG,
            permissions=rules,
            instructions=InstructionPolicy(
                pick, ["AGENTS.md"], sends_empty_files=True, entry=_entry
            ),
            items=partial(items, reader, layers, rules.agents, policies),
            offer=partial(offer_to, rules, DELEGATION),
            commands=V2Commands(commands, reader.environment),
            bash_variable="OPENCODE_GIT_BASH_PATH",
            homes=HOMES,
            is_searching=lambda: self.connector(reader.environment).is_searching(),
            models=models_in(settings, reader.environment),
            warnings=partial(_what_stops_v1, reader.environment),
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.opencode_v2.editor import V2Editor

        return V2Editor(environment)

    def connector(self, environment: Environment) -> "PluginConnector":
        from skillyard.hosts.opencode.connector import PluginConnector

        return PluginConnector(Layout(environment).global_folder, "opencode-v1", environment.files)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.opencode.translator import OpenCodeTranslator

        return OpenCodeTranslator(
            environment, self.editor(environment), globally=globally, is_v2=True
        )

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.opencode_v2.runner import V2Runner

        return V2Runner(environment)


def _instructions(
    reader: ConfigReader, layout: Layout, layers: list[Layer], notes: InstructionNotes
) -> list[Source]:
    from skillyard.hosts.opencode_v2.instructions import pick

    entries = (entry for layer in layers for entry in layer.instructions)
    return pick(layout, sources(reader, entries), notes)


def _entry(source: Source, text: str) -> str:
    return f"{named_block(source, text)}\n\n"


def _what_stops_v1(environment: Environment) -> Iterator[Diagnostic]:
    """Both versions read these files, and a user or a colleague may run either."""
    from skillyard.hosts.opencode_v1.host import HOST as V1

    reader = ConfigReader(environment)
    V1.configure(reader)
    for fault in reader.fatal:
        if fault.code == "v2_permissions":
            yield fault._replace(severity="warning")


HOST: Host = OpenCodeV2()
