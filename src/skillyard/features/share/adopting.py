"""Takes over the `skills` CLI's lock, which has a hash for each skill and no commit."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from hashlib import sha256

from skillyard import limits
from skillyard.errors import Diagnostic, NotFoundError
from skillyard.features.share.discovery import find_skills
from skillyard.features.share.fetching import Version
from skillyard.features.share.installation import Installation
from skillyard.features.share.sources import parse_source
from skillyard.formats.bundle import Bundle, hashes, require_names
from skillyard.formats.collation import locale_key
from skillyard.formats.shapes import TEXT, record
from skillyard.system.stored import read_stored

_NEWEST_FORMAT = 3
_KEYS = ("source", "sourceUrl", "ref", "skillPath", "computedHash", "skillFolderHash")
_ENTRY = record("source", **dict.fromkeys(_KEYS, TEXT))


def foreign_lock(work: Installation) -> str:
    name = ".skill-lock.json" if work.options.globally else "skills-lock.json"
    return os.path.join(os.path.dirname(work.lock), name)


def computed_hash(files: Bundle) -> str:
    ordered = sorted(files, key=locale_key)
    return sha256(b"".join(name.encode() + files[name].data for name in ordered)).hexdigest()


def adopt_lock(work: Installation) -> None:
    if not os.path.exists(path := foreign_lock(work)):
        raise NotFoundError(f"there is no {path} to adopt", code="lock_missing")
    entries = read_stored(path, "skills", _NEWEST_FORMAT, _ENTRY)
    require_names(entries)
    if not work.options.globally:
        work.workspace.trust.require(f"{path} names sources to fetch")
    for name in sorted(entries.keys() - work.entries.keys()):
        fields, slot = entries[name], work.slot(name)
        wanted = fields.get("computedHash") or fields.get("skillFolderHash")
        for version in _candidates(work, name, fields):
            present = slot.read(version.files)
            if computed_hash(version.files) == wanted or hashes(present) == version.entry.files:
                break
        else:
            problem = f"`{name}` is not adopted: its source no longer has the locked version"
            help = "move its folder away, then `skillyard add` it"
            work.notes.append(Diagnostic("lock_mismatch", "error", problem, path, help=help))
            continue
        if present:
            work.place(name, version, {n: f for n, f in version.files.items() if n not in present})
            work.steps.append(work.step(name, version.entry, "adopted"))
        else:
            work.put(name, version, "adopted")


def _candidates(work: Installation, name: str, fields: Mapping[str, str]) -> Iterator[Version]:
    """The skill as its source has it now, and then at each earlier commit."""
    fetcher, source = work.fetcher, fields.get("sourceUrl") or fields["source"]
    origin = parse_source(
        source, work.workspace.environment._replace(cwd=os.path.dirname(work.lock))
    )
    origin = origin._replace(ref=fields.get("ref") or origin.ref)
    is_git = origin.type == "git"
    for opened in (
        fetcher.history(origin, limits.ADOPT_COMMITS) if is_git else [fetcher.open(origin)]
    ):
        if not opened.tree:
            yield fetcher.from_index(opened, [name])[name]
            continue
        folder = posixpath.dirname(fields.get("skillPath", "")) or origin.folder
        try:
            yield fetcher.pin(opened, find_skills(opened.tree, folder, name, [name])[0])
        except NotFoundError:
            continue
