"""The table at the head of Codex's catalog, which gives each folder of skills a short name."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillyard.hosts.codex import layout
from skillyard.records.skills import Root
from skillyard.system.files import Files
from skillyard.system.paths import ancestors

_PLUGIN_DEPTH = 3


class Table(NamedTuple):
    """`paths` and `short_paths` are those of the skills, in the order that they were given."""

    text: str
    paths: list[str]
    short_paths: list[str]


class RootFinder:
    """Tells which root the host finds a skill in. `roots` are in the host's order."""

    def __init__(self, roots: Sequence[Root], home: str) -> None:
        built_in = layout.built_in_skills(home)
        self._roots: dict[str, tuple[int, Root]] = {}
        for order, root in enumerate(roots):
            if not root.off or root.path == built_in:
                self._roots.setdefault(root.path, (order, root))
        self._by_parent: dict[str, Root] = {}

    def find(self, location: str) -> Root:
        folder = location.rpartition(os.sep)[0]
        if folder in self._roots:
            return self._first_around(folder)
        # Most skills share their parent with many others.
        parent = folder.rpartition(os.sep)[0]
        if parent not in self._by_parent:
            self._by_parent[parent] = self._first_around(parent)
        return self._by_parent[parent]

    def _first_around(self, folder: str) -> Root:
        around = []
        for above in ancestors(folder):
            if above in self._roots:
                around.append(self._roots[above])
            if os.path.basename(above).startswith("."):
                break  # No search from further up enters this folder.
        _, root = min(around)
        return root


def root_table(skills: Sequence[tuple[str, Root]], order: Sequence[Root], files: Files) -> Table:
    """From the location and root of each skill that the model may see."""
    used = Counter(root.path for _, root in skills)
    real = {path: files.realpath(path).replace(os.sep, "/") for path in used}
    in_order = [real[path] for path in dict.fromkeys(root.path for root in order) if path in used]
    in_plugin: Counter[str | None] = Counter()
    for path, count in used.items():
        in_plugin[_plugin_folder(real[path])] += count
    rows = dict.fromkeys(_row_for(folder, in_plugin) for folder in in_order)
    names = {folder: f"r{index}" for index, folder in enumerate(rows)}
    paths = [
        real[root.path] + location.removeprefix(root.path).replace(os.sep, "/")
        for location, root in skills
    ]
    text = "".join(f"- `{name}` = `{folder}`\n" for folder, name in names.items())
    return Table(text, paths, [_shortened(path, names) for path in paths])


def _row_for(folder: str, in_plugin: Counter[str | None]) -> str:
    """The plugins that have one skill each share the row of their marketplace."""
    plugin = _plugin_folder(folder)
    return plugin.rsplit("/", 2)[0] if plugin and in_plugin[plugin] == 1 else folder


def _plugin_folder(folder: str) -> str | None:
    """The MARKETPLACE/PLUGIN/VERSION folder in a cache of plugins that holds `folder`."""
    home, cache, inside = folder.rpartition("/plugins/cache/")
    parts = inside.split("/")
    if not cache or len(parts) < _PLUGIN_DEPTH:
        return None
    return home + cache + "/".join(parts[:_PLUGIN_DEPTH])


def _shortened(path: str, names: dict[str, str]) -> str:
    """The path from the longest folder that has a name."""
    folder = path
    while folder and folder not in names:
        folder = folder.rpartition("/")[0]
    return names.get(folder, "") + path.removeprefix(folder)
