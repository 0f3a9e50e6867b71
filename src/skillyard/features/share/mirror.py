"""One folder of copies that `sync` keeps, and its record of what was copied."""

import os
from collections.abc import Collection, Mapping
from functools import cached_property

from skillyard.core.changes.change import Edit
from skillyard.core.lock_keys import key_of
from skillyard.core.lockfile import SYNC_RECORD, Entry
from skillyard.errors import Diagnostic, FileError, Place, SkillyardError
from skillyard.features.share.folders import submodule_paths
from skillyard.features.share.loading import LoadCheck
from skillyard.features.share.originals import SkillFolders, restrict_copies
from skillyard.features.share.records import Options, Step
from skillyard.features.share.slots import Folder
from skillyard.features.share.three_way import reconcile
from skillyard.features.switch.guards import drop_guards
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import hosts_to_protect
from skillyard.formats.bundle import Bundle, File, hashes, require_safe
from skillyard.hosts.folders import Copies, with_portable_marks
from skillyard.records.skills import SKILL_FILE
from skillyard.system.bundles import read_file
from skillyard.system.environment import SYNC_RECORD_NAME
from skillyard.system.paths import ancestors, relative
from skillyard.workspace import Workspace


class Mirror:
    """One host's folder of copies. `locked` is the lock as the change has it."""

    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        copies: Copies,
        locked: Mapping[str, Entry],
        options: Options,
    ) -> None:
        self._workspace = workspace
        self._environment = workspace.environment
        self._change = ledger.change
        self._ledger = ledger
        self._host, self._folder = copies
        self._locked = locked
        self._options = options
        self._source = workspace.require_inside(self._environment.skills_folder(options.globally))
        self._load_check = LoadCheck(hosts_to_protect(workspace), self._environment)
        workspace.require_inside(os.path.dirname(self._folder))
        # A link, or the folder that the originals are a link to, holds no copies of ours.
        self._is_link = os.path.islink(self._folder) or _are_one(self._folder, self._source)
        self._record_path = os.path.join(self._folder, SYNC_RECORD_NAME)
        # The hashes of what was last copied.
        self._record = {} if self._is_link else self._read_record()
        self._copied: list[tuple[Folder, Bundle]] = []
        self._planned = self._change.after().files

    @staticmethod
    def is_kept(copies: Copies) -> bool:
        """Whether there are copies of ours in this folder."""
        return os.path.isfile(os.path.join(copies.folder, SYNC_RECORD_NAME))

    def has_copy(self, name: str) -> bool:
        return name in self._record

    def holds(self, path: str) -> bool:
        """Whether a real path lies in a copy, or in a build that the lock has for this host."""
        folder, name = os.path.split(os.path.dirname(path))
        is_ours = name in self._record or self._is_locked_here(name)
        return is_ours and _are_one(folder, self._folder)

    def sync(
        self, names: Collection[str] | None = None, *, apart_from: Collection[str] = ()
    ) -> list[Step]:
        """Plan the copies of these skills, or of all, as the change so far leaves them."""
        before = dict(self._record)
        if names is None:
            names = {*self._planned.names(self._source), *self._record}.difference(apart_from)
        originals = SkillFolders(self._source, names, self._environment, self._change.notes)
        steps = []
        for done, name in enumerate(sorted(names), start=1):
            if self._is_locked_here(name):
                self._record.pop(name, None)
            elif name in self._record or self._needs_copy(name):
                steps.append(self._sync_or_report(name, originals))
            self._options.on_progress(done, len(names))
        if self._record and self._record != before:
            self._change.write(self._record_path, File(SYNC_RECORD.encode(self._record)))
        elif before and not self._record:
            self._change.remove(self._record_path)
        return steps

    def restrict(self) -> None:
        """Once the copies are in place, leave none more readable than its original."""
        for copy, originals in self._copied:
            restrict_copies(copy, originals)

    def _read_record(self) -> dict[str, dict[str, str]]:
        if os.path.islink(self._record_path):
            problem = "this is a link, and was left as it is"
            raise FileError("link_in_the_way", problem, Place(self._record_path), "move it away")
        file = self._change.read(self._record_path)
        record = SYNC_RECORD.parse(file.data, self._record_path) if file else {}
        require_safe(
            f"{name}/{path}" for name, files in record.items() for path in files or [SKILL_FILE]
        )
        return record

    def _needs_copy(self, name: str) -> bool:
        is_there = self._planned.is_file(os.path.join(self._source, name, SKILL_FILE))
        return is_there and not self._is_served_apart(name)

    def _is_served_apart(self, name: str) -> bool:
        """Whether the lock gives this host a build of its own, or the skill's whole plugin."""
        entry = self._locked.get(name)
        keys = [key_of(self._host, "skills", name)]
        if entry and entry.plugin:
            keys.append(key_of(self._host, "plugins", entry.plugin))
        return any(key in self._locked for key in keys)

    def _is_locked_here(self, name: str) -> bool:
        """Whether an item of the lock has the very folder that the copy would have."""
        return any(key_of(self._host, sort, name) in self._locked for sort in ("skills", "plugins"))

    def _sync_or_report(self, name: str, originals: SkillFolders) -> Step:
        copy = Folder(self._change, os.path.join(self._folder, name))
        try:
            step = self._sync(name, copy, originals)
        except SkillyardError as error:
            path = error.place.path if isinstance(error, FileError) else copy.path
            found = Diagnostic(error.code, "error", error.message, path, help=error.help)
            self._change.notes.append(found)
            return Step(name, "conflict", copy.path)
        if self._options.is_check and step.action != "unchanged":
            problem = f"the copy of `{name}` is out of date"
            found = Diagnostic("drift", "error", problem, copy.path, help="run `skillyard sync`")
            self._change.notes.append(found)
        return step

    def _sync(self, name: str, copy: Folder, originals: SkillFolders) -> Step:
        original = self._workspace.require_inside(os.path.join(self._source, name))
        if self._planned.exists(original) and _are_one(original, copy.path):
            # One is a link to the other, so there is no copy to keep.
            self._record.pop(name, None)
            return Step(name, "unchanged", copy.path)
        wanted: Bundle = {}
        if self._needs_copy(name):
            wanted = self._original_files(name, originals)
        elif not (self._is_leaving(original) or self._is_served_apart(name)):
            self._require_deleted(name, original)
        link = (
            self._folder
            if self._is_link
            else copy.link_among({*wanted, *self._record.get(name, ())})
        )
        if link:
            _require_same_through_link(copy, wanted, link)
            self._record.pop(name, None)
            return Step(name, "unchanged", copy.path, tuple(wanted))
        wanted = with_portable_marks(wanted)
        if wanted and originals.is_kept_from_git(name):
            wanted = _kept_from_git(wanted)
        return Step(name, self._copy(name, copy, wanted, original), copy.path, tuple(wanted))

    def _is_leaving(self, original: str) -> bool:
        return os.path.realpath(os.path.join(original, SKILL_FILE)) in self._change.leaving

    def _original_files(self, name: str, originals: SkillFolders) -> Bundle:
        """What came from a source is no secret of the user's, even if git ignores it."""
        original = Folder(self._change, os.path.realpath(os.path.join(self._source, name)))
        pinned = self._locked[name].files if name in self._locked else {}
        present = {file: self._change.read(original.locate(file)) for file in pinned}
        public = {file for file, found in present.items() if found and found.hash == pinned[file]}
        files = originals.files(name, public)
        for file, edit in self._edits.get(name, {}).items():
            if edit.new is None:
                files.pop(file, None)
            elif edit.old is None or file in files or file in public:
                files[file] = edit.new
        return files

    @cached_property
    def _edits(self) -> dict[str, dict[str, Edit]]:
        """What the change does to the files of each original."""
        top = os.path.realpath(self._source) + os.sep
        edits: dict[str, dict[str, Edit]] = {}
        for path, edit in self._change.edits.items():
            if path.startswith(top):
                name, *inside = path.removeprefix(top).split(os.sep)
                edits.setdefault(name, {})["/".join(inside)] = edit
        return edits

    def _require_deleted(self, name: str, original: str) -> None:
        """An original that is merely out of reach must not take its copy away."""
        if reason := self._out_of_reach(name, original):
            problem = f"the copy of `{name}` is kept: {reason}"
            raise FileError(
                "unreadable", problem, Place(original), "put it back, or delete the copy"
            )

    def _out_of_reach(self, name: str, original: str) -> str | None:
        main = os.path.join(original, SKILL_FILE)
        top = self._environment.top(self._options.globally)
        for path in ancestors(main, top):
            if os.path.islink(path) and not os.path.exists(path):
                return f"the link {path} leads nowhere"
        try:
            os.lstat(main)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            return f"its original cannot be read: {error.strerror}"
        else:
            return f"its original's {SKILL_FILE} is not a file"
        if name in self._locked:
            return "it is in the lock, and `skillyard install` has not put it in place"
        empty = (p for p in ancestors(original, top) if os.path.isdir(p) and not os.listdir(p))
        if any(_is_submodule(path, top) for path in empty):
            return "its original is in a submodule that is not checked out"
        return None

    def _copy(self, name: str, copy: Folder, wanted: Bundle, original: str) -> str:
        placed = self._record.get(name)
        # Line ends that only a checkout changed are no drift.
        exact = () if self._options.is_check else wanted
        changes, edited = reconcile(copy, placed or {}, wanted, exact=exact)
        is_leaving = not wanted and self._is_leaving(original)
        if is_leaving:
            # As with the original, only what was edited is worth keeping.
            copy.keep_in_trash(
                f"copies/{name}", copy.read(edited), f"what you edited in the copy of `{name}`"
            )
            changes.update(dict.fromkeys(edited))
        elif edited:
            problem = _conflict(edited[0], placed, wanted)
            help = f"carry what you want over to {original}, then delete the copy"
            raise FileError("edit_conflict", problem, Place(copy.locate(edited[0])), help)
        main = copy.locate(SKILL_FILE)
        breakage = self._load_check.breakage(
            name, main, self._change.read(main), changes.get(SKILL_FILE)
        )
        if breakage:
            raise FileError(breakage.code, breakage.message, breakage.place)
        if wanted:
            self._record[name] = hashes(wanted)
        else:
            self._record.pop(name, None)
            drop_guards(self._ledger, main, globally=self._options.globally)
            if not (is_leaving or self._is_served_apart(name)):
                copy.keep_in_trash(name, copy.read(changes), f"the last copy of `{name}`")
        copy.write(changes)
        self._copied.append((copy, wanted))
        if not changes:
            return "unchanged"
        return "copied" if wanted else "removed"


def _are_one(path: str, other: str) -> bool:
    return os.path.realpath(path) == os.path.realpath(other)


def _kept_from_git(files: Bundle) -> Bundle:
    """The files, with an ignore file that covers them all."""
    own = files.get(".gitignore", File(b""))
    rule = b"\n# Git ignores the original of this copy.\n*\n"
    return {**files, ".gitignore": own._replace(content=(own.data + rule).lstrip(b"\n"))}


def _require_same_through_link(copy: Folder, wanted: Bundle, link: str) -> None:
    """A link is the user's own way to keep a copy. It is never replaced or written through."""
    for name, file in wanted.items():
        path = copy.locate(name)
        theirs = read_file(path) if os.path.exists(path) else None
        if theirs is None or theirs.hash != file.hash:
            problem = "this link leads to something other than the original, and was left as it is"
            raise FileError(
                "link_in_the_way", problem, Place(link), "point it at the original, or delete it"
            )


def _is_submodule(path: str, top: str) -> bool:
    return relative(path, top) in submodule_paths(top)


def _conflict(name: str, placed: Mapping[str, str] | None, wanted: Bundle) -> str:
    if placed is None:
        return "this differs from the original, and no record says which is newer"
    if name in wanted and placed.get(name) != wanted[name].hash:
        return "this copy was edited, and so was the original"
    return "this copy was edited"
