"""A team's deliberate edits to installed items, kept as diffs beside the skills' folder."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import Key
from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.features.share.git_text import text_tools
from skillyard.features.share.slots import Folder
from skillyard.features.share.three_way import merged_file
from skillyard.formats.bundle import Bundle, File, hashes, require_safe, short_version

_FOLDER = os.path.join(".agents", "patches")
_MARKER = rb"(?m)^(?:<{7}|>{7}) "
_NOTHING = File(b"")


class Carried(NamedTuple):
    """A new version with the patch in it. It is of no use while there are `conflicts`."""

    files: Bundle
    conflicts: list[Diagnostic]


class Patches:
    """`located` gives the path of a folder in the project, or in the home folder."""

    def __init__(self, change: Change, located: Callable[[str], str]) -> None:
        self._change = change
        self._located = located

    def path(self, key: str) -> str:
        return self._slot.locate(_name(key))

    def is_current(self, key: str, entry: Entry) -> bool:
        patch = self._read(_name(key))
        return patch is not None and patch.hash == entry.patch

    def applied(self, key: str, entry: Entry, published: Bundle) -> Bundle:
        patch = self.require(key, entry)
        with text_tools(self._change.environment) as tools:
            patched = tools.applied(_with_lf(published), _lf(patch).data)
        require_safe(patched)
        return {name: _styled(file, published.get(name)) for name, file in patched.items()}

    def require(self, key: str, entry: Entry) -> File:
        patch = self._read(_name(key))
        if patch is None or patch.hash != entry.patch:
            problem = f"the patch of `{key}` is missing, or is not the one that the lock pins"
            help = "restore it from version control"
            raise FileError("patch_mismatch", problem, Place(self.path(key)), help)
        return patch

    def record(self, key: str, entry: Entry, published: Bundle, patched: Bundle) -> Entry:
        """Plan the patch from one to the other. Gives the entry that pins the result."""
        result = entry.as_published._replace(files=hashes(patched), executable=_runnable(patched))
        if (result.files, result.executable) == (hashes(published), _runnable(published)):
            self._slot.write(dict.fromkeys(self._slot.read([_name(key)])))
            return result
        # A new file keeps its line ends. Any other takes those of its original again.
        edited = _with_lf({name: patched[name] for name in published.keys() & patched.keys()})
        with text_tools(self._change.environment) as tools:
            patch = File(tools.diff(_with_lf(published), patched | edited))
        self._slot.write({_name(key): patch})
        return result._replace(
            patch=patch.hash, unpatched=hashes(published), was_executable=_runnable(published)
        )

    def discard(self, key: str) -> None:
        patch = self._slot.read([_name(key)])
        self._slot.keep_in_trash("patches", patch, f"the patch of `{key}`")
        self._slot.write(dict.fromkeys(patch))

    def carried(self, key: str, published: Bundle, patched: Bundle, new: Bundle) -> Carried:
        """The edits that lead from `published` to `patched`, made to `new`."""
        files = dict(new)
        conflicts = []
        resolutions = []
        for name in sorted({*published, *patched}):
            base, ours, theirs = (side.get(name) for side in (published, patched, new))
            result = theirs
            if _hash(theirs) == _hash(base) and _hash(ours) != _hash(base):
                result = ours
            elif _hash(ours) not in (_hash(base), _hash(theirs)):
                # Named for both sides, so that a resolution never stands for a later edit.
                mark = short_version(
                    {"ours": _lf(ours or _NOTHING), "theirs": _lf(theirs or _NOTHING)}
                )[:8]
                resolution = f"{_stem(key)}/{name}.{mark}.conflict"
                try:
                    result = self._merged(key, resolution, base, ours, theirs)
                    resolutions.append(resolution)
                except FileError as error:
                    conflicts.append(error.diagnostic())
            files.pop(name, None)
            if result:
                is_ours = not theirs or (ours and base and ours.is_executable != base.is_executable)
                is_executable = ((ours if is_ours else theirs) or result).is_executable
                files[name] = result._replace(is_executable=is_executable)
        if not conflicts:
            self._slot.write(dict.fromkeys(self._slot.read(resolutions)))
        return Carried(files, conflicts)

    def _merged(
        self, key: str, resolution: str, base: File | None, ours: File | None, theirs: File | None
    ) -> File | None:
        """Plans the file with the markers, and raises, until the user has resolved them there."""
        if ours and theirs and (merged := merged_file(base, ours, theirs)):
            return merged
        problem = f"`{key}` is left as it is: its patch conflicts with the other version"
        place = Place(self._slot.locate(resolution))
        marked = self._read(resolution)
        if marked is None:
            sides = [_lf(side or _NOTHING).data for side in (base, ours, theirs)]
            if any(b"\0" in side for side in sides):
                help = "put the version that you want in this file, and try again"
                raise FileError("patch_conflict", problem, place, help)
            with text_tools(self._change.environment) as tools:
                marked = File(tools.marked(*sides))
        if marker := re.search(_MARKER, marked.data):
            self._slot.write({resolution: marked})
            line = marked.data.count(b"\n", 0, marker.start()) + 1
            help = "resolve the markers in this file, and try again"
            raise FileError("patch_conflict", problem, place._replace(line=line), help)
        return _styled(_lf(marked), theirs) if marked.data else None

    def _read(self, name: str) -> File | None:
        return self._slot.read([name]).get(name)

    @property
    def _slot(self) -> Folder:
        return Folder(self._change, self._located(_FOLDER))


def _name(key: str) -> str:
    return f"{_stem(key)}.patch"


def _stem(key: str) -> str:
    return quote(key, safe="") if Key.of(key).is_value else key


def _runnable(files: Bundle) -> tuple[str, ...]:
    return tuple(sorted(name for name, file in files.items() if file.is_executable))


def _hash(file: File | None) -> str | None:
    return file.hash if file else None


def _lf(file: File) -> File:
    """A patch has plain line ends, since a checkout may change its own."""
    return file if b"\0" in file.data else file._replace(content=file.data.replace(b"\r\n", b"\n"))


def _with_lf(files: Bundle) -> Bundle:
    return {name: _lf(file) for name, file in files.items()}


def _styled(file: File, like: File | None) -> File:
    """With the line ends of the file that it was made from."""
    if like is None or b"\0" in file.data or b"\r\n" not in like.data:
        return file
    return (
        like if like.hash == file.hash else like._replace(content=file.data.replace(b"\n", b"\r\n"))
    )
