"""The texts whose references are checked, and whether each speaks of this project."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from skillyard.core.instructions import Instructions
from skillyard.core.inventory import Inventory
from skillyard.core.later import Nested, read_later
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.check.references.project import Project, keys_of
from skillyard.features.check.references.quotes import Quote, quotes
from skillyard.formats import markdown
from skillyard.records.items import Kind
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import is_within

# What lies in these was written for another project, or is wrong on purpose.
_FOREIGN_FOLDERS = {"vendor", "third_party", "third-party", "template", "templates"}
_FOREIGN_FOLDERS |= {"fixture", "fixtures", "__fixtures__", "testdata"}
_FOUND_FOR_EACH_MISSING = 3
# It is passed over unparsed, since other checks report a bad one.
_HEADER = re.compile(r"(?s)---[ \t]*\n.*?\n---")
_MARKDOWN = (".md", ".mdc", ".markdown")
# The lock of the `skills` installer.
_OTHER_LOCK = "skills-lock.json"


class Origin(NamedTuple):
    """Where a text is, and how the host takes it.

    `is_own` says that it is neither installed nor published, so its paths mean this project.
    """

    path: str
    real: str
    kind: Kind
    is_own: bool


class Document:
    """A text, parsed as far as is needed. It knows nothing of the files around it."""

    def __init__(self, origin: Origin, text: str) -> None:
        self.path = origin.path
        self.kind = origin.kind
        self.is_own = origin.is_own
        self.folders = list(dict.fromkeys(map(os.path.dirname, (origin.real, origin.path))))
        if "\r" in text:
            text = re.sub(r"\r\n?", "\n", text)
        header = _HEADER.match(text)
        # Blank lines stand for the header, so that lines keep their numbers.
        self.body = "\n" * header[0].count("\n") + text[header.end() :] if header else text

    def speaks_of_project(self, found: int, missing: int) -> bool:
        """A skill or command is often copied from elsewhere. Then few of its references hold."""
        return self.kind == "instruction" or found >= _FOUND_FOR_EACH_MISSING * missing

    @cached_property
    def lines(self) -> list[str]:
        return self.body.split("\n")

    @cached_property
    def quotes(self) -> list[Quote]:
        return list(quotes(self.regions))

    @cached_property
    def regions(self) -> list[markdown.Region]:
        return list(markdown.regions(self.body))

    @cached_property
    def links(self) -> list[tuple[str, int]]:
        """Each relative link, and its line."""
        return list(markdown.relative_links(self.body))


class Suspect(NamedTuple):
    """A finding that git may yet clear or explain. `places` are where the path could have been.

    One that `needs_proof` is reported only if git knows the path.
    """

    finding: Diagnostic
    places: Sequence[str] = ()
    needs_proof: bool = False
    nearby_lines: Sequence[str] = ()


class Documents:
    """Without the `nested` folders that may hold instructions, it walks the project for them."""

    def __init__(
        self, view: View, project: Project, skills: Sequence[str], nested: Nested | None
    ) -> None:
        self._nested = nested
        self.view = view
        self._project = project
        self._skills = skills
        self._environment = view.environment

    @cached_property
    def instructions(self) -> list[str]:
        """The files that the host sends, at the start or later."""
        files = (*self.view.instructions.files, *self._later.files)
        paths = (file.source.location for file in files if not file.source.plugin)
        return list(dict.fromkeys(filter(os.path.isabs, paths)))

    def dead_imports(self) -> list[Diagnostic]:
        """Those in the files that arrive later. The view's own notes have the others."""
        standing = self.view.instructions.notes
        return [n for n in self._later.notes if n.code == "import_dead" and n not in standing]

    def read(self) -> Iterator[tuple[Origin, str]]:
        """A file that several links lead to comes once."""
        files = self._environment.files
        seen = set()
        for path, kind in self._paths():
            try:
                text = files.text(path)
            except FileError:
                continue  # Other checks report it.
            if "`" not in text and "]" not in text and "~" not in text:
                continue
            real = files.realpath(path)
            if real not in seen:
                seen.add(real)
                is_own = self._is_own(real, kind)
                if is_own or kind == "skill":
                    shown = real if is_own and kind == "instruction" else path
                    yield Origin(shown, real, kind, is_own), text

    def _paths(self) -> Iterator[tuple[str, Kind]]:
        yield from ((path, "skill") for path in self._skills)
        yield from ((p, "instruction") for p in self.instructions if p.endswith(_MARKDOWN))
        if self.view.reader.fatal:
            return
        for item in Inventory(self.view, is_local=True).items("command", "agent"):
            path = item.place.path or ""
            is_skill = os.path.basename(path) == SKILL_FILE
            if path.endswith(_MARKDOWN) and not (item.plugin or is_skill):
                yield path, item.kind

    @cached_property
    def _later(self) -> Instructions:
        policy = self.view.unchecked_setup.instructions
        cwd = self._environment.cwd
        found = self._nested
        if found is None:
            found = self._project.folders if policy.later or policy.nested_names else {}
        # A host may send `docs/agents.md` too, but it is a page that follows its site's rules.
        pages = {name.lower() for name in policy.nested_names}.difference(policy.nested_names)
        folders = {
            folder: {name.lower() for name in names if name not in pages}
            for folder, names in found.items()
            if folder != cwd
            and is_within(folder, cwd)
            and SKILL_FILE not in names
            and _FOREIGN_FOLDERS.isdisjoint(folder.removeprefix(cwd).split(os.sep))
        }
        return read_later(policy, self._environment, self.view.instructions, folders)

    def _is_own(self, real: str, kind: Kind) -> bool:
        top = self._project.top
        if not self._project.holds(real):
            return False
        parts = real.removeprefix(top).split(os.sep)
        if "node_modules" in parts:
            return False
        if kind == "instruction":
            return True
        # Hosts read hidden folders. What lies in the open, as in `skills/`, is there for others.
        if not any(part.startswith(".") for part in parts):
            return False
        name = parts[-2] if parts[-1] == SKILL_FILE else os.path.splitext(parts[-1])[0]
        return name not in self._installed

    @cached_property
    def _installed(self) -> set[str]:
        """The names in the project's locks."""
        files = self._environment.files
        lock = self._environment.lock_path(globally=False)
        other = os.path.join(self._project.top, _OTHER_LOCK)
        names: set[str] = set()
        if files.is_file(lock):
            from skillyard.core.lockfile import parse_lock

            with suppress(FileError):
                names.update(key.rpartition("/")[2] for key in parse_lock(files.read(lock), lock))
        names.update(keys_of(self._project.json_object(other).get("skills")))
        return {name.removesuffix(".md") for name in names}
