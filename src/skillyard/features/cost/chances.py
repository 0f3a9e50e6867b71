"""Which past conversations could have seen an item."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, partial

from skillyard.features.cost.names import is_named
from skillyard.features.cost.sample import Sample, sample_of
from skillyard.records.history import Conversation, UsedKind
from skillyard.records.items import Item, Plugin
from skillyard.records.skills import SkillFile
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.system.worktree import find_worktree, main_repository


class Chances:
    def __init__(self, environment: Environment, conversations: Iterable[Conversation]) -> None:
        self._environment = environment
        self._conversations = sorted(conversations, key=lambda conversation: conversation.start)
        self._repository_of = cache(partial(_repository_of, environment))
        self._groups: dict[tuple[UsedKind, str | None], _Group] = {}

    @property
    def whole(self) -> Sample:
        return sample_of(date.fromtimestamp(each.start) for each in self._conversations)

    def sample(self, kind: UsedKind, id: str, folder: str | None, installed: float) -> Sample:
        """`folder` is the one below which a project's item is seen."""
        if (kind, folder) not in self._groups:
            near = [each for each in self._conversations if self.is_in(each.cwd, folder)]
            self._groups[kind, folder] = _Group(kind, near)
        return self._groups[kind, folder].sample(id, installed)

    def is_in(self, cwd: str | None, folder: str | None) -> bool:
        """Every worktree of a repository counts as that project."""
        if cwd is None or folder is None or is_within(cwd, folder):
            return True
        repository = self._repository_of(folder) if folder == self._environment.worktree else None
        return repository is not None and self._repository_of(cwd) == repository


class _Group:
    """Many items share an answer, so each is worked out once."""

    def __init__(self, kind: UsedKind, conversations: Sequence[Conversation]) -> None:
        self._kind = kind
        self._starts: dict[frozenset[str], list[float]] = defaultdict(list)
        # These do not say what they were offered, so the time of installation decides.
        self._unlisted: list[float] = []
        for conversation in conversations:
            names = conversation.offered.get(kind)
            (self._unlisted if names is None else self._starts[names]).append(conversation.start)
        self._day_of = cache(date.fromtimestamp)
        self._samples: dict[tuple[int, tuple[frozenset[str], ...]], Sample] = {}

    def sample(self, id: str, installed: float) -> Sample:
        first = bisect_left(self._unlisted, installed)
        listings = tuple(names for names in self._starts if is_named(self._kind, id, names))
        if (first, listings) not in self._samples:
            starts = [start for names in listings for start in self._starts[names]]
            starts += self._unlisted[first:]
            self._samples[first, listings] = sample_of(map(self._day_of, starts))
        return self._samples[first, listings]


def installed_by(item: Item) -> float:
    """A time by which the item was surely there. It may well have come earlier."""
    record = item.record
    if isinstance(record, SkillFile):
        return _arrival(record.home)
    if isinstance(record, Plugin):
        return max(_arrival(record.source), _last_change(record.enabled_by.path))
    if item.place.path in item.files:
        return _arrival(item.place.path)
    return _last_change(item.place.path)  # It is an entry in a config file.


def _arrival(path: str | None) -> float:
    """A copy may keep an old mtime. Its ctime, and its folder's mtime, are set when it arrives."""
    if path is None or not os.path.lexists(path):
        return 0
    return min(os.lstat(path).st_ctime, _last_change(os.path.dirname(path)))


def _last_change(path: str | None) -> float:
    return os.path.getmtime(path) if path and os.path.exists(path) else 0


def _repository_of(environment: Environment, folder: str) -> str | None:
    if "\0" in folder:
        return None
    worktree = find_worktree(folder, environment.files)
    return main_repository(worktree, environment.files) or worktree
