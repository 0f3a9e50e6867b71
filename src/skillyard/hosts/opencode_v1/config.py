"""OpenCode v1's layers of config, merged into one."""

import json
import os
from functools import reduce

from skillyard.errors import Place
from skillyard.formats.tree import Map, Seq, from_plain, merged
from skillyard.hosts.opencode.agents import Absent
from skillyard.hosts.opencode.plugins import Code, code_in_folder, named_plugins
from skillyard.hosts.opencode.rules import legacy_tools
from skillyard.hosts.opencode_v1.layout import Folder, Layout

_DEFINITION_FOLDERS = ("agent", "agents", "command", "commands", "mode", "modes")


class Layers:
    """`config` merges the layers in `added`. `written` has each file, and `code` each plugin."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._reader = layout.reader
        self.config = Map()
        self.written: list[Map] = []
        self.added: list[Map] = []
        self.code: list[Code] = []
        self.dropped_agents: list[Absent] = []
        environment = layout.environment
        self._add(self._global_config())
        if explicit := layout.path_in("CONFIG"):
            self._add(self._file(explicit, environment.project_folder_of(explicit)))
        if not layout.project_off:
            for base in reversed(environment.walk):
                self._add_json(base, environment.project_folder_at(base))
        for folder in layout.config_folders():
            if not folder.off:
                self._add_folder(folder)
        if content := layout.variable("CONFIG_CONTENT"):
            self._add(self._parse(content, layout.name_of("CONFIG_CONTENT"), environment.cwd))
        self._add_json(layout.managed_folder, None)
        self._finish()

    def amended(self) -> Map:
        """The config once the running plugins, if there are any, have had their say."""
        config = self._reader.amended(self.config)
        if config is self.config:
            return config
        from skillyard.hosts.opencode_v1.documents import is_acceptable

        return config if is_acceptable(self._reader, config) else self.config

    def _global_config(self) -> Map:
        """These files merge among themselves first, so a list in one replaces another's."""
        return reduce(merged, (self._file(path, None) for path in self._layout.global_files))

    def _file(self, path: str, project_folder: str | None) -> Map:
        text = self._reader.text(path, project_folder)
        return self._parse(text, path, os.path.dirname(path)) if text else Map()

    def _parse(self, text: str, path: str, folder: str) -> Map:
        # The schema takes a while to import, and many set-ups have no config at all.
        from skillyard.hosts.opencode_v1.documents import read_config

        config = Map()
        if text != "\ufeff":
            config = read_config(self._reader, text, path, folder, self.dropped_agents)
        self.written.append(config)
        return config

    def _add(self, layer: Map) -> None:
        if layer:
            # This is the one list that adds up across layers.
            entries = [*self.config.listed("instructions"), *layer.listed("instructions")]
            self.config = merged(self.config, layer)
            self.config.put("instructions", Seq.of(entries), layer.place("instructions"))
            self.added.append(layer)
            self.code += named_plugins(self._reader, layer)

    def _add_json(self, folder: str, project_folder: str | None) -> None:
        for name in self._layout.json_names:
            self._add(self._file(os.path.join(folder, name), project_folder))

    def _add_folder(self, folder: Folder) -> None:
        if folder.has_json:
            self._add_json(folder.path, folder.project_folder)
        if not self._reader.exists(folder.path):
            return
        subfolders = (os.path.join(folder.path, name) for name in _DEFINITION_FOLDERS)
        if any(map(self._reader.environment.files.is_folder, subfolders)):
            from skillyard.hosts.opencode_v1.documents import read_folder

            dropped = self.dropped_agents
            for layer in read_folder(self._reader, folder.path, folder.project_folder, dropped):
                self.written.append(layer)
                self._add(layer)
        for kind in ("plugin", "tool"):
            self.code += code_in_folder(self._reader, folder.path, folder.project_folder, kind)

    def _finish(self) -> None:
        for name, mode, place in self.config.section("mode").entries():
            primary = merged(mode, Map.of("mode", "primary", place))
            self._add(Map.of("agent", Map.of(name, primary, place), place))
        permission = merged(self.config.section("permission"), self._permission_variable())
        self.config.put("permission", merged(legacy_tools(self.config), permission), Place())

    def _permission_variable(self) -> Map:
        place = Place(self._layout.name_of("PERMISSION"), 1)
        try:
            value = from_plain(json.loads(self._layout.variable("PERMISSION") or "{}"), place)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, Map):
            return value
        problem = "this is not a JSON object, so the host ignores it"
        self._reader.note("json_invalid", "warning", problem, place, 'write `{"skill": "ask"}`')
        return Map()
