"""Folders of the user's that are about to be copied. Their private files stay behind."""

import os
from collections.abc import Collection, Mapping
from functools import cached_property

from skillyard.errors import Diagnostic
from skillyard.features.share.folders import FolderListing
from skillyard.features.share.slots import Folder
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import Bundle
from skillyard.records.skills import SKILL_FILE
from skillyard.system.bundles import restrict
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.system.privacy import IGNORED, private_files

# No rule names this skill, so one that ignores it ignores all of the folder around it.
_ANY_SKILL = os.path.join("any-skill-at-all", SKILL_FILE)
_NAMES_SHOWN = 10


def public_tree(
    folder: str, environment: Environment, notes: list[Diagnostic], skipped: Collection[str] = ()
) -> Tree:
    """A skill, or a folder of skills. `notes` is told what is left out of each that is taken."""
    listing = FolderListing(folder, skipped)
    private = _private_among_skills(listing.root, listing.paths, environment)
    return _tree_without(listing, private, notes)


class SkillFolders:
    """These skills in one folder, each judged by itself. Git is asked about all of them at once."""

    def __init__(
        self, folder: str, names: Collection[str], environment: Environment, notes: list[Diagnostic]
    ) -> None:
        self._folder = folder
        self._names = names
        self._environment = environment
        self._notes = notes

    def files(self, name: str, public: Collection[str] = ()) -> Bundle:
        """What is on the disk. The files named in `public` are taken whatever git says."""
        if name not in self._listings:
            return {}
        listing = self._listings[name]
        paths = (path for path in listing.paths if listing.name_of(path) not in public)
        private = {path: self._private[path] for path in paths if path in self._private}
        (files,) = _tree_without(listing, private, self._notes).bundles([""])
        return files

    def is_kept_from_git(self, name: str) -> bool:
        """Whether git ignores this skill in particular, and not the whole folder."""
        return os.path.join(os.path.realpath(self._folder), name, SKILL_FILE) in self._ignored_mains

    @cached_property
    def _listings(self) -> dict[str, FolderListing]:
        listings = {}
        for name in self._names:
            path = os.path.join(self._folder, name)
            if os.path.isfile(os.path.join(path, SKILL_FILE)):
                listings[name] = FolderListing(path)
        return listings

    @cached_property
    def _private(self) -> dict[str, str]:
        paths = {listing.root: listing.paths for listing in self._listings.values()}
        return private_files(paths, SKILL_FILE, self._environment, is_copying=True)

    @cached_property
    def _ignored_mains(self) -> Collection[str]:
        folder = os.path.realpath(self._folder)
        roots = [listing.root for listing in self._listings.values()]
        mains = [os.path.join(root, SKILL_FILE) for root in roots if is_within(root, folder)]
        return _private_among_skills(folder, mains, self._environment)


def _private_among_skills(
    folder: str, paths: Collection[str], environment: Environment
) -> dict[str, str]:
    """A skill that git ignores is private, unless it ignores all of `folder`."""
    mains = [path for path in paths if os.path.basename(path) == SKILL_FILE]
    private = private_files({folder: paths}, None, environment, is_copying=True)
    if not mains or any(private.get(path) != IGNORED for path in mains):
        return private
    is_one_skill = os.path.join(folder, SKILL_FILE) in mains
    main = SKILL_FILE if is_one_skill else _ANY_SKILL
    return private_files({folder: paths}, main, environment, is_copying=True)


def _tree_without(
    listing: FolderListing, private: Mapping[str, str], notes: list[Diagnostic]
) -> Tree:
    """The listing's tree. A private file is mentioned once the folder that holds it is taken."""
    unmentioned = {listing.name_of(p): private[p] for p in listing.paths if p in private}

    def mention(top: str) -> None:
        names = [name for name in unmentioned if not top or f"{name}/".startswith(f"{top}/")]
        notes.extend(_left_out(listing.root, {name: unmentioned.pop(name) for name in names}))

    # A skill that is private as a whole is never taken, and would go unmentioned.
    for name in list(unmentioned):
        if name.endswith(f"/{SKILL_FILE}"):
            mention(name)
    tree = listing.tree(private)
    tree.on_take = mention
    return tree


def _left_out(root: str, reasons: Mapping[str, str]) -> list[Diagnostic]:
    names = sorted(reasons)
    notes = [
        _note(f"left out: {reasons[name]}", os.path.join(root, *name.split("/")))
        for name in names[:_NAMES_SHOWN]
    ]
    if len(names) > _NAMES_SHOWN:
        notes.append(_note(f"left out: {len(names) - _NAMES_SHOWN:,} more private files", root))
    return notes


def _note(problem: str, path: str) -> Diagnostic:
    return Diagnostic("private_left_out", "warning", problem, path)


def restrict_copies(slot: Folder, originals: Bundle) -> None:
    """An original may have lost readers with no change of content, so that no write is planned."""
    for name, original in originals.items():
        restrict(slot.locate(name), original.mask)
