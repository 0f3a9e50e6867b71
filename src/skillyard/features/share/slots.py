"""Where an installed item lives: a skill's folder, one file, or a marked part of AGENTS.md."""

import os
import re
from collections.abc import Callable, Iterable, Mapping

from skillyard.errors import FileError, Place
from skillyard.formats.bundle import Bundle, File, refusal
from skillyard.system.paths import ancestors
from skillyard.system.transaction import Transaction

INSTRUCTIONS = "AGENTS.md"
_MARKER = rb"(?m)^<!-- skillyard:(?:begin|end) [^\n]*\n?"


class Folder:
    """Files below `path`. No link there is read or written through."""

    def __init__(self, disk: Transaction, path: str) -> None:
        self._disk, self.path = disk, path

    def locate(self, name: str) -> str:
        return os.path.join(self.path, *name.split("/"))

    def read(self, names: Iterable[str]) -> Bundle:
        paths = {name: self.locate(name) for name in names}
        ways = {step for path in paths.values() for step in ancestors(path, self.path)}
        for link in filter(self._disk.is_link, ways):
            problem, help = "this is a link, and was left as it is", "move it away"
            raise FileError("link_in_the_way", problem, Place(link), help)
        return {name: file for name, path in paths.items() if (file := self._disk.read(path))}

    def write(self, changes: Mapping[str, File | None]) -> None:
        for name, file in changes.items():
            self._disk.write(self.locate(name), file)


class Section(Folder):
    """The text between two marker lines. Taking it out leaves the file as it was before."""

    def __init__(self, disk: Transaction, path: str, name: str) -> None:
        super().__init__(disk, os.path.realpath(path))
        self._begin, self._end = (
            f"<!-- skillyard:{at} {name} -->".encode() for at in ("begin", "end")
        )

    def locate(self, name: str) -> str:
        return self.path

    def read(self, names: Iterable[str]) -> Bundle:
        found = self._find()[1]
        return {INSTRUCTIONS: File(found[2])} if found else {}

    def write(self, changes: Mapping[str, File | None]) -> None:
        for file in changes.values():
            text, found = self._find()
            end = b"\r\n" if b"\r\n" in text else b"\n"
            start, stop = found.span() if found else (len(text), len(text))
            gap = found[1] if found else end * bool(text)
            body = re.sub(rb"\r?\n", end, file.data) if file else b""
            section = gap + self._begin + end + body + self._end + end if file else b""
            # Text that was added after the section must keep a line of its own.
            joint = gap * bool(not file and text[stop:] and not text[:start].endswith(b"\n"))
            text = text[:start] + section + joint + text[stop:]
            self._disk.write(self.path, File(text) if text else None)

    def _find(self) -> tuple[bytes, re.Match[bytes] | None]:
        text = (self._disk.read(self.path) or File(b"")).data
        if b"\0" in text:
            raise FileError(
                "encoding", "this file is not UTF-8", Place(self.path), "save it as UTF-8"
            )
        begin, end = map(re.escape, (self._begin, self._end))
        start = rb"(?:^|(?<=\A\xef\xbb\xbf))"
        found = re.search(rb"(?ms)(\r?\n|)%s%s\r?\n(.*?)^%s(?:\r?\n)?" % (start, begin, end), text)
        if len(re.findall(rb"(?m)%s(?:%s|%s)" % (start, begin, end), text)) != 2 * bool(found):
            problem = f"`{self._begin.decode()}` and its end marker are not one pair"
            raise FileError("section_damaged", problem, Place(self.path), "repair the markers")
        return text, found


def as_section(files: Bundle) -> Bundle:
    """A source's AGENTS.md, in the form in which it stands between the markers."""
    if len(files) != 1:
        raise refusal(f"the source's {INSTRUCTIONS} is not one file")
    (file,) = files.values()
    text = re.sub(_MARKER, b"", file.data.removeprefix(b"\xef\xbb\xbf"))
    return {INSTRUCTIONS: File(text.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n")}


def reconcile(
    slot: Folder,
    before: Mapping[str, str],
    wanted: Bundle,
    merge: Callable[[str, File, File], File | None] = lambda name, ours, theirs: None,
) -> tuple[dict[str, File | None], list[str]]:
    """The writes that lead to `wanted`, and the files whose edits stand in the way.

    `before` has the hashes of what Skillyard put there. Only such a file is ever replaced.
    """
    present, changes, edited = slot.read({*before, *wanted}), dict[str, File | None](), []
    for name in sorted({*before, *wanted}):
        ours, theirs = present.get(name), wanted.get(name)
        has_same_mode = os.name == "nt" or (ours and theirs and ours[1] == theirs[1])
        if ours and theirs and ours.hash == theirs.hash:
            changes |= {} if has_same_mode else {name: ours._replace(is_executable=theirs[1])}
        elif not ours or ours.hash == before.get(name):
            changes |= {name: theirs} if ours or theirs else {}
        elif theirs and (merged := merge(name, ours, theirs)):
            changes |= {name: merged} if merged != ours else {}
        else:
            edited.append(name)
    return changes, edited
