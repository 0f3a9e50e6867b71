"""What the project's git history says of its lock. Without git, or a commit, it says nothing."""

from contextlib import suppress
from functools import cached_property

from skillyard import limits
from skillyard.core.lockfile import Entry, parse_lock
from skillyard.errors import SkillyardError
from skillyard.system.environment import LOCK_NAME, Environment
from skillyard.system.git import Checkout
from skillyard.system.paths import relative
from skillyard.system.worktree import current_branch


class Past:
    def __init__(self, environment: Environment, *, globally: bool) -> None:
        is_checkout = not globally and environment.worktree == environment.project
        self._checkout = Checkout(environment.project, environment) if is_checkout else None
        self.branch = (
            current_branch(environment.worktree, environment.files) if is_checkout else None
        )

    def entries(self, key: str) -> list[Entry]:
        """The versions of an item that this branch's lock has pinned, newest first."""
        return [lock[key] for lock in self._locks if key in lock]

    @property
    def keys(self) -> set[str]:
        """Every item that this branch's lock has had. Empty if the lock was never committed."""
        return {key for lock in self._locks for key in lock}

    def last_committed(self, key: str) -> Entry | None:
        return next(iter(self._locks), {}).get(key)

    def has_committed(self, path: str) -> bool:
        return bool(self._about(path, "ls-tree", "HEAD"))

    def once_committed(self, path: str) -> bool:
        return bool(self._about(path, "rev-list", "--max-count=1", "HEAD"))

    def lacks_run_bit(self, path: str) -> bool:
        """Whether git tracks this as a plain file, as it does with any that is added on Windows."""
        return self._about(path, "ls-files", "--stage").startswith(b"100644")

    @cached_property
    def ignores_run_bits(self) -> bool:
        """Git's own finding that this disk makes them up, as a Windows drive does under WSL."""
        return self._answer("config", "--bool", "core.fileMode").strip() == b"false"

    def _about(self, path: str, *command: str) -> bytes:
        """What this git command has to say of a file."""
        if self._checkout is None:
            return b""
        return self._answer(*command, "--", relative(path, self._checkout.top))

    def _answer(self, *command: str) -> bytes:
        if self._checkout is None:
            return b""
        try:
            return self._checkout.ask(*command)
        except SkillyardError:
            return b""

    @cached_property
    def _locks(self) -> list[dict[str, Entry]]:
        if self._checkout is None:
            return []
        try:
            contents = self._checkout.past_contents(LOCK_NAME, limits.LOCK_COMMITS)
        except SkillyardError:
            return []
        locks = []
        for data in contents:
            with suppress(SkillyardError):  # Someone once committed a conflict.
                locks.append(parse_lock(data, LOCK_NAME))
        return locks
