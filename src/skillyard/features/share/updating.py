"""`update`, `rollback` and `remove`: moving an installed item forward, back or out."""

import os
from collections.abc import Mapping
from typing import Any

from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, NotFoundError
from skillyard.features.share.fetching import Opened, Version
from skillyard.features.share.installation import as_installed, installation
from skillyard.features.share.records import Options, Shared
from skillyard.workspace import Workspace


def update(workspace: Workspace, *names: str, **settings: Any) -> Shared:
    """Move these items, or all, to what their sources have now. A pinned commit stays."""
    with installation(workspace, Options(**settings)) as work:
        entries = work.named(names)
        moving = {key: entry for key, entry in entries.items() if entry.ref != entry.resolved}
        work.steps += (work.step(k, e, "pinned") for k, e in entries.items() if k not in moving)
        for opened, group in work.sources(moving, as_locked=False):
            doubtful = _maybe_changed(opened, group)
            versions = work.fetcher.again(opened, doubtful)
            for key, old in group.items():
                new = as_installed(key, versions[key]) if key in versions else None
                if new and (new.entry.files, new.entry.executable) != (old.files, old.executable):
                    work.put(key, new, "updated")
                    continue
                work.steps.append(work.step(key, old, "unchanged"))
                if key in doubtful and not new:
                    problem = f"`{key}` is no longer at `{old.path}` in {old.source}, and is kept"
                    work.notes.append(Diagnostic("source_dropped", "warning", problem, work.lock))
        return work.finish()


def _maybe_changed(opened: Opened, entries: Mapping[str, Entry]) -> dict[str, Entry]:
    marks = {listed.name: listed.digest or listed.version for listed in opened.listed}
    return {
        key: entry
        for key, entry in entries.items()
        if (opened.commit or marks.get(key) or "") not in (entry.resolved, entry.version)
    }


def rollback(workspace: Workspace, name: str, **settings: Any) -> Shared:
    """Put back the version before the last update or removal, offline."""
    with installation(workspace, Options(**settings)) as work:
        if not ((entry := work.archive.before(name)) and (files := work.archive.files(entry))):
            work.named([name])
            help = "restore the lock from version control, then run `skillyard install`"
            message = f"this machine has no earlier version of `{name}`"
            raise NotFoundError(message, code="no_earlier_version", help=help)
        work.put(name, Version(entry, files), "restored", is_reviewed=True)
        return work.finish()


def remove(workspace: Workspace, name: str, *more: str, **settings: Any) -> Shared:
    """Delete the installed files alone. An edited one is kept in Skillyard's trash."""
    with installation(workspace, Options(**settings)) as work:
        for key, entry in work.named([name, *more]).items():
            slot = work.slot(key)
            present = slot.read(entry.files)
            edited = {n: file for n, file in present.items() if file.hash != entry.files[n]}
            for file_name, file in edited.items():
                kept = os.path.join(work.disk.trash, *key.split("/"), *file_name.split("/"))
                work.disk.write(kept, file)
                problem = f"your edited {file_name} is kept at {kept}"
                work.notes.append(Diagnostic("edit_kept", "warning", problem))
            if not (edited or work.options.dry_run) and len(present) == len(entry.files):
                work.archive.keep(entry, present)
            slot.write(dict.fromkeys(present))
            work.archive.note(key, work.entries.pop(key), None)
            work.steps.append(work.step(key, entry, "removed"))
        return work.finish()
