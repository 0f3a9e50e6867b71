"""Opens the two states of a checkout that `diff` compares."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.features.diff.nested import NestedFolders
from skillyard.system.environment import Environment
from skillyard.system.git import Checkout
from skillyard.system.snapshots.comparing import Comparison
from skillyard.system.snapshots.repository import Repository
from skillyard.system.snapshots.revision import Revision
from skillyard.system.snapshots.working_tree import WorkingTree

_FETCH = "`git log --oneline` lists the commits; in a shallow clone, fetch it first"


class Side:
    def __init__(self, files: Revision | WorkingTree, environment: Environment) -> None:
        self.files = files
        self.commit = files.commit if isinstance(files, Revision) else None
        self.environment = environment._replace(files=files, is_offline=True)


class Sides:
    def __init__(
        self,
        checkout: Checkout,
        old: Revision,
        new: Revision | WorkingTree,
        environment: Environment,
    ) -> None:
        self.checkout = checkout
        self.base_revision = old
        self.base = Side(old, environment)
        self.head = Side(new, environment)
        self.changed = Comparison(old, new).changed
        self.nested = NestedFolders(new, old.commit, environment.cwd)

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
        yield Sides(repository.checkout, old, new, environment)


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
