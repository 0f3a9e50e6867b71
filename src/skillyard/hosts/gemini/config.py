"""Gemini CLI's settings, its trust in the folder, and its extensions. A fault stops the host."""

import os
from functools import cached_property, reduce

from skillyard.core.config.plain_json import read_if_sound, read_settings
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError
from skillyard.formats.tree import Map, merged
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.extensions import Extension, find_extensions
from skillyard.hosts.gemini.prompt import Prompt
from skillyard.hosts.gemini.tools import withheld_tools
from skillyard.hosts.shared.items import Declarations
from skillyard.records.offers import Cause
from skillyard.system.paths import is_within

UNTRUSTED = "Gemini CLI does not trust this folder"
HOW_TO_TRUST = "trust the folder in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true"
DISTRUST = Cause(UNTRUSTED, help=HOW_TO_TRUST)


class Config:
    """`layers` are the settings in force, weakest first. Some `extensions` may be off."""

    def __init__(self, reader: ConfigReader) -> None:
        self.reader = reader
        self.environment = environment = reader.environment
        self.home = layout.user_folder(environment)
        self.project_folder = environment.project_folder_at(environment.cwd)
        defaults = self._read(layout.system_defaults(environment), None)
        user = self._read(layout.user_settings(environment), None)
        system = self._read(layout.system_settings(environment), None)
        self.own_layers = [defaults, user, system]
        self.is_trusted = self._is_trusted(reduce(merged, self.own_layers))
        self.project_layer = Map()
        if layout.project_settings(environment) != layout.user_settings(environment):
            self.project_layer = self._read(
                layout.project_settings(environment), self.project_folder
            )
        self.layers = [defaults, user, self.project_layer if self.is_trusted else Map(), system]
        self.settings = reduce(merged, self.layers)
        self.extensions = find_extensions(reader, self.settings.section("security"))
        self.active_extensions = [each for each in self.extensions if each.is_on]
        self.prompt = Prompt(environment, self.settings)
        self.catalog_off = self._catalog_off()

    @cached_property
    def withheld_tools(self) -> dict[str, Cause]:
        return withheld_tools(self.reader, self.layers, self.settings, self.active_extensions)

    def declaring_layers(self) -> list[tuple[Map, Declarations]]:
        """Weakest first. A project's is there before the host trusts it, when one reviews it."""
        defaults, user, system = self.own_layers
        own = self.declarations(None)
        projects = own._replace(project_folder=self.project_folder)
        return [(defaults, own), (user, own), (self.project_layer, projects), (system, own)]

    def declarations(self, extension: Extension | None) -> Declarations:
        """An extension's, or else the user's own."""
        if extension is None:
            return Declarations(self.environment, None)
        name = extension.name
        return Declarations(self.environment, extension.project_folder, name, extension.folder)

    def _read(self, path: str, project_folder: str | None) -> Map:
        try:
            return read_settings(self.reader, path, project_folder, comments=True)
        except FileError as error:
            self.reader.stop(error)
            return Map()

    def _is_trusted(self, own_settings: Map) -> bool:
        environment = self.environment
        by_variable = environment.variables.get("GEMINI_CLI_TRUST_WORKSPACE")
        if by_variable in ("true", "false"):
            return by_variable == "true"
        if own_settings.section("security").section("folderTrust").get("enabled") is False:
            return True
        levels = read_if_sound(self.reader, layout.trusted_folders(environment))
        for folder in sorted(levels, key=len, reverse=True):
            covered = environment.files.realpath(folder)
            if levels[folder] == "TRUST_PARENT":
                covered = os.path.dirname(covered)
            if is_within(environment.cwd, covered):
                return bool(levels[folder] != "DO_NOT_TRUST")
        return False

    def _catalog_off(self) -> str | None:
        """Why the host lists no skill at all."""
        skills = self.settings.section("skills")
        if skills.get("enabled") is False:
            return f"skills are switched off at {skills.place('enabled')}"
        return self.prompt.omits("AGENTSKILLS", "${AgentSkills}")
