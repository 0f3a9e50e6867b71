"""The plugins and custom tools that OpenCode loads, from its folders and by name."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats.tree import Map, Seq, shown

OUR_PLUGIN = os.path.join("plugins", "skillyard.js")
# The host passes over Python plugins, which are for Skillyard's own runner.
_ENDINGS = {"plugin": (".js", ".ts", ".py"), "tool": (".js", ".ts")}
_ENTRY_POINTS = [
    "package.json",
    *(f"{stem}.{end}" for stem in ("index", "server") for end in ("js", "ts", "mjs", "mts", "cjs")),
]


class Code(NamedTuple):
    """A plugin or a custom tool. `source` is an absolute path or a package's name."""

    source: str
    place: Place
    project_folder: str | None
    options: Any = None
    is_tool: bool = False


def code_in_folder(
    reader: ConfigReader, folder: str, project_folder: str | None, kind: str
) -> Iterator[Code]:
    """The files of one kind, `plugin` or `tool`, in a config folder."""
    for path in _entries(reader, folder, kind):
        is_ours = path.endswith(OUR_PLUGIN) and not project_folder
        if path.endswith(_ENDINGS[kind]) and reader.environment.files.is_file(path) and not is_ours:
            yield Code(path, Place(path), project_folder, is_tool=kind == "tool")


def tool_names(reader: ConfigReader, folders: Iterable[str]) -> Iterator[str]:
    """What the default export of each custom tool's file in these config folders is called."""
    for folder in folders:
        for code in code_in_folder(reader, folder, None, "tool"):
            yield os.path.splitext(os.path.basename(code.source))[0]


def packages_in_folder(
    reader: ConfigReader, folder: str, project_folder: str | None
) -> Iterator[Code]:
    """The folders among a config folder's plugins that have an entry point."""
    for path in filter(reader.environment.files.is_folder, _entries(reader, folder, "plugin")):
        if any(reader.exists(os.path.join(path, name)) for name in _ENTRY_POINTS):
            yield Code(path, Place(path), project_folder)


def named_plugins(reader: ConfigReader, config: Map) -> Iterator[Code]:
    """An entry is a name, `[name, options]` or `{package, options}`."""
    for entry, place in [*config.listed("plugin"), *config.listed("plugins")]:
        name = entry
        options = None
        if isinstance(entry, Map):
            name = entry.get("package")
            options = entry.get("options")
        elif isinstance(entry, Seq) and len(entry) > 1:
            name, options, *_ = entry
        if isinstance(name, str):
            yield Code(_located(reader, name, place), place, reader.project_folder(place), options)


def _entries(reader: ConfigReader, folder: str, kind: str) -> Iterator[str]:
    for subfolder in (os.path.join(folder, kind), os.path.join(folder, f"{kind}s")):
        if reader.exists(subfolder):
            names = reader.environment.files.names(subfolder)
            yield from (os.path.join(subfolder, name) for name in names)


def _located(reader: ConfigReader, name: str, place: Place) -> str:
    path = name.removeprefix("file://").replace("\0", "")
    # What came through a substitution may be a secret, unless it turns out to be a file.
    if shown(name) != name and not reader.environment.files.exists(path):
        return name
    if not (path.startswith((".", "~/")) or os.path.isabs(path)):
        return name
    return reader.environment.resolve(path, os.path.dirname(place.path or "") or None)
