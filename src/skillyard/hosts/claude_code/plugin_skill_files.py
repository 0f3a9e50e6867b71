"""Reads the skills and commands of a plugin, and gives them their ids."""

import os
import re
from collections.abc import Iterator

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError
from skillyard.formats.collation import locale_key
from skillyard.hosts.claude_code.frontmatter import read_plugin_header
from skillyard.records.skills import SKILL_FILE, NamedPath, Root
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

_NOT_IN_AN_ID = r"[^a-zA-Z0-9_-]"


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
