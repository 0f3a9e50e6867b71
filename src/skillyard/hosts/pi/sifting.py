"""What pi passes over in a folder of skills: what is ignored, and Markdown that is no skill."""

import os
from collections.abc import Iterator

from skillyard import limits
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.hosts.pi.frontmatter import split
from skillyard.hosts.pi.ignoring import Ignored
from skillyard.records.skills import SKILL_FILE, Root
from skillyard.system.files import Entry, Files
from skillyard.system.stamps import Stamps
from skillyard.system.walk import CLUTTER, Walk


class Sifter:
    def __init__(self, root: Root, files: Files, stamps: Stamps) -> None:
        self._root = root
        self._files = files
        self._stamps = stamps
        self._ignored = Ignored(root.path, files, stamps)

    def __call__(self, folder: str, names: list[str], subfolders: list[Entry]) -> list[Diagnostic]:
        notes = []
        if self._ignored.enter(folder, names):
            notes = list(self._take_out_ignored(folder, names, subfolders))
        scan = self._root.scan
        takes_flat_files = scan.flat_files if folder == self._root.path else scan.flat_files_below
        if takes_flat_files and SKILL_FILE not in names:
            names[:] = [name for name in names if self._is_meant_as_skill(folder, name)]
        return notes

    def _take_out_ignored(
        self, folder: str, names: list[str], subfolders: list[Entry]
    ) -> Iterator[Diagnostic]:
        for name in [name for name in names if name.endswith(".md")]:
            path = os.path.join(folder, name)
            if line := self._ignored.by(path, is_folder=False):
                names.remove(name)
                if name == SKILL_FILE:
                    yield _skipped(path, line)
        lines = {entry.path: self._ignored.by(entry.path, is_folder=True) for entry in subfolders}
        subfolders[:] = [entry for entry in subfolders if not lines[entry.path]]
        for subfolder, line in lines.items():
            if line and SKILL_FILE not in names and os.path.basename(subfolder) not in CLUTTER:
                yield from (_skipped(path, line) for path in self._skills_in(subfolder))

    def _skills_in(self, top: str) -> Iterator[str]:
        for folder, _, names, subfolders in Walk(top, self._files, limit=limits.GLOB_FOLDERS):
            subfolders[:] = [entry for entry in subfolders if entry.name not in CLUTTER]
            if SKILL_FILE in names:
                subfolders.clear()
                path = os.path.join(folder, SKILL_FILE)
                self._stamps.note(path)
                yield path

    def _is_meant_as_skill(self, folder: str, name: str) -> bool:
        """A README among the skills is not a broken skill."""
        if not name.endswith(".md"):
            return False
        try:
            block, _ = split(self._files.read(os.path.join(folder, name), stamps=self._stamps))
        except FileError:
            return True  # The scan then says why it could not be read.
        return "description" in (block or "")


def _skipped(path: str, line: Place) -> Diagnostic:
    problem = f"pi obeys ignore files among its skills, and {line} ignores this one"
    help = "move that line to an ignore file above the skills folder"
    return Diagnostic("folder_skipped", "warning", problem, path, help=help)
