"""`add`: takes skills, or a whole set-up, from a source."""

import re
from collections.abc import Sequence
from importlib import import_module
from threading import Thread

from skillyard.core.lock_keys import require_safe_keys
from skillyard.errors import Diagnostic, NotFoundError, UsageError
from skillyard.features.share.admission import Admission, is_installed
from skillyard.features.share.choosing import offer_of
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.naming import as_in_lock
from skillyard.features.share.offer import Offer, Wishes
from skillyard.features.share.pins import as_installed
from skillyard.features.share.records import Choose, Options, Review, Shared
from skillyard.features.share.sources import Origin, parse_source, with_part
from skillyard.formats.skill_names import NAME, tidy_name, wrong_form
from skillyard.formats.urls import without_secrets
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace


def add(
    workspace: Workspace,
    source: str,
    *,
    skills: Sequence[str] = (),
    pick: Sequence[str] = (),
    plugins: Sequence[str] = (),
    name: str | None = None,
    skills_only: bool = False,
    with_needs: bool = True,
    owner: str | None = None,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    ask: bool = False,
    choose: Choose | None = None,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Install what `source` offers, or only these `skills`, `plugins` and other parts in `pick`.

    `name` is another name for the one item that is asked for. `choose` is asked where the source
    offers several and none is named. Without `with_needs`, a skill brings no other skill.
    """
    options = Options(
        globally=globally,
        dry_run=dry_run,
        yes=yes,
        accept_risk=accept_risk,
        ask=ask,
        review=review,
        on_progress=on_progress,
    )
    origin = parse_source(source, workspace.environment)
    named = {*_as_list(skills), *filter(None, [origin.skill])}
    wishes = Wishes(
        named,
        _as_list(pick),
        _as_list(plugins),
        skills_only,
        name and name.removesuffix(".md"),
        with_needs,
    )
    _require_consistent(wishes)

    def add_all(work: Installation) -> Shared:
        offer = _fetch(work, as_in_lock(origin, work.installed.entries), wishes)
        if not offer.asked:
            raise _nothing_to_add(source, work)
        require_safe_keys({key: ["file"] for key in [*work.installed.entries, *offer.versions]})
        for key, (entry, files) in offer.versions.items():
            offer.versions[key] = as_installed(key, Version(entry._replace(owner=owner), files))
        admission = Admission(work, offer)
        if choose and len(offer.asked) > 1 and not (wishes.is_narrow or yes or dry_run):
            admission.narrow(choose)
        taken = admission.taken()
        for key in sorted(taken):
            _add_one(work, key, offer.versions[key])
            work.steps[key] = work.steps[key]._replace(needed_by=taken[key])
        result = finish(work)
        if not (globally or dry_run):
            work.pins.own_sources.remember(offer.versions[key].entry for key in taken)
        return result

    return with_installation(workspace, options, add_all)


def _as_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _require_consistent(wishes: Wishes) -> None:
    if wishes.skills_only and (wishes.parts or wishes.plugins):
        raise UsageError("--skills-only contradicts --pick and --plugin")
    if wishes.name is not None and not re.fullmatch(NAME, wishes.name):
        message = wrong_form(wishes.name)
        raise UsageError(message, code="name_form", help=f"try `{tidy_name(wishes.name)}`")


def _nothing_to_add(source: str, work: Installation) -> NotFoundError:
    left = [
        Diagnostic("left_behind", "warning", f"`{name}` stays behind: {reason}", help=help)
        for name, _, reason, help in work.left
    ]
    message = f"{without_secrets(source)} holds no skill"
    if left:
        message = f"nothing was taken from {without_secrets(source)}"
    return NotFoundError(message, code="source_empty", diagnostics=[*work.change.notes, *left])


def _fetch(work: Installation, origin: Origin, wishes: Wishes) -> Offer:
    # Importing the audit takes as long as a small fetch, which mostly waits.
    importing = Thread(target=import_module, args=["skillyard.features.audit.auditing"])
    importing.start()
    try:
        return offer_of(work, work.fetcher.open(with_part(origin)), wishes)
    finally:
        importing.join()


def _add_one(work: Installation, key: str, version: Version) -> None:
    old = work.installed.entries.get(key)
    if old is None:
        work.put(key, version, "added")
    elif is_installed(work, key, version.entry):
        work.report(key, old, "unchanged")
        if work.options.ask:
            work.guarded.add(key)
    else:
        work.put(key, version, "updated")
