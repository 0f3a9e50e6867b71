"""`publish`: a static site with both index formats, the same bytes for the same skills."""

import os
import re
from collections.abc import Sequence
from functools import partial

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.errors import Diagnostic, FileError, NotFoundError, Place, SkillyardError
from skillyard.features.audit.auditing import audit_files
from skillyard.features.check.linting import check
from skillyard.features.publish.site import LOOSE_FOLDER, description_of, site_files
from skillyard.features.rulebook import unsilenced
from skillyard.features.share.discovery import Item, find_skills
from skillyard.features.share.originals import public_tree, restrict_copies
from skillyard.features.share.records import Options, Review, Shared, Step
from skillyard.features.share.review import require_no_errors
from skillyard.features.share.slots import Folder
from skillyard.features.share.three_way import reconcile
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats.bundle import Bundle, File, hashes, require_safe, version_of
from skillyard.formats.shapes import TEXT
from skillyard.formats.skill_names import NAME
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel
from skillyard.system.stored import Format
from skillyard.workspace import Workspace

_MANIFEST_NAME = ".skillyard-site.json"
_MANIFEST = Format("files", 1, TEXT)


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
    files = site_files(skills, title)

    def write(change: Change) -> Shared:
        slot = Folder(change, site)
        _plan_site(change, slot, files)
        previewed = preview(change, hosts_to_protect(workspace))
        changed = bool(change.edits) and not dry_run
        if changed:
            apply(previewed)
        if not dry_run:
            restrict_copies(slot, files)
        steps = tuple(_step(slot, skill) for skill in skills)
        return Shared(changed, steps, (*change.notes, *notes))

    return changing(workspace, write, globally=False, dry_run=dry_run)


def _plan_site(change: Change, slot: Folder, files: Bundle) -> None:
    """The manifest lists what we wrote last time. No other file is replaced."""
    manifest = slot.read([_MANIFEST_NAME]).get(_MANIFEST_NAME)
    placed = _MANIFEST.parse(manifest.data, slot.locate(_MANIFEST_NAME)) if manifest else {}
    require_safe(placed)
    changes, foreign = reconcile(slot, placed, files, exact=files)
    for name in foreign:
        if name in files:
            problem = "Skillyard did not write this file as it is, so nothing was published"
            raise FileError("name_taken", problem, Place(slot.locate(name)), "move it away")
    slot.write(changes)
    slot.write({_MANIFEST_NAME: File(_MANIFEST.encode(hashes(files)))})


def _step(slot: Folder, skill: Item) -> Step:
    path = slot.locate(f"{LOOSE_FOLDER}/{skill.key}")
    return Step(skill.key, "published", path, tuple(skill.files), resolved=version_of(skill.files))


def _gather(workspace: Workspace, root: str, site: str, notes: list[Diagnostic]) -> list[Item]:
    """The skills in `root`, without their private files and their links to the outside."""

    def leave_out(link: str) -> None:
        problem = "left out: this link leads outside"
        notes.append(Diagnostic("link_escapes", "warning", problem, os.path.join(root, link)))

    tree = public_tree(root, workspace.environment, notes, skipped={site})
    tree.on_escape = leave_out
    found = find_skills(tree, "", os.path.basename(root))
    skills = sorted(skill for skill in found if SKILL_FILE in skill.files)
    if not skills:
        message = f"{root} holds no skill, apart from any that git ignores"
        raise NotFoundError(message, code="source_empty", diagnostics=notes)
    return skills


def _review(
    workspace: Workspace, root: str, skills: Sequence[Item], options: Options
) -> list[Diagnostic]:
    """Raises if anything stops the site. Gives the other findings, as warnings."""
    checked = _check(workspace, root, skills)
    audited: list[Diagnostic] = []
    for done, findings in enumerate(in_parallel(partial(_audit, root), skills), start=1):
        audited.extend(findings)
        options.on_progress(done, len(skills))
    # No option and no preference lets a secret through.
    # Not even one that the audit takes for made up: it may be wrong, and a site is public.
    secrets = [f._replace(severity="error") for f in audited if f.code == "embedded_secret"]
    errors = [found for found in (*checked, *secrets) if found.severity == "error"]
    if errors:
        raise SkillyardError("nothing was published", code="publish_refused", diagnostics=errors)
    wanted = list(filter(unsilenced((), workspace.environment), audited))
    require_no_errors(wanted, options)
    return [found._replace(severity="warning") for found in (*checked, *wanted)]


def _check(workspace: Workspace, root: str, skills: Sequence[Item]) -> list[Diagnostic]:
    folders = [_folder_of(root, skill) for skill in skills]
    found = list(check(workspace.as_host(workspace.host.id), *folders).diagnostics)
    for skill in skills:
        # The `skills` CLI refuses a whole index over one such entry.
        if not (re.fullmatch(NAME, skill.key) and description_of(skill)):
            problem = "an index needs a description, and a name of a-z, 0-9 and single hyphens"
            path = os.path.join(_folder_of(root, skill), SKILL_FILE)
            found.append(Diagnostic("name_form", "error", problem, path))
    return found


def _audit(root: str, skill: Item) -> tuple[Diagnostic, ...]:
    folder = _folder_of(root, skill)
    files = {os.path.join(folder, name): file.data for name, file in skill.files.items()}
    return audit_files(skill.key, folder, files, lambda found: True).findings


def _folder_of(root: str, skill: Item) -> str:
    return os.path.normpath(os.path.join(root, skill.path))
