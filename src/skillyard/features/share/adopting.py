"""Takes over the `skills` CLI's lock, which has a hash for each skill and no commit."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from hashlib import sha256

from skillyard import limits
from skillyard.errors import Diagnostic, NotFoundError
from skillyard.features.share.discovery import Source, find_skills
from skillyard.features.share.fetching import Version
from skillyard.features.share.installation import Installation
from skillyard.features.share.sources import parse_source
from skillyard.formats.bundle import Bundle, hashes, require_names
from skillyard.formats.collation import locale_key
from skillyard.formats.shapes import TEXT, record
from skillyard.system.stored import Format

_KEYS = (
    "source",
    "sourceUrl",
    "sourceBaseUrl",
    "ref",
    "skillPath",
    "computedHash",
    "skillFolderHash",
)
_USERS_LOCK = ".skill-lock.json"
_FORMAT = Format("skills", 3, record("source", **dict.fromkeys(_KEYS, TEXT)))


def foreign_lock(work: Installation) -> str:
    folder = os.path.dirname(work.installed.lock)
    if not work.options.globally:
        return os.path.join(folder, "skills-lock.json")
    # That CLI uses the state folder only while `XDG_STATE_HOME` is set.
    environment = work.workspace.environment
    paths = [
        os.path.join(folder, _USERS_LOCK),
        environment.xdg_folder("STATE", "skills", _USERS_LOCK),
    ]
    if environment.variables.get("XDG_STATE_HOME"):
        paths.reverse()
    return next(filter(os.path.exists, paths), paths[0])


def computed_hash(files: Bundle) -> str:
    ordered = sorted(files, key=locale_key)
    return sha256(b"".join(name.encode() + files[name].data for name in ordered)).hexdigest()


def adopt_lock(work: Installation) -> None:
    path = foreign_lock(work)
    if not os.path.exists(path):
        raise NotFoundError(f"there is no {path} to adopt", code="lock_missing")
    entries = _FORMAT.read(path)
    require_names(entries)
    if not work.options.globally:
        work.workspace.trust.require(f"{path} names sources to fetch")
    for name in sorted(entries.keys() - work.installed.entries.keys()):
        if version := _locked_version(work, name, entries[name]):
            _adopt(work, name, version)
        else:
            problem = f"`{name}` is not adopted: its source no longer has the locked version"
            help = "move its folder away, then `skillyard add` it"
            work.change.notes.append(Diagnostic("lock_mismatch", "error", problem, path, help=help))


def _adopt(work: Installation, name: str, version: Version) -> None:
    present = work.installed.slot(name).read(version.files)
    if not present:
        work.put(name, version, "adopted")
        return
    # What is there stays, edited or not.
    missing = {path: file for path, file in version.files.items() if path not in present}
    work.place(name, version, missing)
    work.report(name, version.entry, "adopted")


def _locked_version(work: Installation, name: str, fields: Mapping[str, str]) -> Version | None:
    """The newest version that has the locked hash, or the very files that are installed."""
    wanted = fields.get("computedHash") or fields.get("skillFolderHash")
    slot = work.installed.slot(name)
    for version in _versions(work, name, fields):
        if computed_hash(version.files) == wanted:
            return version
        if hashes(slot.read(version.files)) == version.entry.files:
            return version
    return None


def _versions(work: Installation, name: str, fields: Mapping[str, str]) -> Iterator[Version]:
    """The skill as its source has it now, and then at each earlier commit."""
    fetcher = work.fetcher
    beside_lock = work.workspace.environment._replace(cwd=os.path.dirname(work.installed.lock))
    # For an index, the user's lock has one file's address in `sourceUrl`.
    source = fields.get("sourceBaseUrl") or fields.get("sourceUrl") or fields["source"]
    origin = parse_source(source, beside_lock)
    origin = origin._replace(ref=fields.get("ref") or origin.ref)
    folder = posixpath.dirname(fields.get("skillPath", "")) or origin.folder
    is_git = origin.type == "git"
    states = fetcher.history(origin, limits.ADOPT_COMMITS) if is_git else [fetcher.open(origin)]
    for opened in states:
        if opened.tree is None:
            yield fetcher.from_index(opened, [name])[name]
            continue
        try:
            (item,) = find_skills(Source(opened.tree, folder, name), [name])
        except NotFoundError:
            continue
        yield fetcher.pin(opened, item)
