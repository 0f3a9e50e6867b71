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
    for path, _ in reader.files(folder, (kind, f"{kind}s"), deep=False):
        is_ours = path.endswith(OUR_PLUGIN) and not project_folder
        if path.endswith(_ENDINGS[kind]) and not is_ours:
            yield Code(path, Place(path), project_folder, is_tool=kind == "tool")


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


def note_unrun_plugins(reader: ConfigReader, code: Iterable[Code]) -> None:
    plugins = {plugin.source: plugin for plugin in code if not plugin.is_tool}
    if reader.amend or not plugins:
        return
    from skillyard.formats.urls import without_secrets

    for source, plugin in plugins.items():
        problem = f"the plugin {without_secrets(source)} was not run; it could add skills or rules"
        help = "`skillyard list --plugins` runs it"
        reader.note("not_evaluated", "info", problem, plugin.place, help)


def _located(reader: ConfigReader, name: str, place: Place) -> str:
    path = name.removeprefix("file://").replace("\0", "")
    # What came through a substitution may be a secret, unless it turns out to be a file.
    if shown(name) != name and not reader.environment.files.exists(path):
        return name
    if not (path.startswith((".", "~/")) or os.path.isabs(path)):
        return name
    return reader.environment.resolve(path, os.path.dirname(place.path or "") or None)
