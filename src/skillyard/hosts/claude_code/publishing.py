"""How a source publishes Claude Code plugins, and what one needs to load without a marketplace."""

import json
import posixpath
from collections.abc import Mapping
from typing import Any

from skillyard.core.config.document import parse_plain
from skillyard.errors import FileError, Place
from skillyard.formats.bundle import Bundle, File, joined
from skillyard.formats.tree import Map, to_plain
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER
from skillyard.hosts.claude_code.manifest import COMPONENTS, as_list
from skillyard.records.shelves import Published, SourceFiles
from skillyard.records.skills import SKILL_FILE

_MANIFEST = f"{MANIFEST_FOLDER}/plugin.json"
_MARKETPLACE = f"{MANIFEST_FOLDER}/marketplace.json"
_PARTS = (*COMPONENTS, "mcpServers", "lspServers")


class ClaudePlugins:
    manifest = _MANIFEST

    def published(self, source: SourceFiles, folder: str) -> list[Published]:
        marketplace = source.json(posixpath.join(folder, _MARKETPLACE))
        root = str(marketplace.section("metadata").get("pluginRoot", ""))
        entries = (entry for entry, _ in marketplace.listed("plugins") if isinstance(entry, Map))
        found = [_listed(entry, folder, root) for entry in entries if "name" in entry]
        own = source.json(posixpath.join(folder, _MANIFEST))
        if "name" in own and not any(p.folder == folder and not p.url for p in found):
            # A marketplace may list its own repository by that one's URL.
            found = [plugin for plugin in found if plugin.name != own["name"]]
            found.append(Published(str(own["name"]), folder))
        return found

    def skill_places(self, source: SourceFiles, plugin: Published) -> tuple[list[str], bool]:
        folder = plugin.folder
        usual = posixpath.join(folder, "skills")
        own = as_list(source.json(posixpath.join(folder, _MANIFEST)).get("skills"))
        names = [*own, *as_list(plugin.declared.get("skills"))]
        named = [joined(folder, name) for name in names if isinstance(name, str)]
        if not named:
            is_one_skill = source.exists(posixpath.join(folder, SKILL_FILE))
            return [folder if is_one_skill and not source.exists(usual) else usual], False
        # Plugins that share a marketplace's folder each pick their own skills from it.
        if "skills" in plugin.declared and source.exists(posixpath.join(folder, _MARKETPLACE)):
            return named, True
        return [usual, *named], True

    def standalone(self, plugin: Published, files: Bundle) -> Bundle:
        files = {name: file for name, file in files.items() if name != _MARKETPLACE}
        if _MANIFEST in files and not plugin.declared:
            return files
        has_own = _MANIFEST in files
        own: Any = {"name": plugin.name}
        if has_own:
            own = to_plain(parse_plain(files[_MANIFEST].data.decode(errors="replace"), _MANIFEST))
        if not isinstance(own, dict):
            raise FileError("field_type", "it is not a JSON object", Place(_MANIFEST, 1))
        for key, value in plugin.declared.items():
            own[key] = _together(key, own, value, files) if has_own else value
        # Sorted, as the lock keeps `declared`, so that a colleague gets the same bytes.
        return {**files, _MANIFEST: File(f"{json.dumps(own, indent=2, sort_keys=True)}\n".encode())}


def _together(key: str, own: Mapping[str, Any], declared: Any, files: Bundle) -> list[Any]:
    """An entry's paths add to the usual folder. In a manifest they would replace it."""
    usual: list[str] = []
    if key == "commands" and any(name.startswith("commands/") for name in files):
        usual = ["./commands"]
    if key == "agents":
        usual = [
            f"./{name}" for name in files if name.startswith("agents/") and name.endswith(".md")
        ]
    known = as_list(own.get(key, usual))
    return [*known, *(value for value in as_list(declared) if value not in known)]


def _listed(entry: Map, folder: str, root: str) -> Published:
    declared = {key: to_plain(entry[key]) for key in _PARTS if key in entry}
    plugin = Published(str(entry["name"]), folder, declared)
    source = entry.get("source")
    if isinstance(source, str):
        base = folder if source.startswith(".") else joined(folder, root)
        return plugin._replace(folder=joined(base, source))
    fields = entry.section("source")
    url = fields.get("url") or fields.get("repo")
    if fields.get("source") not in ("github", "url", "git-subdir") or not isinstance(url, str):
        return plugin._replace(fault="its marketplace does not give a git repository for it")
    ref = fields.get("sha") or fields.get("ref")
    inside = joined("", str(fields.get("path", "")))
    return plugin._replace(folder=inside, url=url, ref=str(ref) if ref else None)
