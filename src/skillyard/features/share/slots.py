"""Where an installed item lives: a skill's folder, one file, or a marked part of AGENTS.md."""

import os
import re
import stat
from collections.abc import Iterable, Mapping

from skillyard.core.changes.change import Change
from skillyard.core.changes.trash import KEPT_FOR, trash_folder
from skillyard.core.lock_keys import INSTRUCTIONS
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.bundle import Bundle, File, refusal
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import ancestors

_BOM = b"\xef\xbb\xbf"
_MARKER_LINE = rb"(?m)^<!-- skillyard:(?:begin|end) [^\n]*\n?"
# The start of a line. A byte-order mark may come before the first.
_LINE_START = rb"(?:^|(?<=\A\xef\xbb\xbf))"


class Folder:
    """Files below `path`. No link there is read or written through.

    Without the file `main`, the item is not there.
    """

    def __init__(self, change: Change, path: str, main: str = SKILL_FILE) -> None:
        self._change = change
        self.path = path
        self.main = main

    def locate(self, name: str) -> str:
        return os.path.join(self.path, *name.split("/"))

    def link_among(self, names: Iterable[str]) -> str | None:
        """A link on the way to one of these files, if there is one."""
        ways = {step for name in names for step in ancestors(self.locate(name), self.path)}
        return min(filter(os.path.islink, ways), default=None)

    def read(self, names: Iterable[str]) -> Bundle:
        """Those of the files that are there."""
        names = list(names)
        if link := self.link_among(names):
            problem = "this is a link, and was left as it is"
            raise FileError("link_in_the_way", problem, Place(link), "move it away")
        return {name: file for name in names if (file := self._change.read(self.locate(name)))}

    def write(self, changes: Mapping[str, File | None]) -> None:
        for name, file in changes.items():
            if file:
                self._change.write(self.locate(name), file)
            else:
                self._change.remove(self.locate(name))

    def keep_in_trash(self, key: str, files: Bundle, what: str) -> None:
        """Save files of the user's that are about to go, and say where."""
        change = self._change
        folder = os.path.join(trash_folder(change.environment, change.stamp), *key.split("/"))
        for name, file in files.items():
            change.write(os.path.join(folder, *name.split("/")), file._replace(mask=stat.S_IRWXU))
        if files:
            kept = os.path.join(folder, *min(files).split("/")) if len(files) == 1 else folder
            change.notes.append(
                Diagnostic("edit_kept", "warning", f"{what} is kept at {kept} {KEPT_FOR}")
            )


class Section(Folder):
    """The text between two marker lines. Taking it out leaves the file as it was before."""

    def __init__(self, change: Change, path: str, name: str) -> None:
        super().__init__(change, os.path.realpath(path), INSTRUCTIONS)
        self._begin = f"<!-- skillyard:begin {name} -->".encode()
        self._end = f"<!-- skillyard:end {name} -->".encode()

    def locate(self, name: str) -> str:
        return self.path

    def read(self, names: Iterable[str]) -> Bundle:
        found = self._find(self._text())
        return {INSTRUCTIONS: File(found["body"])} if found else {}

    def write(self, changes: Mapping[str, File | None]) -> None:
        for file in changes.values():
            text = self._with(file.data) if file else self._without()
            if text:
                self._change.write_text(self.path, text.decode(errors="surrogateescape"))
            else:
                self._change.remove(self.path)

    def _with(self, body: bytes) -> bytes:
        text = self._text()
        newline = b"\r\n" if b"\r\n" in text else b"\n"
        section = self._begin + newline + re.sub(rb"\r?\n", newline, body) + self._end + newline
        if found := self._find(text):
            return text[: found.end("gap")] + section + text[found.end() :]
        return text + newline + section if text else section

    def _without(self) -> bytes:
        text = self._text()
        found = self._find(text)
        if not found:
            return text
        before = text[: found.start()]
        after = text[found.end() :]
        # Text that was added after the section must keep a line of its own.
        needs_gap = after and not before.endswith(b"\n")
        return before + found["gap"] + after if needs_gap else before + after

    def _text(self) -> bytes:
        file = self._change.read(self.path)
        if file and b"\0" in file.data:
            raise FileError(
                "encoding", "this file is not UTF-8", Place(self.path), "save it as UTF-8"
            )
        return file.data if file else b""

    def _find(self, text: bytes) -> re.Match[bytes] | None:
        begin = re.escape(self._begin)
        end = re.escape(self._end)
        section = rb"(?ms)(?P<gap>\r?\n|)%s%s\r?\n(?P<body>.*?)^%s(?:\r?\n)?"
        found = re.search(section % (_LINE_START, begin, end), text)
        markers = re.findall(rb"(?m)%s(?:%s|%s)" % (_LINE_START, begin, end), text)
        if len(markers) != (2 if found else 0):
            problem = f"`{self._begin.decode()}` and its end marker are not one pair"
            raise FileError("section_damaged", problem, Place(self.path), "repair the markers")
        return found


def as_section(files: Bundle) -> Bundle:
    """A source's AGENTS.md, in the form in which it stands between the markers."""
    if len(files) != 1:
        raise refusal(f"the source's {INSTRUCTIONS} is not one file")
    (file,) = files.values()
    text = re.sub(_MARKER_LINE, b"", file.data.removeprefix(_BOM))
    body = text.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    return {INSTRUCTIONS: File(body, mask=file.mask)}
