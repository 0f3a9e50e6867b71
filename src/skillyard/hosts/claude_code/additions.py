"""The rest of what plugins and settings add to each request: styles, a language and workflows."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from skillyard.errors import FileError, Place
from skillyard.hosts.claude_code.catalog import entry
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.shared.lenient_json import json_object
from skillyard.hosts.shared.remembering import remembered_each
from skillyard.records.items import Item, Kind, Setting
from skillyard.records.offers import Cause, Offer
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.hosts.claude_code.manifest import Bundle
    from skillyard.hosts.claude_code.output_styles import Style

# These count as instructions, though they are no files.
SETTING_IDS = ("outputStyle", "language", "agent")
# The characters that each adds, as measured.
_BUILT_IN_STYLES = {"concise": 1540, "explanatory": 1187, "learning": 5046, "proactive": 1506}
_STYLE_FRAME = 142
_LANGUAGE_FRAME = 447
_META_CHARS = 8192
_LITERAL = r"""\s*:\s*(?P<quote>['"`])(?P<text>(?:\\.|[^\\])*?)(?P=quote)"""  # : 'some text'


class _Origin:
    """Whose a file is: a project's, the user's or a plugin's."""

    def __init__(self, project_folder: str | None, bundle: "Bundle | None" = None) -> None:
        self.project_folder = project_folder
        self.bundle = bundle

    def item(self, kind: Kind, id: str, place: Place, offer: Offer) -> Item:
        plugin = self.bundle.id if self.bundle else None
        return Item(kind, id, place, self.project_folder, Setting(id), plugin=plugin, offer=offer)

    def id(self, name: str) -> str:
        return f"{self.bundle.name}:{name}" if self.bundle else name


class Additions:
    """An entry holds the user's own words. `frame_characters` are the host's words around them."""

    def __init__(self, config: Config, bundles: Sequence["Bundle"]) -> None:
        self._config = config
        self._settings = config.settings
        self._files = config.layout.environment.files
        self._bundles = [bundle for bundle in bundles if bundle.is_on and bundle.folder]

    def items(self) -> Iterator[Item]:
        yield from (item for item, _ in self._framed)
        yield from self._main_agent()
        yield from self._in_catalog

    def catalog_characters(self) -> int:
        return sum(len(item.offer.entry or "") for item in self._in_catalog)

    @cached_property
    def _in_catalog(self) -> list[Item]:
        return [*self._workflows(), *self._commands_in_manifests()]

    @property
    def frame_characters(self) -> int:
        return sum(max(size - len(item.offer.entry or ""), 0) for item, size in self._framed)

    @cached_property
    def _framed(self) -> list[tuple[Item, int]]:
        """The style and the language, each with all the characters that it adds."""
        found = list(self._style())
        if language := self._settings.get("language"):
            item = self._from_settings("language", Offer.sent(f"Always respond in {language}."))
            found.append((item, _LANGUAGE_FRAME + 3 * len(language)))
        return found

    def _from_settings(self, key: str, offer: Offer) -> Item:
        place = self._settings.place(key)
        origin = _Origin(self._config.reader.project_folder(place))
        return origin.item("instruction", key, place, offer)

    def _style(self) -> Iterator[tuple[Item, int]]:
        """A plugin may force its style. Otherwise the settings choose one."""
        chosen = self._settings.get("outputStyle", "")
        styles = list(self._style_files(is_chosen=bool(chosen)))
        forced = [(style, origin) for style, origin in styles if style.is_forced and origin.bundle]
        named = [(style, origin) for style, origin in styles if origin.id(style.name) == chosen]
        if candidates := forced or named:
            style, origin = candidates[0]
            id = origin.id(style.name)
            offer = Offer.sent(f"# Output Style: {id}\n{style.body}")
            item = origin.item("instruction", "outputStyle", Place(style.path), offer)
            yield item, _STYLE_FRAME + 2 * len(id) + len(style.body)
        elif size := _BUILT_IN_STYLES.get(chosen.lower()):
            offer = Offer.sent(f"# Output Style: {chosen.title()}\n")
            yield self._from_settings("outputStyle", offer), size

    def _style_files(self, *, is_chosen: bool) -> Iterator[tuple["Style", _Origin]]:
        for path, origin in self._found("outputStyles", "output-styles", ".md"):
            data = self._read(path) if is_chosen or origin.bundle else b""
            if data and (is_chosen or b"force-for-plugin" in data):
                from skillyard.hosts.claude_code.output_styles import read_style

                yield read_style(data, path), origin

    def _main_agent(self) -> Iterator[Item]:
        reason = "the main session runs as a subagent, whose text replaces the host's own prompt"
        offer = Offer.sent(None)._replace(cause=Cause(reason))
        if self._settings.get("agent"):
            yield self._from_settings("agent", offer)
            return
        for bundle in self._bundles:
            if not bundle.has("settings.json"):
                continue
            path = os.path.join(bundle.folder or "", "settings.json")
            if json_object(self._read(path)).get("agent"):
                origin = _Origin(bundle.project_folder, bundle)
                yield origin.item("instruction", "agent", Place(path), offer)

    def _workflows(self) -> Iterator[Item]:
        """The catalog lists a workflow by the `meta` at the top of its script."""
        seen = set()
        scripts = list(self._found("workflows", "workflows", ".js"))
        parses = {path: partial(self._meta, path) for path, _ in scripts}
        metas = remembered_each(self._config.reader, "claude-code workflows", parses, parses)
        for path, origin in scripts:
            name, description = metas[path]
            if name and description and origin.id(name) not in seen:
                seen.add(origin.id(name))
                yield _listed(origin, name, description, path)

    def _meta(self, path: str, stamps: Stamps, earlier: object) -> tuple[str | None, str]:
        """A workflow's name and description."""
        stamps.note(path)
        meta = self._read(path).decode(errors="replace").partition("export const meta")[2]
        texts = (_literal(key, meta) for key in ("description", "whenToUse"))
        return _literal("name", meta), " - ".join(filter(None, texts))

    def _commands_in_manifests(self) -> Iterator[Item]:
        for bundle in self._bundles:
            for name, command in bundle.described("commands").items():
                if isinstance(command.get("content"), str) and "source" not in command:
                    from skillyard.hosts.claude_code.frontmatter import read_plugin_header

                    data = command["content"].encode(errors="replace")
                    header = read_plugin_header(data, "", name, command.get("description"))
                    path = bundle.entry_path if bundle.manifest is None else bundle.manifest_path
                    origin = _Origin(bundle.project_folder, bundle)
                    description = None if header.hidden else header.description
                    yield _listed(origin, name, description, path or "")

    def _found(self, key: str, folder: str, ending: str) -> Iterator[tuple[str, _Origin]]:
        """The files of one kind, strongest first."""
        layout = self._config.layout
        tops = [
            (os.path.join(f, ".claude", folder), _Origin(f)) for f in layout.folders_for(folder)
        ]
        tops.append((os.path.join(layout.user_folder, folder), _Origin(None)))
        for bundle in self._bundles:
            origin = _Origin(bundle.project_folder, bundle)
            tops += [(named.path, origin) for named in bundle.paths(key, folder)]
        for top, origin in tops:
            if self._config.reader.exists(top):
                from skillyard.system.walk import files_below

                paths = files_below(top, self._files) if self._files.is_folder(top) else [top]
                yield from ((path, origin) for path in paths if path.endswith(ending))

    def _read(self, path: str) -> bytes:
        try:
            return self._files.read(path, stamps=self._config.reader.stamps)
        except FileError:
            return b""


def _listed(origin: _Origin, name: str, description: str | None, path: str) -> Item:
    id = origin.id(name)
    offer = Offer.sent(entry(id, id, description)) if description else Offer()
    return origin.item("command", id, Place(path), offer)._replace(description=description)


def _literal(key: str, script: str) -> str | None:
    found = re.search(rf"""(?s)\b{key}['"]?{_LITERAL}""", script[:_META_CHARS])
    return re.sub(r"\\(.)", r"\1", found["text"]) if found else None
