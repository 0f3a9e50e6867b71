"""Gemini CLI's subagents: which are registered, and what each adds to the system prompt."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from skillyard.errors import Place
from skillyard.formats.tree import Map
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.config import DISTRUST, Config
from skillyard.hosts.gemini.definitions import Definition
from skillyard.hosts.gemini.extensions import Extension
from skillyard.hosts.gemini.prompt import tidied
from skillyard.hosts.gemini.strict_json import read_state
from skillyard.hosts.gemini.tools import AGENT_TOOL
from skillyard.hosts.shared.remembering import remembered
from skillyard.records.items import Item, Run, Subagent
from skillyard.records.offers import Cause, Offer
from skillyard.system.stamps import Stamps

_BUILT_IN = ("codebase_investigator", "cli_help", "generalist", "browser_agent")


class _Origin(NamedTuple):
    folder: str
    project_folder: str | None = None
    extension: Extension | None = None


def subagent_items(config: Config) -> Iterator[Item]:
    origins = [origin for origin in _origins(config) if config.reader.exists(origin.folder)]
    folders = [each.folder for each in origins if config.environment.files.is_folder(each.folder)]
    if not folders:
        return
    definitions = _definitions(folders, config)
    registry = _Registry(config)
    for origin in origins:
        for definition in definitions.get(origin.folder, ()):
            is_set_aside = os.path.basename(definition.path).startswith("_")
            if not (is_set_aside and definition.fault):
                yield _item(config, origin, definition, registry.offer(origin, definition))


def _definitions(folders: list[str], config: Config) -> dict[str, list[Definition]]:
    def parse(stamps: Stamps, earlier: object) -> dict[str, list[tuple[Any, ...]]]:
        from skillyard.hosts.gemini.subagent_files import read_folder

        files = config.environment.files
        return {each: list(map(tuple, read_folder(each, files, stamps))) for each in folders}

    found = remembered(config.reader, "gemini subagents", folders, parse)
    return {folder: list(map(Definition._make, rows)) for folder, rows in found.items()}


def _origins(config: Config) -> Iterator[_Origin]:
    """Strongest first."""
    own = os.path.join(config.home, "agents")
    projects = os.path.join(config.environment.cwd, ".gemini", "agents")
    if config.project_folder and projects != own:
        yield _Origin(projects, config.project_folder)
    yield _Origin(own)
    for extension in config.active_extensions:
        yield _Origin(os.path.join(extension.folder, "agents"), extension.project_folder, extension)


def _item(config: Config, origin: _Origin, definition: Definition, offer: Offer) -> Item:
    runs: tuple[Run, ...] = ()
    if definition.runs:
        from skillyard.hosts.gemini.subagent_files import read_runs

        declared = config.declarations(origin.extension)
        declared = declared._replace(project_folder=origin.project_folder)
        runs = tuple(read_runs(definition.path, declared))
    return Item(
        "agent",
        definition.name,
        Place(definition.path),
        origin.project_folder,
        Subagent(
            definition.tools, definition.model, definition.has_only_these_tools, definition.limits
        ),
        files=(definition.path,),
        runs=runs,
        plugin=origin.extension.name if origin.extension else None,
        description=definition.description or None,
        offer=offer,
    )


class _Registry:
    """It must be given the strongest first, since the first of each name stays."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._overrides = config.settings.section("agents").section("overrides")
        self._winners: dict[str, Place] = {}

    def offer(self, origin: _Origin, definition: Definition) -> Offer:
        name = definition.name
        if definition.fault:
            reason, line, help = definition.fault
            fault = Cause(reason, Place(definition.path, line), help)
            if definition.is_past_limit:
                return Offer(entry=None, cause=fault)
            return Offer.dropped(fault)
        if cause := self._held_back(origin, definition):
            return Offer.off(cause)
        if self._is_built_in(name):
            return Offer.dropped(Cause("a built-in subagent has this name", help="rename it"))
        if name in self._winners:
            return Offer.shadowed(self._winners[name])
        self._winners[name] = Place(definition.path)
        if cause := self._switch(name):
            return Offer.off(cause)
        if omission := self._config.prompt.omits("AGENTCONTEXTS", "${SubAgents}"):
            return Offer(cause=Cause(omission))
        # A remote one's card adds to its description, or fails to load and takes it away.
        return Offer.sent(None if definition.is_remote else self._entry(origin, definition))

    def _held_back(self, origin: _Origin, definition: Definition) -> Cause | None:
        if os.path.basename(definition.path).startswith("_"):
            return Cause("its file's name starts with `_`", Place(definition.path))
        if origin.extension or not origin.project_folder:
            return None
        if not self._config.is_trusted:
            return DISTRUST
        if self._acknowledged.get(definition.name) == definition.fingerprint:
            return None
        reason = "it has not been acknowledged in Gemini CLI"
        if definition.name in self._acknowledged:
            reason = "it has changed since it was acknowledged in Gemini CLI"
        help = "start `gemini` in this folder, and accept it when asked"
        return Cause(reason, self._acknowledged.place(definition.name), help)

    @cached_property
    def _acknowledged(self) -> Map:
        environment = self._config.environment
        projects = read_state(self._config.reader, layout.acknowledged_agents(environment))
        return projects.section(environment.cwd)

    def _is_built_in(self, name: str) -> bool:
        is_on = self._overrides.section(name).get("enabled", name != "browser_agent")
        return name in _BUILT_IN and bool(is_on)

    def _switch(self, name: str) -> Cause | None:
        experimental = self._config.settings.section("experimental")
        if experimental.get("enableAgents") is False:
            reason = "`experimental.enableAgents` switches all subagents off"
            return Cause(reason, experimental.place("enableAgents"))
        override = self._overrides.section(name)
        if not override.get("enabled", True):
            return Cause("`agents.overrides` switches it off", override.place("enabled"))
        return self._config.withheld_tools.get(AGENT_TOOL)

    def _entry(self, origin: _Origin, definition: Definition) -> str:
        description = definition.description
        if origin.extension and "${" in description:
            description = origin.extension.filled(description, self._config.environment.cwd)
        if self._config.prompt.is_legacy:
            return tidied(f"- {definition.name} -> {description}\n")
        return tidied(
            f"  <subagent>\n    <name>{definition.name}</name>\n"
            f"    <description>{description}</description>\n  </subagent>\n"
        )
