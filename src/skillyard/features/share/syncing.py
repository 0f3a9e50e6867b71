"""`sync`: real copies of the shared skills, in the folder of a host that does not read them."""

import os
from collections.abc import Mapping
from typing import Any

from skillyard.errors import Diagnostic, FileError, Place, SkillyardError
from skillyard.features.share.installation import changing
from skillyard.features.share.records import Options, Shared, Step
from skillyard.features.share.slots import Folder, reconcile
from skillyard.features.share.trees import folder_tree
from skillyard.formats.bundle import Bundle, File, hashes, require_safe
from skillyard.formats.shapes import TEXT, map_of
from skillyard.hosts.folders import mirror_folders
from skillyard.records.skills import SKILL_FILE
from skillyard.system.stored import read_stored, stored_bytes
from skillyard.system.transaction import Transaction
from skillyard.workspace import Workspace

# It lies with the copies, so it is committed or ignored along with them.
_RECORD = ".skillyard-sync.json"
_VERSION = 1


def sync(workspace: Workspace, *, check: bool = False, **settings: Any) -> Shared:
    """Bring the copies up to date. One that was edited is reported and left alone."""
    options = Options(**settings)
    options = options._replace(dry_run=options.dry_run or check)
    with changing(workspace, options) as disk:
        source = workspace.require_inside(workspace.environment.skills_folder(options.globally))
        mirror = mirror_folders(workspace.environment, globally=options.globally)[0]
        workspace.require_inside(os.path.dirname(mirror))
        names, record = _skills_in(source), _open_mirror(disk, source, mirror)
        before, steps, notes = dict(record), [], []
        for name in sorted({*names, *record}):
            copy = Folder(disk, os.path.join(mirror, name))
            try:
                original = workspace.require_inside(os.path.join(source, name))
                if not disk.is_link(copy.path) and _is_linked_back(original, copy.path, mirror):
                    record.pop(name, None)
                    continue
                wanted = folder_tree(original).bundles([""])[0] if name in names else {}
                action = _copy(disk, copy, record.get(name), wanted, original)
            except SkillyardError as error:
                if os.path.islink(mirror):
                    raise  # Replacing the link would take this skill away from the host.
                path = error.place.path if isinstance(error, FileError) else copy.path
                notes.append(Diagnostic(error.code, "error", error.message, path, help=error.help))
                steps.append(Step(name, "conflict", copy.path))
                continue
            record[name] = hashes(wanted)
            steps.append(Step(name, action, copy.path, tuple(wanted)))
            if check and action != "unchanged":
                problem, help = f"the copy of `{name}` is out of date", "run `skillyard sync`"
                notes.append(Diagnostic("drift", "error", problem, copy.path, help=help))
        is_change = bool(disk.writes) and not options.dry_run
        if (record := {name: files for name, files in record.items() if files}) != before:
            text = File(stored_bytes("skills", _VERSION, record)) if record else None
            disk.write(os.path.join(mirror, _RECORD), text)
        if disk.writes and not options.dry_run:
            disk.commit()
        workspace.refresh()
        return Shared(is_change, tuple(steps), tuple(notes))


def _is_linked_back(original: str, copy: str, mirror: str) -> bool:
    """Whether the supposed copy is the real skill, and the original only a link to it."""
    return (
        not os.path.islink(mirror)
        and os.path.realpath(original) == os.path.realpath(copy)
        and os.path.exists(copy)
    )


def _skills_in(folder: str) -> set[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return {name for name in names if os.path.isfile(os.path.join(folder, name, SKILL_FILE))}


def _open_mirror(disk: Transaction, source: str, mirror: str) -> dict[str, Any]:
    """The hashes of what was last copied there."""
    if not os.path.islink(mirror):
        record = read_stored(os.path.join(mirror, _RECORD), "skills", _VERSION, map_of(TEXT))
        require_safe(f"{name}/{file}" for name, files in record.items() for file in files or "_")
        return record
    if others := sorted(_skills_in(mirror) - _skills_in(source)):
        problem = f"this link also brings in `{others[0]}`, which replacing it would take away"
        raise FileError("link_in_the_way", problem, Place(mirror), f"move that skill to {source}")
    disk.unlink(mirror)
    return {}


def _copy(
    disk: Transaction, copy: Folder, before: Mapping[str, str] | None, wanted: Bundle, original: str
) -> str:
    if wanted and disk.is_link(copy.path):
        disk.unlink(copy.path)
    changes, edited = reconcile(copy, before or {}, wanted)
    if edited:
        name = edited[0]
        is_both = name in wanted and before and before.get(name) != wanted[name].hash
        if before is None:
            problem = "this differs from the original, and no record says which is newer"
        else:
            problem = "this copy was edited" + ", and so was the original" * bool(is_both)
        help = f"carry what you want over to {original}, then delete the copy"
        raise FileError("edit_conflict", problem, Place(copy.locate(name)), help)
    for name, file in copy.read([] if wanted else changes).items():
        disk.write(os.path.join(disk.trash, os.path.basename(copy.path), *name.split("/")), file)
    copy.write(changes)
    return "unchanged" if not changes else "copied" if wanted else "removed"
