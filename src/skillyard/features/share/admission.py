"""Which of the items on offer go in. A skill that cannot is named, and does not stop the rest."""

import os
from collections.abc import Collection

from skillyard.core.lock_keys import Key
from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, FileError, Place, SkillyardError
from skillyard.features.share.choices import choice_of
from skillyard.features.share.installation import Installation, Unaudited
from skillyard.features.share.loading import LoadCheck
from skillyard.features.share.offer import Offer
from skillyard.features.share.records import Choose, Left
from skillyard.features.share.review import require_no_errors
from skillyard.features.switch.guards import can_guard
from skillyard.records.skills import SKILL_FILE


class Admission:
    def __init__(self, work: Installation, offer: Offer) -> None:
        self._work = work
        self._offer = offer
        self._asked = list(offer.asked)
        keys = [*offer.versions, *work.installed.entries]
        self._plugins = [key for key in keys if Key.of(key).is_plugin]
        self._load_check = LoadCheck(work.hosts, work.workspace.environment)
        wanted = offer.with_needs(offer.asked)
        fresh = [key for key in wanted if not is_installed(work, key, offer.versions[key].entry)]
        self._audits = work.audit([self._job(key) for key in fresh])

    def narrow(self, choose: Choose) -> None:
        """Let the user pick among those that are not installed yet."""
        work = self._work
        keys = [key for key in self._asked if key in self._audits]
        if len(keys) < 2:
            return
        work.change.was_reviewed = True
        chosen = set(choose([choice_of(work, self._offer, key, self._audits) for key in keys]))
        if not chosen:
            raise SkillyardError(
                "nothing was picked, so nothing was changed", code="approval_required"
            )
        self._asked = [key for key in self._asked if key in chosen or key not in keys]

    def taken(self) -> dict[str, str | None]:
        """Each key, with the one that it comes with. Raises if nothing that was asked for can."""
        wanted = self._offer.with_needs(self._asked)
        refusals = {key: error for key in wanted if (error := self._refusal(key))}
        for key in wanted:
            # A part is of no use without what it needs. A skill is only told what it lacks.
            for needed in self._offer.needs.get(key, ()):
                is_vital = not Key.of(key).is_folder or Key.of(needed).host
                if is_vital and needed in refusals:
                    refusals.setdefault(key, refusals[needed])
        taken = self._offer.with_needs(self._asked, refusals)
        if not taken and not self._work.options.dry_run:
            raise _together(list(refusals.values()))
        for key, error in refusals.items():
            self._leave(key, error)
        return taken

    def _job(self, key: str) -> Unaudited:
        new = self._offer.versions[key]
        old = self._work.installed.entries.get(key)
        base = self._work.pins.base(key, old) if old and old.origin == new.entry.origin else {}
        return Unaudited(key, base, new.files)

    def _refusal(self, key: str) -> SkillyardError | None:
        if key not in self._audits:
            return None
        try:
            self._require_free_name(key)
            if Key.of(key).sort == "skills":
                self._require_loadable(key)
                # The other parts of a set-up belong together, so an error in one stops them all.
                if self._offer.versions[key].entry.plugin is None:
                    require_no_errors(self._audits[key].findings, self._work.options)
                self._require_guard(key)
        except SkillyardError as error:
            return error
        return None

    def _require_free_name(self, key: str) -> None:
        installed = self._work.installed
        old = installed.entries.get(key)
        new = self._offer.versions[key].entry
        place = Place(installed.path(key))
        option = "--skill" if Key.of(key).sort == "skills" else "--pick"
        rename = f", or add this one with {option} {Key.of(key).without_host} --as NAME"
        rename = rename if Key.of(key).sort in ("skills", "agents", "commands") else ""
        if old is None and self._is_taken(key, new.files):
            problem = "Skillyard did not install this, so it is never replaced"
            raise FileError("name_taken", problem, place, f"move it away{rename}")
        if other := self._in_same_folder(key):
            problem = f"`{other}` has this folder too, through a link"
            raise FileError("name_taken", problem, place, "make that link a folder of its own")
        if old and (old.origin != new.origin or key in self._offer.displacing):
            inside = f"`{old.path}` in " if old.origin == new.origin else ""
            problem = f"`{key}` is installed from {inside}{old.source}"
            raise FileError("name_taken", problem, place, f"`skillyard remove {key}` first{rename}")

    def _in_same_folder(self, key: str) -> str | None:
        """A whole plugin, where its host's skills folder is a link to the shared one."""
        installed = self._work.installed
        for other in self._plugins if "/" not in key else ():
            if os.path.realpath(installed.path(other)) == os.path.realpath(installed.path(key)):
                return other
        return None

    def _is_taken(self, key: str, names: Collection[str]) -> bool:
        """Whether something of the user's stands where an item with these files would go."""
        installed = self._work.installed
        if installed.is_ours(key):
            return False
        # Our copy of a skill gives way to what the same source has for this very host.
        shared = installed.entries.get(Key.of(key).name)
        if shared and installed.copied_hashes(key):
            return shared.origin != self._offer.versions[key].entry.origin
        slot = installed.slot(key)
        # After `remove`, the folder stays if the user added files to it. They are not in the way.
        if Key.of(key).is_folder and not installed.placements.get(key).steps:
            return os.path.lexists(slot.path)
        return bool(slot.read(names))

    def _require_loadable(self, key: str) -> None:
        main = self._offer.versions[key].files.get(SKILL_FILE)
        path = self._work.installed.slot(key).locate(SKILL_FILE)
        is_new = key not in self._work.installed.entries
        if main and is_new and (fault := self._load_check.fault_in_all(path, main)):
            message = f"no host in use would load `{key}`: {fault}"
            raise SkillyardError(message, code="would_not_load", help="ask its author to mend that")

    def _require_guard(self, key: str) -> None:
        work = self._work
        options = work.options
        if not (options.yes and self._audits[key].findings) or options.accept_risk:
            return
        if not any(can_guard(h, work.workspace, globally=options.globally) for h in work.hosts):
            title = work.hosts[0].title
            message = (
                f"nobody has read its findings, and {title} cannot hold a project's skill back"
            )
            help = "review it at a terminal, without --yes; or add it with --accept-risk"
            findings = self._audits[key].findings
            raise SkillyardError(message, code="unsupported", help=help, diagnostics=findings)

    def _leave(self, key: str, error: SkillyardError) -> None:
        reason = error.message.removesuffix(", so nothing was changed")
        notes = self._work.change.notes
        self._work.left.append(Left(key, self._offer.versions[key].entry.path, reason, error.help))
        notes += (found for found in error.diagnostics if found not in notes)
        notes.append(
            Diagnostic(error.code, "error", f"`{key}` is not installed: {reason}", help=error.help)
        )


def is_installed(work: Installation, key: str, new: Entry) -> bool:
    """Whether this very version is in the lock and in place, with or without a patch."""
    old = work.installed.entries.get(key)
    if old is None or old.as_published != new._replace(owner=new.owner or old.owner):
        return False
    return work.installed.slot(key).read(old.files).keys() == old.files.keys()


def _together(errors: list[SkillyardError]) -> SkillyardError:
    first, *others = errors
    for error in others:
        first.diagnostics += (
            found for found in error.diagnostics if found not in first.diagnostics
        )
    return first
