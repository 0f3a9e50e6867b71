"""The findings of `check` and `audit` that a change brings."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from skillyard.core.project_settings import acceptances
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.accepted import Accepted
from skillyard.features.check.findings import Scope, findings_of, linted_skills
from skillyard.features.check.references import References
from skillyard.features.check.references.documents import Origin
from skillyard.features.diff.holdings import Holdings
from skillyard.features.diff.settled import SettledTexts, Surroundings
from skillyard.features.diff.sides import Side, Sides
from skillyard.features.subjects import Subjects
from skillyard.records.items import Item
from skillyard.records.skills import SkillFile
from skillyard.workspace import Workspace


class NewFindings:
    """`accepted` gathers the findings that would be new, had the base not accepted them."""

    def __init__(self, sides: Sides, is_trusted: Callable[[], bool]) -> None:
        self.accepted: set[Diagnostic] = set()
        self.gaps: list[Diagnostic] = []
        self._sides = sides
        self._is_trusted = is_trusted
        self._surroundings = Surroundings(sides)
        self._head_references = References(sides.head.environment, is_newer=True)
        self._base_references = References(sides.base.environment, newer=self._head_references)

    def of_check(self, old: Holdings, new: Holdings) -> list[Diagnostic]:
        untouched = self._untouched_skills(old, new)
        before = Scope(nested=old.nested, unlinted=untouched)
        after = Scope(nested=new.nested, unlinted=untouched)
        if self._surroundings.are_worth_comparing(len(untouched)):
            settled = SettledTexts(self._surroundings, lambda: self._old_texts(old))
            before = before._replace(is_settled=settled.on_base)
            after = after._replace(is_settled=settled.on_head)
        found = _checked(new.view, after, self._head_references)
        return self._new(_checked(old.view, before, self._base_references), found) if found else []

    def of_audit(
        self, old: Workspace, new: Workspace, touched: Sequence[tuple[Item | None, Item]]
    ) -> list[Diagnostic]:
        """What has not changed can have no new finding, so it is not read."""
        refused = (f.path for f in new.view.registry.problems if f.severity == "error" and f.path)
        dropped = [path for path in dict.fromkeys(refused) if self._sides.changed(path)]
        after, gaps = _audited(new, [item for _, item in touched], dropped)
        self.gaps += gaps
        if not after:
            return []
        before, _ = _audited(old, [item for item, _ in touched if item], dropped)
        return self._new(before, after)

    def of_skills(self, old: Workspace, new: Workspace, paths: list[str]) -> list[Diagnostic]:
        after, gaps = _audited(new, [], paths)
        self.gaps += gaps
        return self._new(_audited(old, [], paths)[0], after) if after else []

    def _old_texts(self, old: Holdings) -> Iterable[tuple[Origin, str]]:
        return self._base_references.documents(old.view, linted_skills(old.view), old.nested).read()

    def _untouched_skills(self, old: Holdings, new: Holdings) -> set[str]:
        """A skill's own lint reads only its folder, so these have the same findings as before."""
        files = self._sides.head.files
        known = old.view.registry.winners

        def is_untouched(file: SkillFile) -> bool:
            if known.get(file.id) != file or file.home == file.location:
                return False
            # Outside the checkout nothing is compared, and a link there may lead back into it.
            return files.holds(files.realpath(file.home)) and not self._sides.changed(file.home)

        return {file.location for file in filter(is_untouched, new.view.registry.winners.values())}

    def _new(self, before: list[Diagnostic], after: list[Diagnostic]) -> list[Diagnostic]:
        base = self._sides.base
        head = self._sides.head
        before = list(dict.fromkeys(before))
        after = list(dict.fromkeys(after))
        # An edit ends an acceptance, so a finding that was accepted before can be new now.
        known = [found for found in before if not self._is_accepted(found, base)]
        covered = [found for found in after if self._is_accepted(found, head)]
        self.accepted.update(self._beyond(before, covered))
        return self._beyond(known, [found for found in after if found not in covered])

    def _beyond(self, old: list[Diagnostic], new: list[Diagnostic]) -> list[Diagnostic]:
        """Pairs the surest first, so that of several alike, the one that was added is left."""
        base = self._sides.base
        head = self._sides.head

        def on_same_text(found: Diagnostic, side: Side) -> object:
            return (found.path, _gist(found), _line_of(found, side))

        def in_same_file(found: Diagnostic, side: Side) -> object:
            return (found.path, _gist(found))

        def in_moved_file(found: Diagnostic, side: Side) -> object:
            path = found.path or ""
            if base.files.exists(path) and head.files.exists(path):
                return (side, found)
            return (os.path.basename(path), _gist(found), _line_of(found, side))

        for key in (on_same_text, in_same_file, in_moved_file):
            if old and new:
                old_keys = [key(found, base) for found in old]
                new_keys = [key(found, head) for found in new]
                old = _unmatched(old, old_keys, new_keys)
                new = _unmatched(new, new_keys, old_keys)
        return new

    def _is_accepted(self, found: Diagnostic, side: Side) -> bool:
        return self._accepted is not None and self._accepted.covers(found, side.files)

    @cached_property
    def _accepted(self) -> Accepted | None:
        environment = self._sides.base.environment
        try:
            if acceptances(environment) and self._is_trusted():
                return Accepted(environment)
        except FileError:
            pass  # The comparison of the acceptances reports it.
        return None


def _checked(view: View, scope: Scope, references: References) -> list[Diagnostic]:
    every = findings_of(view, scope, references).diagnostics
    return [found for found in every if found.severity != "info"]


def _audited(
    workspace: Workspace, items: list[Item], dropped: list[str]
) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """The findings in these items and skill files, and the gaps."""
    items = [item for item in items if item.place.path]
    if not (items or dropped):
        return [], []
    from skillyard.features.audit.auditing import audit_each
    from skillyard.features.audit.gaps import finding_gaps
    from skillyard.features.audit.targets import Targets

    targets = Targets(workspace.view)
    audits, _ = audit_each(workspace, targets.named(Subjects(items, dropped, [])))
    findings = [found for audited in audits for found in audited.findings]
    gaps = [*workspace.view.quoting.findings(targets.gaps), *finding_gaps(findings)]
    return [found for found in findings if found.severity != "info"], gaps


def _gist(found: Diagnostic) -> object:
    """Messages hold lines and counts, which move with any edit."""
    return (
        found.code,
        found.severity,
        re.sub(r"(?<!\w)\d[\d,]*", "", found.message),
        found.evidence,
    )


def _line_of(found: Diagnostic, side: Side) -> bytes | None:
    if not (found.path and found.line and os.path.isabs(found.path)):
        return None
    try:
        lines = side.files.read(found.path).split(b"\n", found.line)
    except FileError:
        return None
    return lines[found.line - 1].strip() if found.line <= len(lines) else None


def _unmatched(
    findings: list[Diagnostic], keys: list[object], others: Iterable[object]
) -> list[Diagnostic]:
    left = Counter(others)
    unmatched = []
    for found, key in zip(findings, keys, strict=True):
        left[key] -= 1
        if left[key] < 0:
            unmatched.append(found)
    return unmatched
