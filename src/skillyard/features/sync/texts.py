"""The instruction files that the user wrote, and how often each host gets the text of each."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.core.instructions import Folders, InstructionFile, InstructionNotes
from skillyard.core.later import folders_below, read_later
from skillyard.features.sync.world import World
from skillyard.formats.urls import is_url
from skillyard.hosts.folders import INSTRUCTION_FILES
from skillyard.hosts.shared.translating.instructions import OVERRIDE_FILE, globs_of
from skillyard.records.instructions import Source
from skillyard.records.portable import PortableText
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import ancestors, is_within, relative

FRONTMATTER = r"(?s)\A---[ \t]*\r?\n.*?\n---[ \t]*(?:\r?\n|\Z)"
# Hosts take comments out of a text, and put other things in the place of its imports.
_BETWEEN_PIECES = r"(?s)<!--.{0,10000}?-->|(?<!\S)@\S+|\n"
_NAMES = frozenset(name.lower() for name in INSTRUCTION_FILES)
# An instruction file there is test data or a part of something else, and no guide to this project.
_NOT_OURS = r"(?i)\..*|_*(?:fixtures?|templates?|testdata|snapshots|vendor|third[_-]party)_*"
# The files that a text holds for, as globs. It is empty if that is all of them.
Reach = tuple[str, ...]


class Received(NamedTuple):
    """The text that a host gets. `sources` are by real path, and `pieces` by reach."""

    sources: dict[str, Source]
    pieces: dict[Reach, Counter[str]]

    def times(self, text: PortableText, reach: Reach) -> int:
        """Once if the host reads the very file, although it may then cut it."""
        pools = [self.pieces[each] for each in {(), reach} if each in self.pieces]
        counts = (
            sum(pool[piece] for pool in pools) // own for piece, own in pieces_of(text.body).items()
        )
        return max(min(counts, default=0), int(os.path.realpath(text.path) in self.sources))


class TextReader:
    """The tree is walked once, for the folders that have instructions."""

    def __init__(self, base: World) -> None:
        self.top = base.start.top(base.globally)
        self._globally = base.globally
        self._base = base
        self._received: dict[object, Received] = {}

    @cached_property
    def _folders(self) -> Folders:
        return {} if self._globally else dict(_guided_folders(self._base))

    def received(self, world: World, host: Host) -> Received:
        view = world.view(host)
        if view not in self._received:
            found = Received({}, {})
            for file in self._files(world, host):
                found.sources.setdefault(os.path.realpath(file.source.location), file.source)
                pool = found.pieces.setdefault(self._reach_of(file.source), Counter())
                pool.update(_split(file.entry))
            self._received[view] = found
        return self._received[view]

    def is_in_scope(self, source: Source) -> bool:
        if source.plugin or is_url(source.location):
            return False
        return (
            source.project_folder is None
            if self._globally
            else is_within(source.location, self.top)
        )

    def portable(self, source: Source, body: str) -> PortableText:
        when = source.when
        if when and when.patterns:
            return PortableText(source.location, body, self.top, self._reach_of(source))
        return PortableText(source.location, body, when.folder if when else self.top)

    def reach(self, text: PortableText) -> Reach:
        return tuple(globs_of(text, self.top))

    def _reach_of(self, source: Source) -> Reach:
        when = source.when
        if when is None:
            return ()
        is_below = not self._globally and when.folder != self.top
        start = f"{relative(when.folder, self.top)}/" if is_below else ""
        return tuple(start + _as_glob(each) for each in when.patterns) or (f"{start}**",)

    def _files(self, world: World, host: Host) -> list[InstructionFile]:
        view = world.view(host)
        if view.reader.fatal:
            return []
        policy = view.setup.instructions
        if names := world.translator(host).folder_files:
            policy = policy._replace(nested_names=names)
        later = read_later(policy, view.environment, view.instructions, self._folders)
        return [*view.instructions.files, *later.files]


@lru_cache(maxsize=1024)
def pieces_of(body: str) -> Counter[str]:
    """The parts of a text that reach the model in every host."""
    return Counter(_split(re.sub(FRONTMATTER, "", body)))


def _split(text: str) -> Iterator[str]:
    return filter(None, (piece.strip("\ufeff \t\r") for piece in re.split(_BETWEEN_PIECES, text)))


def _as_glob(pattern: str) -> str:
    """Some hosts read a pattern as a .gitignore does. This means the same to them and the rest."""
    pattern = pattern.removeprefix("./")
    if pattern.endswith("/") or not re.search(r"[*?.\]}]", pattern.rpartition("/")[2]):
        is_anywhere = "/" not in pattern.rstrip("/")
        pattern = ("**/" if is_anywhere else "") + pattern.rstrip("/") + "/**"
    return pattern.removeprefix("/") if "/" in pattern else f"**/{pattern}"


def _guided_folders(world: World) -> Iterator[tuple[str, frozenset[str]]]:
    """Each with every name that a copy there could have."""
    environment = world.environment
    folders = folders_below(environment, InstructionNotes(environment))

    def is_apart(folder: str) -> bool:
        if ".git" in folders[folder] or re.fullmatch(_NOT_OURS, os.path.basename(folder)):
            return True
        is_skill = SKILL_FILE.lower() in folders[folder]
        return is_skill and SKILL_FILE in environment.files.names(folder)

    for folder, names in folders.items():
        is_guided = not _NAMES.isdisjoint(names)
        if is_guided and not any(map(is_apart, ancestors(folder, environment.cwd)[:-1])):
            yield folder, _NAMES | {OVERRIDE_FILE.lower(), *names}
