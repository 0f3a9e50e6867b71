"""The files on the disk, without those that git ignores."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from skillyard import limits
from skillyard.errors import FileError, SkillyardError
from skillyard.system.files import DISK, FileType, read_with_status
from skillyard.system.snapshots.repository import Repository, Search, object_id
from skillyard.system.snapshots.revision import Revision
from skillyard.system.snapshots.snapshot import FOLDER, Node, Snapshot, split, type_of
from skillyard.system.worktree import find_worktree


class WorkingTree(Snapshot):
    """`committed` is HEAD. Git is asked only about the paths that are not there.

    `git status` would be simpler, but it visits every file and runs the repository's filters.
    """

    def __init__(self, repository: Repository, committed: Revision) -> None:
        super().__init__(repository)
        self._committed = committed
        self._nodes: dict[str, Node | None] = {}
        self._contents: dict[str, bytes] = {}
        # Each file that was read, as git would store it.
        self._stored: dict[str, Node] = {}
        self._repositories = {self.top: repository}

    def search(self, ending: str, base: str | None) -> list[Search]:
        commands = [("ls-files", "-z", "--cached", "--others", "--exclude-standard")]
        if base:
            commands.append(("diff-index", "-z", "--cached", "--name-only", base))
        return [self._repositories[self.top].search(ending, *command) for command in commands]

    def submodule_commit(self, path: str) -> str | None:
        """What the index has for a submodule."""
        checkout = self._repository_of(os.path.dirname(path)).checkout
        words = checkout.ask("ls-files", "--stage", "--", os.path.relpath(path, checkout.top))
        return words.split()[1].decode() if words else None

    def has(self, path: str, stored: Node) -> bool:
        if path in self._stored:
            return self._stored[path] == stored
        # A supporting file may be large, and is not wanted again, so it is not kept.
        try:
            data, status = read_with_status(path, limits.SKILL_BYTES)
        except FileError:
            return False
        return _file(status, object_id("blob", data, like=stored.id or "")) == stored

    def _node(self, path: str) -> Node | None:
        if path not in self._nodes:
            self._nodes[path] = self._look_at(path)
        return self._nodes[path]

    def _types(self, folder: str) -> Iterable[tuple[str, FileType]]:
        committed = self._committed.nodes_in(folder)
        with os.scandir(folder) as entries:
            return [
                (e.name, type_of(e)) for e in entries if e.name in committed or self._node(e.path)
            ]

    def _content(self, path: str, limit: int) -> bytes:
        if path not in self._contents or len(self._contents[path]) > limit:
            data, status = read_with_status(path, limit)
            data = self._with_stored_line_ends(data, path, limit)
            self._contents[path] = data
            self._stored[path] = _file(status, self._committed.learn(data))
        return self._contents[path]

    def _with_stored_line_ends(self, data: bytes, path: str, limit: int) -> bytes:
        if b"\r" in data:
            # Git may have changed the line ends on the way out, and would change them back.
            with suppress(FileError):
                if self._committed.read(path, limit) == (as_stored := data.replace(b"\r\n", b"\n")):
                    return as_stored
        return data

    def _target(self, link: str) -> str:
        return os.readlink(link)

    def _look_at(self, path: str) -> Node | None:
        folder, name = split(path)
        if not self._is_folder_at(folder):
            return None
        try:
            mode = os.lstat(path).st_mode
        except (OSError, ValueError):
            return None
        committed = self._committed.nodes_in(folder).get(name)
        if not committed and name != ".git" and self._is_ignored(path):
            return None
        if stat.S_ISREG(mode):
            is_executable = bool(mode & stat.S_IXUSR)
            if committed and committed.is_executable != is_executable and not self._has_modes:
                is_executable = committed.is_executable
            return Node("file", is_executable)
        if stat.S_ISDIR(mode):
            return FOLDER
        return Node("link" if stat.S_ISLNK(mode) else "special")

    def _is_ignored(self, path: str) -> bool:
        try:
            return self._repository_of(os.path.dirname(path)).ignores(path)
        except SkillyardError:
            self.unread[path] = "git cannot say whether it ignores it"
            return False

    def _repository_of(self, folder: str) -> Repository:
        """A submodule has ignore rules of its own."""
        if folder not in self._repositories:
            around = self._repository_of(os.path.dirname(folder))
            has_marker = os.path.lexists(os.path.join(folder, ".git"))
            is_inner = has_marker and find_worktree(folder, DISK) == folder
            self._repositories[folder] = around.inner(folder) if is_inner else around
        return self._repositories[folder]

    @cached_property
    def _has_modes(self) -> bool:
        """Some file systems call every file executable, or none."""
        options = ("--type=bool", "--default=true", "--get", "core.fileMode")
        return self._repositories[self.top].checkout.ask("config", *options).strip() == b"true"


def _file(status: os.stat_result, id: str | None) -> Node:
    return Node("file", bool(status.st_mode & stat.S_IXUSR), id)
