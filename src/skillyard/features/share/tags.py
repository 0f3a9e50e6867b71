"""The releases that a repository has made since the one that is pinned."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from skillyard.core.lockfile import Entry, locate
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.installation import Installation
from skillyard.features.share.records import Left
from skillyard.formats.printable import first_few

# v1.2.0, kit-2.0, kit@1.0.0-rc.1
_RELEASE = r"(?P<series>.*?)(?P<numbers>\d{1,18}(?:\.\d{1,18})*)(?P<early>-?[A-Za-z][\w.]*)?"
_TAGS_NAMED = 3


class _Release(NamedTuple):
    """These sort in the order of their release."""

    series: str
    numbers: tuple[int, ...]
    is_final: bool
    tag: str


def newer_tags(work: Installation, entries: Mapping[str, Entry]) -> Iterator[Left]:
    pinned = {(e.source, e.ref): e for e in entries.values() if e.type == "git" and e.ref}
    for entry in pinned.values():
        try:
            url = locate(entry, work.workspace.environment, work.installed.lock)
            work.pins.require_leave([entry])
            tags = work.fetcher.tags(url)
        except SkillyardError as error:
            problem = f"{entry.source} was not asked for newer tags: {error.message}"
            work.change.notes.append(Diagnostic("not_evaluated", "warning", problem))
            continue
        newer = releases_after(entry.ref or "", tags)
        # An item that a release dropped stays behind the others of its source for good.
        if newer and (entry.source, newer[-1]) not in pinned:
            listed = first_few(newer[::-1], _TAGS_NAMED)
            reason = (
                f"its source is pinned to {(entry.ref or '')[:20]}, and has since released {listed}"
            )
            command = shlex.join(["skillyard", "update", entry.source, "--to", newer[-1]])
            yield Left(f"{entry.source}#{newer[-1]}", "", reason, f"`{command}` moves to it")


def releases_after(ref: str, tags: Mapping[str, str]) -> list[str]:
    """The final releases in the series of this tag or tagged commit, oldest first."""
    commit = tags.get(ref, ref)
    releases = sorted(filter(None, map(_release, tags)))
    own = [each for each in releases if ref in (each.tag, tags[each.tag])]
    if not own:
        return []
    current = own[-1]
    later = (each for each in releases if each.series == current.series and each > current)
    return [each.tag for each in later if each.is_final and tags[each.tag] != commit]


def _release(tag: str) -> _Release | None:
    found = re.fullmatch(_RELEASE, tag)
    if found is None:
        return None
    numbers = tuple(map(int, found["numbers"].split(".")))
    return _Release(found["series"], numbers, not found["early"], tag)
