"""`publish`: a static site with both index formats, the same bytes for the same skills."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.errors import Diagnostic, FileError, Place, SkillyardError
from skillyard.features.accepted import AcceptedHere
from skillyard.features.check.linting import check
from skillyard.features.publish.addresses import site_address
from skillyard.features.publish.gathering import Skill, gather
from skillyard.features.publish.indexes import (
    archive_of,
    archive_path,
    archived_names,
    index_files,
    loose_files,
)
from skillyard.features.publish.pages import Pages
from skillyard.features.publish.profiles import Profile, profile_of
from skillyard.features.publish.reuse import Earlier, Made
from skillyard.features.rulebook import unsilenced
from skillyard.features.share.originals import restrict_copies
from skillyard.features.share.records import Options, Review, Shared, Step
from skillyard.features.share.review import require_no_errors
from skillyard.features.share.slots import Folder
from skillyard.features.share.three_way import reconcile
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats.bundle import Bundle, File, digest_of, hashes, require_safe, version_of
from skillyard.formats.index import LOOSE_FOLDER
from skillyard.formats.shapes import TEXT
from skillyard.formats.skill_names import NAME
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel
from skillyard.system.spool import Spool
from skillyard.system.stored import Format
from skillyard.workspace import Workspace

Result = TypeVar("Result")
_MANIFEST_NAME = ".skillyard-site.json"
_MANIFEST = Format("files", 1, TEXT)


def publish(
    workspace: Workspace,
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    title: str = "Skills",
    url: str | None = None,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Check and audit the skills in `folder`, then write the site into `out`.

    `url` is where the site will be. `review` is asked only about skills whose licence forbids
    passing them on. Without it, those are published with a warning.
    """
    options = Options(
        dry_run=dry_run, yes=yes, accept_risk=accept_risk, review=review, on_progress=on_progress
    )
    address = "" if url is None else site_address(url)
    environment = workspace.environment
    (named,) = environment.existing([folder])
    root = os.path.realpath(workspace.require_inside(named))
    site = os.path.realpath(workspace.require_inside(environment.resolve(os.fspath(out))))
    skills, left, notes = gather(root, site, environment)
    earlier = Earlier(environment.cache, site, skills, (title, address))
    found = _for_each(skills, earlier.is_whole, no_progress)
    made = {skill.name: earlier.made(skill) for skill, is_whole in found if is_whole}
    stale = [skill for skill in skills if skill.name not in made]
    profiles = {name: each.profile for name, each in made.items()}
    profiles |= {skill.name: each for skill, each in _for_each(stale, profile_of, on_progress)}
    notes += _judge(workspace, skills, profiles, options)
    notes += _confirm_licences(workspace, skills, site, options)
    pages = Pages({skill.name: set(skill.files) for skill in skills}, title, address)
    files = pages.front(skills, profiles)
    rendered = _for_each(stale, partial(_archive_and_pages, pages, profiles), on_progress)
    spool = Spool()
    for skill, own_files in rendered:
        own = spool.keep_all(own_files) | loose_files(skill)
        made[skill.name] = Made.of(profiles[skill.name], own)
        files |= own
    every_hash = {path: hash for each in made.values() for path, hash in each.hashes.items()}
    files |= index_files(skills, every_hash)
    every_hash |= hashes({path: file for path, file in files.items() if path not in every_hash})

    def write(change: Change) -> Shared:
        slot = Folder(change, site)
        gone = _plan_site(slot, files, every_hash)
        previewed = preview(change, hosts_to_protect(workspace))
        changed = bool(change.edits) and not dry_run
        if changed:
            apply(previewed)
        if not dry_run:
            restrict_copies(slot, files)
            earlier.keep(made)
        steps = [_step(site, skill) for skill in skills]
        steps += (Step(name, "removed", _place(site, name)) for name in sorted(gone))
        return Shared(changed, tuple(steps), (*change.notes, *notes), tuple(left))

    return changing(workspace, write, globally=False, dry_run=dry_run)


def _archive_and_pages(pages: Pages, profiles: Mapping[str, Profile], skill: Skill) -> Bundle:
    archive = archive_of(skill)
    own_pages = pages.of_skill(skill, profiles[skill.name], digest_of(archive.data))
    return {archive_path(skill.name): archive, **own_pages}


def _for_each(
    skills: Sequence[Skill], action: Callable[[Skill], Result], on_progress: Progress
) -> Iterator[tuple[Skill, Result]]:
    for count, pair in enumerate(zip(skills, in_parallel(action, skills), strict=True), start=1):
        on_progress(count, len(skills))
        yield pair


def _plan_site(slot: Folder, files: Bundle, every_hash: Mapping[str, str]) -> set[str]:
    """Write `files`, and leave the rest of `every_hash` as it is. Gives the skills that go.

    The manifest lists what we wrote last time. No other file is replaced.
    """
    manifest = slot.read([_MANIFEST_NAME]).get(_MANIFEST_NAME)
    placed = _MANIFEST.parse(manifest.data, slot.locate(_MANIFEST_NAME)) if manifest else {}
    touched = {path: placed[path] for path in placed if path in files or path not in every_hash}
    require_safe(touched)
    changes, foreign = reconcile(slot, touched, files, exact=files)
    for name in foreign:
        if name in files:
            problem = "Skillyard did not write this file as it is, so nothing was published"
            raise FileError("name_taken", problem, Place(slot.locate(name)), "move it away")
    slot.write(changes)
    slot.write({_MANIFEST_NAME: File(_MANIFEST.encode(dict(sorted(every_hash.items()))))})
    return archived_names(path for path, file in changes.items() if file is None)


def _place(site: str, name: str) -> str:
    return os.path.join(site, *LOOSE_FOLDER.split("/"), name)


def _step(site: str, skill: Skill) -> Step:
    path = _place(site, skill.name)
    return Step(skill.name, "published", path, tuple(skill.files), resolved=version_of(skill.files))


def _judge(
    workspace: Workspace, skills: Sequence[Skill], profiles: Mapping[str, Profile], options: Options
) -> list[Diagnostic]:
    """Raises if anything stops the site. Gives the other findings, as warnings."""
    checked = _check(workspace, skills)
    audited = [found for skill in skills for found in profiles[skill.name].findings]
    # No option and no preference lets a secret through.
    # Not even one that the audit takes for made up: it may be wrong, and a site is public.
    help = "take it out; in an example, write a placeholder such as YOUR_KEY"
    found_secrets = (found for found in audited if found.code == "embedded_secret")
    secrets = [found._replace(severity="error", help=help) for found in found_secrets]
    errors = [found for found in (*checked, *secrets) if found.severity == "error"]
    if errors:
        raise SkillyardError("nothing was published", code="publish_refused", diagnostics=errors)
    wanted = AcceptedHere(workspace).left_of(filter(unsilenced((), workspace.environment), audited))
    require_no_errors(wanted, options)
    return [found._replace(severity="warning") for found in (*checked, *wanted)]


def _check(workspace: Workspace, skills: Sequence[Skill]) -> list[Diagnostic]:
    folders = [skill.folder for skill in skills]
    found = list(check(workspace.as_host(workspace.host.id), *folders).diagnostics)
    for skill in skills:
        # The `skills` CLI refuses a whole index over one such entry.
        if not (re.fullmatch(NAME, skill.name) and skill.description):
            problem = "an index needs a description, and a name of a-z, 0-9 and single hyphens"
            path = os.path.join(skill.folder, SKILL_FILE)
            found.append(Diagnostic("name_form", "error", problem, path))
    return found


def _confirm_licences(
    workspace: Workspace, skills: Sequence[Skill], site: str, options: Options
) -> list[Diagnostic]:
    """Gives the warnings, unless the user has already been shown them and agreed."""
    restricted = [skill for skill in skills if skill.licence.restriction]
    warnings = list(map(_licence_warning, restricted))
    if not (restricted and options.review) or options.yes or options.dry_run:
        return warnings
    if notify := workspace.environment.notify:
        for warning in warnings:
            notify(f"warning: {warning.message}")
    if not options.review([_step(site, skill) for skill in restricted]):
        help = "move those skills out of the folder, or get their owner's permission"
        raise SkillyardError("nothing was published", code="approval_required", help=help)
    return [] if notify else warnings


def _licence_warning(skill: Skill) -> Diagnostic:
    problem = f"`{skill.name}` may not be yours to publish: {skill.licence.restriction}"
    help = "put the site online only if the skill is yours, or you have its owner's permission"
    path = os.path.join(skill.folder, SKILL_FILE)
    return Diagnostic("licence_forbids", "warning", problem, path, help=help)
