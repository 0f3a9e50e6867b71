"""`publish`: a static site with both index formats, the same bytes for the same skills."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.errors import Diagnostic, FileError, NotFoundError, Place, SkillyardError
from skillyard.features.audit.auditing import audit_files
from skillyard.features.check.linting import check
from skillyard.features.rulebook import unsilenced
from skillyard.features.share.discovery import Item, fields_of, find_skills
from skillyard.features.share.git import scratch_repository
from skillyard.features.share.page import page
from skillyard.features.share.records import Options, Review, Shared, Step
from skillyard.features.share.review import require_no_errors
from skillyard.features.share.slots import Folder
from skillyard.features.share.three_way import reconcile
from skillyard.features.share.trees import folder_tree
from skillyard.features.writing import changing
from skillyard.formats.bundle import (
    Bundle,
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
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel
from skillyard.system.paths import ancestors
from skillyard.system.stored import Format
from skillyard.system.worktree import find_worktree
from skillyard.workspace import Workspace

_MANIFEST_NAME = ".skillyard-site.json"
_MANIFEST = Format("files", 1, TEXT)
_DESCRIPTION_CHARS = 1024


def publish(
    workspace: Workspace,
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    title: str = "Skills",
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Check and audit the skills in `folder`, then write the site into `out`.

    The skills are the user's own, so it never asks for a review.
    """
    options = Options(
        dry_run=dry_run, yes=yes, accept_risk=accept_risk, review=review, on_progress=on_progress
    )
    environment = workspace.environment
    (named,) = environment.existing([folder])
    root = os.path.realpath(workspace.require_inside(named))
    site = os.path.realpath(workspace.require_inside(environment.resolve(os.fspath(out))))
    notes: list[Diagnostic] = []
    skills = _gather(workspace, root, site, notes)
    notes += _review(workspace, root, skills, options)
    files = dict(_site_files(skills, title))

    def write(change: Change) -> Shared:
        slot = Folder(change, site)
        _plan_site(slot, files)
        previewed = preview(change, [workspace.host])
        changed = bool(change.edits) and not dry_run
        if changed:
            apply(previewed)
        steps = tuple(_step(slot, skill) for skill in skills)
        return Shared(changed, steps, (*change.notes, *notes))

    return changing(workspace, write, globally=False, dry_run=dry_run)


def _plan_site(slot: Folder, files: Bundle) -> None:
    """The manifest lists what we wrote last time. No other file is replaced."""
    manifest = slot.read([_MANIFEST_NAME]).get(_MANIFEST_NAME)
    placed = _MANIFEST.parse(manifest.data, slot.locate(_MANIFEST_NAME)) if manifest else {}
    require_safe(placed)
    changes, foreign = reconcile(slot, placed, files, exact=files)
    if in_the_way := [name for name in foreign if name in files]:
        problem = "Skillyard did not write this file as it is, so nothing was published"
        raise FileError("name_taken", problem, Place(slot.locate(in_the_way[0])), "move it away")
    slot.write({**changes, _MANIFEST_NAME: File(_MANIFEST.encode(hashes(files)))})


def _step(slot: Folder, skill: Item) -> Step:
    path = slot.locate(f"{FOLDERS[1]}/{skill.key}")
    return Step(skill.key, "published", path, tuple(skill.files), resolved=version_of(skill.files))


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
