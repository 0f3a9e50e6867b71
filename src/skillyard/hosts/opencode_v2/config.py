"""OpenCode v2's layers of config, weakest first."""

import os
from collections.abc import Iterator

from skillyard.core.config.reader import ConfigReader
from skillyard.formats.tree import Map
from skillyard.hosts.opencode.plugins import code_in_folder, packages_in_folder
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.hosts.opencode_v2.layout import JSON_NAMES, Layout

_CONTENT = "OPENCODE_CONFIG_CONTENT"


def read_layers(reader: ConfigReader, layout: Layout) -> list[Layer]:
    layers = list(_layers(reader, layout))
    if added_by_plugins := reader.amended(Map()):
        from skillyard.hosts.opencode_v2.documents import layer_of

        layers.append(layer_of(reader, added_by_plugins))
    return layers


def _layers(reader: ConfigReader, layout: Layout) -> Iterator[Layer]:
    environment = reader.environment
    global_folder, *project_folders, system_folder = layout.config_folders()
    yield from _folder(reader, *global_folder)
    if explicit := environment.variables.get("OPENCODE_CONFIG"):
        path = os.path.normpath(os.path.join(environment.cwd, explicit))
        yield from _file(reader, path, environment.project_folder_of(path))
    for path, project_folder in layout.project_paths(*JSON_NAMES):
        yield from _file(reader, path, project_folder)
    for folder, project_folder in project_folders:
        yield from _folder(reader, folder, project_folder)
    if content := environment.variables.get(_CONTENT):
        yield _parse(reader, content, _CONTENT, environment.cwd)
    yield from _folder(reader, *system_folder)


def _parse(reader: ConfigReader, text: str, path: str, folder: str) -> Layer:
    # The schema takes a while to import, and many set-ups have no config at all.
    from skillyard.hosts.opencode_v2.documents import read_config

    return read_config(reader, text, path, folder)


def _file(reader: ConfigReader, path: str, project_folder: str | None) -> Iterator[Layer]:
    if text := reader.text(path, project_folder):
        yield _parse(reader, text, path, os.path.dirname(path))


def _folder(reader: ConfigReader, folder: str, project_folder: str | None) -> Iterator[Layer]:
    for name in JSON_NAMES:
        yield from _file(reader, os.path.join(folder, name), project_folder)
    if reader.exists(folder):
        from skillyard.hosts.opencode_v2.documents import read_folder

        yield from read_folder(reader, folder, project_folder)
        yield Layer(code=list(code_in_folder(reader, folder, project_folder, "plugin")))
        yield Layer(code=list(packages_in_folder(reader, folder, project_folder)))
