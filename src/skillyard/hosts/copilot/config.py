"""Copilot CLI's settings, and its trust in folders. A file with a fault counts for nothing."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError
from skillyard.formats.tree import Map, overlaid
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.json_files import read_lenient, read_or_drop
from skillyard.hosts.copilot.trust import FolderTrust
from skillyard.records.offers import Cause

if TYPE_CHECKING:
    from skillyard.formats.shapes import Shape
    from skillyard.hosts.copilot.plugins import Bundle

_PASSED_OVER = "the host passes over the whole file"
# The host renames these keys of its state as it starts.
_OLD_NAMES = {"installed_plugins": "installedPlugins", "trusted_folders": "trustedFolders"}


class Layer(NamedTuple):
    """One settings file, with only the keys that the host takes from it."""

    settings: Map
    project_folder: str | None
    # What cancels it.
    fault: Cause | None = None


class Config:
    """`layers` are the settings files, weakest first. `user` has the first, unless it is broken."""

    def __init__(self, reader: ConfigReader) -> None:
        self.reader = reader
        self.environment = environment = reader.environment
        self.top = layout.top(environment)
        self.project_folder = environment.project_folder_at(self.top)
        self.state = _with_new_names(self._read_own(layout.state_file(environment)))
        self.trust = FolderTrust(self.state, environment)
        self.layers = [self._user_layer(), *self._project_layers(self.top)]
        self.user = Map() if self.layers[0].fault else self.layers[0].settings

    def in_force(self, *, with_projects: bool) -> list[Map]:
        """Weakest first. Each key has its own condition for whether a project's files count."""
        layers = self.layers if with_projects else self.layers[:1]
        return [layer.settings for layer in layers if not layer.fault]

    @cached_property
    def hooks_top(self) -> str:
        return layout.hooks_top(self.environment)

    @cached_property
    def hook_layers(self) -> list[Layer]:
        """The project's settings from which the host takes `hooks` and `disableAllHooks`."""
        if self.hooks_top == self.top:
            return self.layers[1:]
        return self._project_layers(self.hooks_top)

    @property
    def names_plugins(self) -> bool:
        keys = {key for layer in self.layers for key in layer.settings} | self.state.keys()
        return not keys.isdisjoint(("enabledPlugins", "extraKnownMarketplaces", "installedPlugins"))

    @cached_property
    def plugins(self) -> list["Bundle"]:
        """In the order in which the host loads them. Some may be off."""
        if not self.names_plugins:
            return []
        from skillyard.hosts.copilot.plugins import find_plugins

        return find_plugins(self)

    def _read_own(self, path: str) -> Map:
        try:
            return read_lenient(self.reader, path)
        except FileError as error:
            self.reader.drop(error, _PASSED_OVER)
            return Map()

    def _user_layer(self) -> Layer:
        path = layout.user_settings(self.environment)
        settings = self._read_own(path)
        if not settings:
            return Layer(settings, None)
        from skillyard.hosts.copilot.schema import USER

        return Layer(settings, None, self._fault(settings, USER, path))

    def _project_layers(self, folder: str) -> list[Layer]:
        project_folder = self.environment.project_folder_at(folder)
        layers = []
        for name in layout.settings_names(self.environment, folder):
            path = layout.literal_path(name, folder)
            written = read_or_drop(self.reader, path, project_folder)
            if not written:
                continue
            from skillyard.hosts.copilot.schema import CLAUDE, PROJECT

            shape = PROJECT if name in layout.OWN_SETTINGS else CLAUDE
            settings = Map()
            for key in written.keys() & shape.fields.keys():
                settings.put(key, written[key], written.place(key))
            fault = self._fault(settings, shape, path)
            layers.append(Layer(settings, project_folder, fault))
        return layers

    def _fault(self, settings: Map, shape: "Shape", path: str) -> Cause | None:
        from skillyard.hosts.copilot.schema import first_fault

        error = first_fault(settings, shape, path)
        if error is None:
            return None
        self.reader.drop(error, _PASSED_OVER)
        return Cause(f"a fault cancels its whole file: {error.message}", error.place, error.help)


def _with_new_names(state: Map) -> Map:
    renamed = Map()
    for old, new in _OLD_NAMES.items():
        if old in state:
            renamed.put(new, state[old], state.place(old))
    return overlaid(renamed, state)
