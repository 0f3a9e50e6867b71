"""`publish`: a static site with both index formats, the same bytes for the same skills."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillyard.errors import Diagnostic, FileError, NotFoundError, Place, SkillyardError
from skillyard.features.audit.auditing import audit_files
from skillyard.features.check.linting import check
from skillyard.features.rulebook import unsilenced
from skillyard.features.share.discovery import Item, fields_of, find_skills
from skillyard.features.share.git import scratch_repository
from skillyard.features.share.page import page
from skillyard.features.share.records import Options, Shared, Step
from skillyard.features.share.review import require_no_errors
from skillyard.features.share.slots import Folder, reconcile
from skillyard.features.share.trees import folder_tree
from skillyard.formats.bundle import (
    File,
    digest_of,
    hashes,
    pack,
    require_safe,
    short_version,
    version_of,
)
from skillyard.formats.index import FOLDERS, SCHEMA
from skillyard.formats.shapes import TEXT
from skillyard.formats.skill_names import NAME
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel
from skillyard.system.paths import ancestors
from skillyard.system.stored import read_stored, stored_bytes
from skillyard.system.transaction import transaction
from skillyard.system.worktree import find_worktree
from skillyard.workspace import Workspace

_MANIFEST = ".skillyard-site.json"
_VERSION = 1
_DESCRIPTION_CHARS = 1024


def publish(
    workspace: Workspace,
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    title: str = "Skills",
    **settings: Any,
) -> Shared:
    """Check and audit the skills in `folder`, then write the site into `out`."""
    environment, options, notes = workspace.environment, Options(**settings), list[Diagnostic]()
    root = os.path.realpath(workspace.require_inside(*environment.existing([folder])))
    site = os.path.realpath(workspace.require_inside(environment.resolve(os.fspath(out))))
    skills = _gather(workspace, root, site, notes)
    notes += _review(workspace, root, skills, options)
    files = dict(_site_files(skills, title))
    base = next(filter(os.path.isdir, ancestors(site)))
    with transaction(base, environment.own_folder("STATE"), is_dry=options.dry_run) as disk:
        slot = Folder(disk, site)
        before = read_stored(slot.locate(_MANIFEST), "files", _VERSION, TEXT)
        require_safe(before)
        changes, foreign = reconcile(slot, before, files)
        for name in (name for name in foreign if name in files):
            problem = "Skillyard did not write this file as it is, so nothing was published"
            raise FileError("name_taken", problem, Place(slot.locate(name)), "move it away")
        slot.write({**changes, _MANIFEST: File(stored_bytes("files", _VERSION, hashes(files)))})
        if is_change := bool(disk.writes) and not options.dry_run:
            disk.commit()
    steps = (
        Step(
            key,
            "published",
            slot.locate(f"{FOLDERS[1]}/{key}"),
            tuple(own),
            resolved=version_of(own),
        )
        for key, _, own in skills
    )
    return Shared(is_change, tuple(steps), tuple(notes))


def _gather(workspace: Workspace, root: str, site: str, notes: list[Diagnostic]) -> list[Item]:
    with scratch_repository(workspace.environment) as repository:
        ignored = repository.ignored(find_worktree(root, workspace.environment.files) or root, root)
    tree = folder_tree(root, {*ignored, site})

    def leave_out(link: str) -> None:
        problem = "left out: this link leads outside"
        notes.append(Diagnostic("link_escapes", "warning", problem, os.path.join(root, link)))

    tree.on_escape = leave_out
    is_ignored = not ignored.isdisjoint(ancestors(root))
    skills = [] if is_ignored else find_skills(tree, "", os.path.basename(root))
    if not (skills := sorted(skill for skill in skills if SKILL_FILE in skill.files)):
        message = f"{root} holds no skill, apart from any that git ignores"
        raise NotFoundError(message, code="source_empty", diagnostics=notes)
    return skills


def _review(
    workspace: Workspace, root: str, skills: Sequence[Item], options: Options
) -> list[Diagnostic]:
    folders = [os.path.normpath(os.path.join(root, skill.path)) for skill in skills]
    checked, audited = list(check(workspace, *folders).diagnostics), list[Diagnostic]()
    for folder, skill in zip(folders, skills, strict=True):
        # The `skills` CLI refuses a whole index over one such entry.
        if not (re.fullmatch(NAME, skill.key) and _description(skill)):
            problem = "an index needs a description, and a name of a-z, 0-9 and single hyphens"
            checked.append(
                Diagnostic("name_form", "error", problem, os.path.join(folder, SKILL_FILE))
            )

    def audit(skill: Item) -> tuple[Diagnostic, ...]:
        folder = os.path.normpath(os.path.join(root, skill.path))
        files = {os.path.join(folder, name): file.data for name, file in skill.files.items()}
        return audit_files(skill.key, folder, files, lambda found: True).findings

    for done, findings in enumerate(in_parallel(audit, skills), start=1):
        audited += findings
        options.on_progress(done, len(skills))
    secrets = [found for found in audited if found.code == "embedded_secret"]
    if errors := [found for found in (*checked, *secrets) if found.severity == "error"]:
        raise SkillyardError("nothing was published", code="publish_refused", diagnostics=errors)
    audited = list(filter(unsilenced((), workspace.environment), audited))
    require_no_errors(audited, options)
    return [found._replace(severity="warning") for found in (*checked, *audited)]


def _description(skill: Item) -> str:
    description = fields_of(skill.files).get("description")
    return description.strip() if isinstance(description, str) else ""


def _site_files(skills: Sequence[Item], title: str) -> Iterator[tuple[str, File]]:
    loose, packed = [], []
    for skill in skills:
        name, archive = skill.key, pack(skill.files)
        # That limit counts UTF-16 units.
        short = _description(skill).encode("utf-16-le", "replace")[: _DESCRIPTION_CHARS * 2]
        entry = {"name": name, "description": short.decode("utf-16-le", "ignore")}
        loose.append({**entry, "files": sorted(skill.files), "version": short_version(skill.files)})
        packed.append(
            {**loose[-1], "type": "archive", "url": f"{name}.tar.gz", "digest": digest_of(archive)}
        )
        yield f"{FOLDERS[0]}/{name}.tar.gz", File(archive)
        for folder in FOLDERS:
            yield from ((f"{folder}/{name}/{path}", file) for path, file in skill.files.items())
    indexes = {"$schema": SCHEMA, "skills": packed}, {"skills": loose}
    for folder, index in zip(FOLDERS, indexes, strict=True):
        yield f"{folder}/index.json", File(f"{json.dumps(index, indent=2)}\n".encode())
    yield "index.html", File(page(title, loose).encode())
    # Without it, GitHub Pages leaves out folders that start with a dot.
    yield ".nojekyll", File(b"")
