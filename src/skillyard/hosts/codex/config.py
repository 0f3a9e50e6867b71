"""Codex's config.toml, in layers. Any fault in a layer that it trusts stops the host."""

import os
from functools import cached_property
from typing import NamedTuple

from skillyard import limits
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map, merged
from skillyard.hosts.codex import layout, shapes
from skillyard.records.offers import Cause


class Layer(NamedTuple):
    """A folder that holds a config.toml, hooks and subagents: the user's, or a project's."""

    folder: str
    project_folder: str | None
    # None if the host holds the layer back, and its config cannot be parsed.
    settings: Map | None
    # Why the host does not use it.
    held_back: Cause | None = None

    @property
    def config_path(self) -> str:
        return os.path.join(self.folder, layout.CONFIG_NAME)

    def section(self, key: str) -> Map:
        return self.settings.section(key) if self.settings else Map()


class Config:
    """`own` is the user's config. `settings` has the project's on top, if Codex trusts it."""

    def __init__(self, reader: ConfigReader) -> None:
        self.reader = reader
        self.environment = environment = reader.environment
        self.home = layout.user_folder(environment)
        self.own = _read(reader, layout.user_config(environment), None) or Map()
        markers = self.own.get("project_root_markers", [".git"])
        # Skills and instructions come from `walk`, and layers from `layer_walk`.
        self.walk = layout.project_folders(environment, markers)
        self.layer_walk = layout.layer_folders(environment, markers)
        self.main_checkout = layout.main_checkout(environment)
        # Weakest first.
        self.layers = [Layer(self.home, None, self.own), *self._project_layers()]
        self.settings = self.own
        for layer in self.layers[1:]:
            if layer.settings and not layer.held_back:
                self.settings = merged(self.settings, layer.settings)
            _note_ignored_rules(reader, layer.settings or Map())
        reader.stop(*shapes.transport_faults(self.settings.section("mcp_servers")))

    @cached_property
    def catalog_off(self) -> str | None:
        """Why the host lists no skill at all."""
        skills = self.settings.section("skills")
        if skills.get("include_instructions") is False:
            return f"`include_instructions` is false at {skills.place('include_instructions')}"
        return None

    @property
    def is_untrusted(self) -> bool:
        """Whether the config marks the working folder, or else its repository, as untrusted."""
        environment = self.environment
        entry = self._trust_entry(environment.cwd, self.main_checkout or environment.worktree)
        return entry.get("trust_level") == "untrusted"

    def feature_off(self, *names: str) -> Cause | None:
        """Why a feature that is on by default is off. Of several names, the first set decides."""
        features = self.settings.section("features")
        name = next((name for name in names if name in features), names[0])
        return switched_off(features, f"features.{name}", name)

    def _project_layers(self) -> list[Layer]:
        layers = []
        for project_folder in self.layer_walk:
            folder = os.path.join(project_folder, ".codex")
            if folder == self.home:
                continue
            path = os.path.join(folder, layout.CONFIG_NAME)
            held_back = self._held_back(project_folder)
            settings = None if held_back else _read(self.reader, path, project_folder)
            if settings is None:
                # What it would run is still there to be reviewed.
                held_back = held_back or Cause("its config cannot be read", Place(path))
                settings = read_unchecked(self.reader, path)
            layers.append(Layer(folder, project_folder, settings, held_back))
        return layers

    def _held_back(self, folder: str) -> Cause | None:
        repository = self.main_checkout or self.environment.worktree
        entry = self._trust_entry(folder, self.layer_walk[0], repository)
        if entry.get("trust_level") == "trusted":
            return None
        help = "start Codex there, and trust the folder when it asks"
        return Cause("Codex does not trust this project", entry.place("trust_level"), help)

    def _trust_entry(self, *folders: str | None) -> Map:
        """The entry in `[projects]` for the first of these folders that has a level."""
        projects = self.own.section("projects")
        # On Windows, the host writes these keys in lower case, and finds them in any.
        keys = {os.path.normcase(key): key for key in projects}
        wanted = (os.path.normcase(folder) for folder in folders if folder)
        entries = (projects.section(keys[folder]) for folder in wanted if folder in keys)
        return next((entry for entry in entries if "trust_level" in entry), Map())


def switched_off(table: Map, name: str = "enabled", key: str = "enabled") -> Cause | None:
    """The cause, if `key` is false in this table. `name` is what a message calls the key."""
    if table.get(key) is False:
        return Cause(f"`{name}` is false", table.place(key), "set it to true")
    return None


def _read(reader: ConfigReader, path: str, project_folder: str | None) -> Map | None:
    """Empty if the file is absent, and None if it cannot be used."""
    text = reader.text(path, project_folder)
    if text is None:
        return None if reader.environment.files.exists(path) else Map()
    if not text:
        return Map()
    try:
        config = parse_placed_toml(text, path)
    except FileError as error:
        reader.stop(error)
        return None
    errors = shapes.config_faults(config, path)
    reader.stop(*errors)
    return None if errors else config


def read_unchecked(reader: ConfigReader, path: str) -> Map | None:
    """A config whatever its types. Empty if it is absent, and None if it cannot be parsed."""
    files = reader.environment.files
    if not (reader.exists(path) and files.is_file(path)):
        return Map()
    try:
        return parse_placed_toml(files.text(path, limits.CONFIG_BYTES), path)
    except FileError:
        return None


def _note_ignored_rules(reader: ConfigReader, layer: Map) -> None:
    for _, place in layer.section("skills").listed("config"):
        help = "move it to your own config.toml"
        problem = "the host ignores `[[skills.config]]` in a project, so it switches no skill"
        reader.note("setting_ignored", "warning", problem, place, help)
