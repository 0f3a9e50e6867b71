"""A plugin's manifest, and where it says that the plugin's parts lie."""

import os
from collections.abc import Iterable

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.json_files import first_file, read_strict
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import is_within

_NAMES = (
    ".plugin/plugin.json",
    "plugin.json",
    ".github/plugin/plugin.json",
    ".claude-plugin/plugin.json",
)
_PORTABLE_SCHEMA = "https://agent-plugins.org/schemas/"
# In the portable format, all but skills and MCP servers lies in a folder of the host's own.
_OWN_FOLDER = "com.github.copilot"


class Manifest:
    """A plugin needs none. Without one, or with a broken one, its parts are in the usual places."""

    def __init__(
        self, reader: ConfigReader, folder: str, project_folder: str | None, listed: Map
    ) -> None:
        """`listed` is the plugin's entry in a marketplace that the host reads in place."""
        self._listed = listed
        self.folder = folder
        self.path = first_file(reader, folder, _NAMES)
        self.fields = Map()
        self._reader = reader
        if self.path:
            try:
                self.fields = read_strict(reader, self.path, project_folder, needs_utf8=True)
            except FileError as error:
                reader.report(error, "the host loads the plugin without its manifest", "warning")
        self.is_portable = str(self.fields.get("$schema")).startswith(_PORTABLE_SCHEMA)
        self.own_folder = os.path.join(folder, _OWN_FOLDER) if self.is_portable else folder

    def skill_folders(self) -> list[str]:
        """A plugin without a `skills` folder may itself be one skill."""
        usual = os.path.join(self.folder, "skills")
        if self.is_portable:
            return [usual]
        is_plain = "skills" not in self.fields and not self._reader.exists(usual)
        if is_plain and self._reader.exists(os.path.join(self.folder, SKILL_FILE)):
            return [self.folder]
        return self.paths("skills")

    def paths(self, key: str) -> list[str]:
        """The files and folders that it names for a part. They replace the usual folder."""
        usual = os.path.join(self.own_folder, key)
        match None if self.is_portable else self.fields.get(key):
            case str(entry):
                return self._inside([entry])
            case list(entries):
                return self._inside(entries)
            case {"paths": list(entries), "exclusive": True}:
                return self._inside(entries)
            case {"paths": list(entries)}:
                return [usual, *self._inside(entries)]
            case None:
                return [usual]
        return []

    def hooks(self) -> str | Map | None:
        """The file that holds its hooks, or the events themselves."""
        if self.is_portable:
            return first_file(self._reader, self.own_folder, ["hooks/hooks.json"])
        return self._declared("hooks") or self._usual("hooks.json", "hooks/hooks.json")

    def servers(self) -> str | Map | None:
        """For MCP servers, the usual file comes first, then the manifest, then the marketplace."""
        if self.is_portable:
            return self._usual("mcp.json")
        return (
            self._usual(".mcp.json", ".github/mcp.json")
            or self._declared("mcpServers")
            or self._source(self._listed.get("mcpServers"))
        )

    def language_servers(self) -> str | Map | None:
        names = ("lsp.json", ".github/lsp.json", ".lsp.json")
        return self._declared("lspServers") or first_file(self._reader, self.own_folder, names)

    def _usual(self, *names: str) -> str | None:
        return first_file(self._reader, self.folder, names)

    def _declared(self, key: str) -> str | Map | None:
        return self._source(self.fields.get(key))

    def _source(self, value: object) -> str | Map | None:
        return value if isinstance(value, Map) else next(iter(self._inside([value])), None)

    def _inside(self, entries: Iterable[object]) -> list[str]:
        texts = (entry for entry in entries if isinstance(entry, str))
        paths = (layout.literal_path(entry, self.folder) for entry in texts)
        return [path for path in paths if is_within(path, self.folder)]
