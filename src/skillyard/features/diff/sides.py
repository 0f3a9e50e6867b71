"""Opens the two states of a checkout that `diff` compares."""

import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

from skillyard.core.instructions import Folders
from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.system.environment import Environment
from skillyard.system.git import Checkout
from skillyard.system.paths import is_within
from skillyard.system.snapshots.comparing import Comparison
from skillyard.system.snapshots.repository import Repository
from skillyard.system.snapshots.revision import Revision
from skillyard.system.snapshots.working_tree import WorkingTree
from skillyard.system.walk import CLUTTER

_MARKDOWN = ".md"
_FETCH = "`git log --oneline` lists the commits; in a shallow clone, fetch it first"


class Side:
    def __init__(self, files: Revision | WorkingTree, environment: Environment) -> None:
        self.files = files
        self.commit = files.commit if isinstance(files, Revision) else None
        self.environment = environment._replace(files=files, is_offline=True)
        # In a large checkout this takes as long as all the rest, so it starts at once.
        self._searches = {_MARKDOWN: files.search(_MARKDOWN)}

    def folders_with(self, names: Collection[str]) -> Folders:
        """The folders below the working folder in which a host may find instructions.

        Git's list of paths tells, at a small part of the cost of a walk.
        """
        # `NAME.local.md` goes with `NAME.md`.
        stems = tuple(name.lower().partition(".")[0] or name.lower() for name in names)
        endings = {_MARKDOWN, *(name for name in names if not name.endswith(_MARKDOWN))}
        found: set[str] = set()
        for path in (path for ending in endings for path in self._paths(ending)):
            is_named = path.rpartition("/")[2].lower().startswith(stems)
            if not is_named and "/." not in path:
                continue
            *folders, _ = path.split("/")
            if CLUTTER.isdisjoint(folders):
                # A host's own folder, such as one of rules, answers for the folder around it.
                hidden = (n for n, folder in enumerate(folders) if folder.startswith("."))
                found.update("/".join(folders[:depth]) for depth in hidden)
                if is_named:
                    found.add("/".join(folders))
        cwd = self.environment.cwd
        paths = (os.path.normpath(os.path.join(self.files.top, folder)) for folder in found)
        below = sorted(path for path in paths if is_within(path, cwd) and path != cwd)
        return {
            folder: {name.lower() for name in self.files.names(folder)}
            for folder in sorted(below, key=lambda folder: folder.count(os.sep))
        }

    def _paths(self, ending: str) -> list[str]:
        if ending not in self._searches:
            self._searches[ending] = self.files.search(ending)
        search = self._searches[ending]
        if search and search.paths is None:
            self.files.unread[self.files.top] = "git cannot list all of its files"
        return (search and search.paths) or []


class Sides:
    def __init__(self, base: Side, head: Side) -> None:
        self.base = base
        self.head = head
        self.changed = Comparison(base.files, head.files).changed

    def gaps(self) -> Iterator[Diagnostic]:
        """What was wanted so far, and could not be read."""
        for side in (self.base, self.head):
            for path, reason in side.files.unread.items():
                yield Diagnostic("not_evaluated", "info", f"{path} was not read ({reason})", path)
        revisions = [s.files for s in (self.base, self.head) if isinstance(s.files, Revision)]
        for path in sorted({path for files in revisions for path in files.absent}):
            if _submodule_commit(self.base, path) != _submodule_commit(self.head, path):
                problem = f"the submodule {path} was not read; it changed, and is not fetched"
                help = "`git submodule update --init` fetches a submodule"
                yield Diagnostic("not_evaluated", "info", problem, path, help=help)


@contextmanager
def open_sides(environment: Environment, base: str | None, head: str | None) -> Iterator[Sides]:
    """Without a `head`, it is the working tree. `base` may be `A..B` or `A...B`, as in git."""
    if environment.worktree is None:
        problem = f"{environment.cwd} is in no git repository, so there is nothing to compare with"
        raise UsageError(problem, code="no_repository")
    with closing(Repository(Checkout(environment.worktree, environment))) as repository:
        if base and head is None and ".." in base and not base.startswith(":"):
            base, head = _ends(repository, base)
        current = Revision(repository, repository.commit("HEAD"))
        if current.commit is None:
            repository.checkout.ask("rev-parse")  # Raises if git refuses the repository.

        old = current if base is None else current.at(_commit(repository, base))
        new: Revision | WorkingTree = WorkingTree(repository, current)
        if head is not None:
            new = current.at(_commit(repository, head))
        yield Sides(Side(old, environment), Side(new, environment))


def _commit(repository: Repository, name: str) -> str:
    if commit := repository.commit(name):
        return commit
    problem = f"`{name}` is not a commit in {repository.top}"
    raise UsageError(problem, code="unknown_revision", help=_FETCH)


def _ends(repository: Repository, span: str) -> tuple[str, str]:
    dots = "..." if "..." in span else ".."
    first, _, second = span.partition(dots)
    base = _commit(repository, first or "HEAD")
    head = _commit(repository, second or "HEAD")
    if dots == "..":
        return base, head
    try:
        return repository.checkout.ask("merge-base", base, head).decode().strip(), head
    except SkillyardError:
        problem = f"the two ends of `{span}` have no commit in common"
        raise UsageError(problem, code="unknown_revision", help=_FETCH) from None


def _submodule_commit(side: Side, path: str) -> str | None:
    files = side.files
    if not files.is_folder(path):
        return None
    if isinstance(files, Revision):
        return files.submodules.get(path)
    # One that is checked out has been read, whatever the index says.
    return "open" if files.names(path) else files.submodule_commit(path)
