"""pi's settings, and its trust in the folder."""

import os
from typing import NamedTuple

from skillyard.core.config.plain_json import read_settings
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, kind_of
from skillyard.hosts.pi import layout
from skillyard.records.offers import Cause
from skillyard.records.scope import Scope
from skillyard.system.paths import ancestors

UNTRUSTED = "pi does not trust this folder"
DISTRUST = Cause(
    UNTRUSTED, help="run `pi` here and trust the folder; `pi -a` trusts it for one run"
)
RESOURCE_TYPES = ("extensions", "skills", "prompts", "themes")
_READING_TOOLS = ("read", "bash")


class Layer(NamedTuple):
    """The user's folder or the project's. A project's is there before the host trusts it."""

    scope: Scope
    folder: str
    settings: Map
    project_folder: str | None
    is_read: bool
    # The content of its mcp.json.
    servers: Map


class Config:
    def __init__(self, reader: ConfigReader) -> None:
        self.reader = reader
        self.environment = environment = reader.environment
        self.user = self._layer("user", layout.user_folder(environment), None, is_read=True)
        self.is_trusted = self._is_trusted()
        self.project = self._layer(
            "project",
            layout.project_folder(environment),
            environment.project_folder_at(environment.cwd),
            is_read=self.is_trusted,
        )
        self.reading_tools, self.tools_place = self._reading_tools()

    @property
    def layers(self) -> tuple[Layer, Layer]:
        """The stronger first."""
        return self.project, self.user

    def _read(self, path: str, project_folder: str | None) -> Map:
        """Empty if the file is absent, or if the host drops it."""
        try:
            return read_settings(self.reader, path, project_folder, comments=False)
        except FileError as error:
            self.reader.drop(error, "pi goes on without this file")
            return Map()

    def _layer(
        self, scope: Scope, folder: str, project_folder: str | None, *, is_read: bool
    ) -> Layer:
        settings = self._read(os.path.join(folder, layout.SETTINGS_NAME), project_folder)
        _migrate_skills(settings)
        if is_read:
            self.reader.stop(*_wrong_types(settings))
        servers = self._read(os.path.join(folder, layout.SERVERS_NAME), project_folder)
        return Layer(scope, folder, settings, project_folder, is_read, servers)

    def _is_trusted(self) -> bool:
        """The nearest folder with a decision settles it. Without a terminal, "ask" means no."""
        decisions = self._decisions()
        for folder in ancestors(self.environment.cwd):
            if (decision := decisions.get(os.path.normcase(folder))) is not None:
                return decision
        return self.user.settings.get("defaultProjectTrust") == "always"

    def _decisions(self) -> dict[str, bool]:
        path = os.path.join(self.user.folder, "trust.json")
        try:
            stored = read_settings(self.reader, path, None, comments=False)
        except FileError as error:
            self.reader.stop(error)
            return {}
        decisions: dict[str, bool] = {}
        for folder, decision, place in stored.entries():
            if isinstance(decision, bool):
                key = os.path.normcase(os.path.normpath(os.path.join(self.environment.cwd, folder)))
                decisions.setdefault(key, decision)
            elif decision is not None:
                problem = f"a decision is {kind_of(decision)}"
                self.reader.stop(FileError("field_type", problem, place, "write true or false"))
        return decisions

    def _reading_tools(self) -> tuple[list[str], Place | None]:
        """The tools with which the model can load a skill, and the setting that chose them."""
        entries: list[object] = []
        place = None
        for layer in reversed(self.layers):
            own = layer.settings.get("defaultTools")
            if not (layer.is_read and isinstance(own, list)):
                continue
            # A list of nothing but `+name` and `-name` adds to the one beneath it.
            entries = [*entries, *own] if all(map(_is_modifier, own)) else own
            place = layer.settings.place("defaultTools")
        tools = _chosen_tools(entries) if place else _READING_TOOLS
        return [tool for tool in _READING_TOOLS if tool in tools], place


def _is_modifier(entry: object) -> bool:
    return isinstance(entry, str) and entry.startswith(("+", "-"))


def _chosen_tools(entries: list[object]) -> set[str]:
    plain = {str(entry) for entry in entries if not _is_modifier(entry)}
    tools = plain if plain or not entries else set(_READING_TOOLS)
    for entry in map(str, filter(_is_modifier, entries)):
        if entry.startswith("+"):
            tools.add(entry[1:])
        else:
            tools.discard(entry[1:])
    return tools


def _migrate_skills(settings: Map) -> None:
    """Early releases wrote `skills` as an object."""
    old = settings.get("skills")
    if isinstance(old, Map):
        settings["skills"] = old["customDirectories"] if old.listed("customDirectories") else None


def _wrong_types(settings: Map) -> list[FileError]:
    """The host does not validate its settings, and crashes on these."""
    faults = []
    for key in (*RESOURCE_TYPES, "packages"):
        value = settings.get(key)
        # It would take each letter of a text for a package, and find none.
        is_harmless = value is None or (key == "packages" and isinstance(value, str))
        if not (is_harmless or isinstance(value, list)):
            faults.append(_wrong_type(f"`{key}` is {kind_of(value)}", settings.place(key)))
        for entry, place in settings.listed(key):
            source = entry.get("source") if key == "packages" and isinstance(entry, Map) else entry
            if not isinstance(source, str):
                faults.append(_wrong_type(f"an entry of `{key}` names no path", place))
    return faults


def _wrong_type(problem: str, place: Place) -> FileError:
    return FileError("field_type", problem, place, 'write a list of texts, such as ["a", "b"]')
