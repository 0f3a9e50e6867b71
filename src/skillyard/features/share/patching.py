"""`patch`: records the edits made to an installed item, so that they last."""

import os
from collections.abc import Sequence
from functools import partial

from skillyard.core.lock_keys import Key
from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.naming import keys_of_item
from skillyard.features.share.originals import public_tree
from skillyard.features.share.records import Options, Shared
from skillyard.features.share.review import bundle_diff
from skillyard.formats.bundle import Bundle
from skillyard.formats.secrets import masked
from skillyard.workspace import Workspace


def patch(
    workspace: Workspace, name: str, *more: str, globally: bool = False, dry_run: bool = False
) -> Shared:
    """Record how these items differ from their sources. One that no longer does loses its patch."""
    options = Options(globally=globally, dry_run=dry_run)
    return with_installation(workspace, options, partial(_patch_all, [name, *more]))


def _patch_all(names: Sequence[str], work: Installation) -> Shared:
    for key, entry in work.installed.named(names).items():
        _patch(work, key, entry)
    return finish(work)


def _patch(work: Installation, key: str, entry: Entry) -> None:
    slot = work.installed.slot(key)
    if work.installed.placements.get(key).now not in (None, entry) or not slot.read([slot.main]):
        message = f"`{key}` is missing, or is not at the lock's version"
        raise SkillyardError(message, code="drift", help="run `skillyard update` for it first")
    published = work.pins.exact({key: entry.as_published})[key]
    edited = _as_it_is(work, key, entry)
    _require_no_secret(key, published, edited)
    new = work.installed.patches.record(key, entry, published, edited)
    if new == entry:
        work.report(key, entry, "unchanged")
        return
    work.place(key, Version(new, edited), {})
    work.to_keep.append(Version(new.as_published, published))
    diff = bundle_diff(slot, published, edited)
    work.report(key, new, "patched" if new.patch else "unpatched", diff)
    for other in keys_of_item(entry.plugin, work.installed.entries) if entry.plugin else ():
        if Key.of(other).is_plugin and not work.installed.entries[other].patch:
            problem = f"the plugin's own host loads `{key}` from here, without this edit"
            help = f"make it here too, and run `skillyard patch {other}`"
            path = work.installed.path(other)
            work.change.notes.append(Diagnostic("not_patched", "warning", problem, path, help=help))


def _as_it_is(work: Installation, key: str, entry: Entry) -> Bundle:
    """Its own files, and those that were added to its folder and are not private."""
    slot = work.installed.slot(key)
    names = {*entry.files, *entry.unpatched}
    if Key.of(key).is_folder:
        tree = public_tree(slot.path, work.workspace.environment, [])
        names.update(tree.paths)
    files = slot.read(sorted(names))
    if os.name != "nt":
        return files
    # Windows has no run bits, so those in the lock stay.
    return {n: file._replace(is_executable=n in entry.executable) for n, file in files.items()}


def _require_no_secret(key: str, published: Bundle, edited: Bundle) -> None:
    for name, file in edited.items():
        known = set(published[name].data.splitlines()) if name in published else set()
        added = b"\n".join(line for line in file.data.splitlines() if line not in known)
        text = added.decode(errors="replace")
        if masked(text) != text:
            message = f"your edit to `{name}` in `{key}` holds a secret, and a patch is committed"
            help = "take it from an environment variable instead"
            raise SkillyardError(message, code="embedded_secret", help=help)
