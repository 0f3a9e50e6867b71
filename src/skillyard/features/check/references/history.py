"""What git remembers of paths that are missing. A short history only makes it remember less."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import SkillyardError
from skillyard.system.git import Checkout
from skillyard.system.paths import ancestors, relative

# These keep the search quick in a long history, and the command line short.
_MOST_COMMITS = 5_000
_MOST_PATHS = 400
_MOST_RENAME_CANDIDATES = 200
_RECENT = (f"--max-count={_MOST_COMMITS}", "--no-merges")
_DIFF = ("diff-tree", "--stdin", "-r", "-z", "--name-status")


class Removal(NamedTuple):
    """`commit` is None if the removal has not been committed."""

    commit: str | None
    moved_to: str | None = None


class _Change(NamedTuple):
    commit: str
    old: str
    new: str | None


def removals(checkout: Checkout, paths: Collection[str], tip: str) -> dict[str, Removal]:
    """The last commit up to `tip` that took away each of these files and folders, if one did."""
    names = {relative(path, checkout.top): path for path in list(paths)[:_MOST_PATHS]}
    found: dict[str, Removal] = {}
    # There may be no commit yet, and a partial clone lacks the contents that tell a rename.
    with suppress(SkillyardError):
        # Unlike `log`, these commands run no program that the checkout's config names.
        commits = checkout.ask("rev-list", *_RECENT, tip)
        deleted = checkout.ask(*_DIFF, "--diff-filter=D", "--", *names, given=commits)
        for change in _changes(deleted):
            for name in names.keys() & ancestors(change.old):
                found.setdefault(names[name], Removal(change.commit))
        last = "".join({f"{removal.commit}\n" for removal in found.values()}).encode()
        committed = checkout.ask("ls-tree", "-z", "--name-only", tip, "--", *names)
        for name in names.keys() & os.fsdecode(committed).split("\0"):
            found[names[name]] = Removal(None)
        if not last:
            return found
        options = ("-M", f"-l{_MOST_RENAME_CANDIDATES}", "--diff-filter=R")
        for commit, old, new in _changes(checkout.ask(*_DIFF, *options, given=last)):
            for name in names.keys() & ancestors(old):
                below = old.removeprefix(name)
                if new and new.endswith(below) and found.get(names[name]) == Removal(commit):
                    moved_to = os.path.join(checkout.top, new.removesuffix(below))
                    found[names[name]] = Removal(commit, os.path.normpath(moved_to))
    return found


def added_or_removed(checkout: Checkout, one: str, other: str) -> list[str]:
    """The files and folders that came or went in a commit that only one of these tips has."""
    if one == other:
        return []
    commits = checkout.ask("rev-list", *_RECENT, f"{one}...{other}", "--")
    options = ("-t", "--root", "--no-commit-id", "--name-only", "--diff-filter=AD")
    names = checkout.ask("diff-tree", "--stdin", "-r", "-z", *options, given=commits)
    return os.fsdecode(names).split("\0")[:-1]


def left_out(checkout: Checkout) -> set[str]:
    """The files and folders that git tracks, and that a sparse checkout does not put on disk."""
    entries = os.fsdecode(checkout.ask("ls-files", "-z", "-t")).split("\0")
    names = (entry.removeprefix("S ") for entry in entries if entry.startswith("S "))
    paths = (os.path.normpath(os.path.join(checkout.top, name)) for name in names)
    return {above for path in paths for above in ancestors(path, checkout.top)}


def _changes(output: bytes) -> Iterator[_Change]:
    fields = iter(os.fsdecode(output).split("\0"))
    commit = ""
    for field in fields:
        if field == "D":
            yield _Change(commit, next(fields, ""), None)
        elif field.startswith("R"):
            yield _Change(commit, next(fields, ""), next(fields, ""))
        else:
            commit = field
