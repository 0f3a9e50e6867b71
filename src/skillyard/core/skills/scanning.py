"""Reads the header of each skill in a root. On the disk, only those that changed are read again."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from skillyard.core.skills.policy import Companions, Header, SkillPolicy
from skillyard.errors import Diagnostic, FileError
from skillyard.records.skills import SKILL_FILE, Root
from skillyard.system.cache import Cache
from skillyard.system.files import DISK, Files
from skillyard.system.stamps import Stamps

# The cache holds built-in types only, so a header is its id, name, description and hidden reason.
Headers = dict[str, tuple[str, str, str | None, str | None]]


class Scanned(NamedTuple):
    headers: Headers
    # What companion files add or change. Apart, so that `headers` depend on one file each.
    amended: Headers
    # Diagnostics, as plain tuples.
    problems: list[tuple[Any, ...]]
    links: list[str]


class Scanner:
    def __init__(self, host_id: str, policy: SkillPolicy, files: Files, cache: Cache) -> None:
        self._host_id = host_id
        self._policy = policy
        self._files = files
        self._cache = cache

    def scan_all(self, roots: Sequence[Root], project: str) -> list[Scanned]:
        """The many small roots of plugins are remembered together, for each project."""
        # There is a downloaded root for each skill, and they would crowd out the cache.
        on_disk = [r for r in roots if not (r.is_download or self._files.differs_from_disk(r.path))]
        topic = f"skills {self._host_id}"
        found: dict[Root, Scanned | None] = {}
        for root in on_disk:
            if not root.owner:
                found |= self._from_cache(topic + _name(root), [root])
        if of_plugins := [root for root in on_disk if root.owner]:
            found |= self._from_cache(f"{topic} plugins {project}", of_plugins)
        return [found.get(root) or self._afresh(root) for root in roots]

    def _afresh(self, root: Root) -> Scanned:
        stamps = Stamps()
        self._cache.used.append(stamps)
        return self._scan(root, self._files, stamps, None)

    def _from_cache(self, topic: str, roots: Sequence[Root]) -> dict[Root, Scanned | None]:
        """None for a root whose scan looked at a path that differs from the disk."""

        def compute(root: Root, stamps: Stamps, earlier: Any) -> tuple[Any, ...]:
            return tuple(self._scan(root, DISK, stamps, Scanned(*earlier) if earlier else None))

        names = {root: _name(root) for root in roots}
        computes = {name: partial(compute, root) for root, name in names.items()}
        results = self._cache.remembered_each(topic, computes)
        stamps = dict(zip(computes, self._cache.used[-len(computes) :], strict=True))
        found: dict[Root, Scanned | None] = {}
        for root, name in names.items():
            scanned = Scanned(*results[name])
            also_read = (*scanned.links, *stamps[name].absent)
            found[root] = None if any(map(self._files.differs_from_disk, also_read)) else scanned
        return found

    def _scan(self, root: Root, files: Files, stamps: Stamps, earlier: Scanned | None) -> Scanned:
        if root.scan.named:
            return self._named(root, files, stamps)
        # A warm run needs neither.
        from skillyard.core.skills.search import SkillSearch, walk_problem
        from skillyard.system.walk import Walk

        # Stamping the folders adds a tenth to a scan, and a one-off run never gains from it.
        stamps.are_complete = earlier is not None
        walk = Walk(root.path, files, stamps=stamps if earlier else None)
        search = SkillSearch(walk, root.scan, self._policy.sifter(root, files, stamps))
        problems = search.near_misses
        reusable = _faultless(earlier) if earlier else {}
        headers: Headers = {}
        for path in search.paths:
            if path in reusable and stamps.is_unchanged(path):
                headers[path] = reusable[path]
                continue
            try:
                header = self._read_header(path, root, files, stamps)
            except FileError as error:
                problems.append(error.diagnostic(path))
                continue
            headers[path] = _plain(header)
            if header.fault:
                problems.append(header.fault.diagnostic(path))
        amended: Headers = {}
        if root.scan.companions:
            own = {path: Header(*header) for path, header in headers.items()}
            found = Companions(root, search.accompanied, own, files, stamps)
            amended = {path: _plain(h) for path, h in self._policy.read_companions(found).items()}
        # A file that the search passed over is no problem if a companion brings it in.
        problems = [p for p in problems if p.path in headers or p.path not in amended]
        problems += map(walk_problem, walk.problems)
        return Scanned(headers, amended, list(map(tuple, problems)), walk.links)

    def _named(self, root: Root, files: Files, stamps: Stamps) -> Scanned:
        headers = self._policy.read_named(root, files, stamps)
        faults = [tuple(h.fault.diagnostic(path)) for path, h in headers.items() if h.fault]
        real_root = files.realpath(root.path)
        links = [p for p in headers if files.realpath(p) != real_root + p.removeprefix(root.path)]
        return Scanned({path: _plain(h) for path, h in headers.items()}, {}, faults, links)

    def _read_header(self, path: str, root: Root, files: Files, stamps: Stamps) -> Header:
        header = files.parsed(path, self._policy.read_header, self._host_id, stamps)
        if not root.scan.every_file:
            return header
        name = path.removeprefix(root.path + os.sep)
        id = name.removesuffix(os.sep + SKILL_FILE).removesuffix(".md").replace(os.sep, ":")
        return header._replace(id=id, name=id)


def _name(root: Root) -> str:
    """All that a root's scan depends on, besides its files."""
    prefix = root.owner.prefix if root.owner else ""
    return f" {root.path} {tuple(root.scan)} {prefix}"


def _plain(header: Header) -> tuple[str, str, str | None, str | None]:
    return header.id, header.name, header.description, header.hidden


def _faultless(scanned: Scanned) -> Headers:
    """A file with a fault is read again, because the fault is not part of its header."""
    faulty = {Diagnostic(*problem).path for problem in scanned.problems}
    return {path: header for path, header in scanned.headers.items() if path not in faulty}
