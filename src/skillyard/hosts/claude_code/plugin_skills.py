"""The skills and commands of plugins: their roots, their ids and their order."""

import os
import re
from collections.abc import Iterator, Sequence

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError
from skillyard.formats.collation import locale_key
from skillyard.hosts.claude_code.frontmatter import read_plugin_header
from skillyard.hosts.claude_code.manifest import Bundle
from skillyard.records.scope import Scope
from skillyard.records.skills import SKILL_FILE, NamedPath, Owner, Root, Scan
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

_NOT_IN_AN_ID = r"[^a-zA-Z0-9_-]"


def plugin_roots(bundles: Sequence[Bundle], files: Files) -> list[Root]:
    """Strongest first, as in the catalog: every plugin's commands, and then their skills."""
    present = [bundle for bundle in bundles if bundle.folder]
    commands = [
        _root(bundle, Scan(every_file=True, named=tuple(paths)))._replace(kind="command")
        for bundle in present
        if (paths := bundle.paths("commands", "commands"))
    ]
    skills = [_root(b, Scan(named=tuple(_skill_folders(b, files)))) for b in present]
    return [*commands, *skills]


def _root(bundle: Bundle, scan: Scan) -> Root:
    scope: Scope = "project" if bundle.scope in ("project", "local") else "user"
    owner = Owner(bundle.id, scope, f"{bundle.name}:")
    # A project's skills are read while their plugin is off, so that trust covers what they run.
    off = None if bundle.project_folder or bundle.is_on else str(bundle.offer.cause)
    folder = bundle.folder or ""
    return Root(folder, scan, bundle.project_folder, bundle.enabled_by, off, owner=owner)


def _skill_folders(bundle: Bundle, files: Files) -> list[NamedPath]:
    folder = bundle.folder or ""
    usual = NamedPath(os.path.join(folder, "skills"))
    named = bundle.named("skills")
    if not named:
        return [NamedPath(folder) if bundle.has(SKILL_FILE) and not bundle.has("skills") else usual]
    # Plugins that share a marketplace's folder each pick their own skills from it.
    is_choice = bundle.is_whole_marketplace and "skills" in bundle.entry
    if is_choice and any(n.path != folder and files.is_folder(n.path) for n in named):
        return named
    return [usual, *named]


def read_named(root: Root, files: Files, stamps: Stamps) -> dict[str, Header]:
    """Of two files with one id, the first that the host reads wins, so it comes last here."""
    reader = _Reader(root, files, stamps)
    headers: dict[str, Header] = {}
    for named in root.scan.named:
        found = reader.commands(named) if root.kind == "command" else reader.skills(named.path)
        for path, header in found:
            headers.setdefault(path, header)
    return dict(reversed(headers.items()))


class _Reader:
    def __init__(self, root: Root, files: Files, stamps: Stamps) -> None:
        self._prefix = root.owner.prefix if root.owner else ""
        self._files = files
        self._stamps = stamps

    def skills(self, folder: str) -> Iterator[tuple[str, Header]]:
        """A folder that is a skill itself has the frontmatter's name. Any other has its own."""
        names = self._names(folder)
        if SKILL_FILE in names:
            for path, header in self._read(os.path.join(folder, SKILL_FILE)):
                id = re.sub(_NOT_IN_AN_ID, "-", header.name)
                yield path, header._replace(id=id)
            return
        for name in names:
            id = re.sub(_NOT_IN_AN_ID, "-", name)
            yield from self._read(os.path.join(folder, name, SKILL_FILE), id)

    def commands(self, named: NamedPath) -> Iterator[tuple[str, Header]]:
        if self._files.is_folder(named.path):
            return self._commands_below(named.path)
        id = named.id or os.path.basename(named.path).removesuffix(".md")
        return self._read(named.path, id, named.description)

    def _commands_below(self, top: str) -> Iterator[tuple[str, Header]]:
        from skillyard.system.walk import Walk

        for folder, _, names, subfolders in Walk(top, self._files, stamps=self._stamps):
            parts = folder.removeprefix(top).split(os.sep)[1:]
            if SKILL_FILE in names:
                subfolders.clear()
                id = ":".join(parts) or os.path.basename(top)
                yield from self._read(os.path.join(folder, SKILL_FILE), id)
                continue
            for name in sorted(names, key=locale_key):
                if name.lower().endswith(".md"):
                    id = ":".join([*parts, name.removesuffix(".md")])
                    yield from self._read(os.path.join(folder, name), id)

    def _names(self, folder: str) -> list[str]:
        self._stamps.note(folder)
        try:
            return self._files.names(folder)
        except OSError:
            return []

    def _read(
        self, path: str, id: str | None = None, description: str | None = None
    ) -> Iterator[tuple[str, Header]]:
        try:
            data = self._files.read(path, stamps=self._stamps)
            header = read_plugin_header(data, path, id, description)
        except FileError:
            return
        yield path, header._replace(name=header.name.removeprefix(self._prefix))
