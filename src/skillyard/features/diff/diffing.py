"""Compares what each host in use loads before and after a change."""

import os
from operator import attrgetter
from typing import Literal

from skillyard.core import project_settings
from skillyard.core.inventory import KINDS
from skillyard.errors import ConfigError, Diagnostic, FileError
from skillyard.features.check.copies import stand_ins_for_copies
from skillyard.features.diff.findings import NewFindings
from skillyard.features.diff.holdings import Holdings
from skillyard.features.diff.hosts import as_trusted, reviewed_hosts, with_sound_settings
from skillyard.features.diff.items import ItemChanges
from skillyard.features.diff.results import Diff, Finding, HostDiff, ItemChange
from skillyard.features.diff.settings import acceptance_changes, config_changes
from skillyard.features.diff.sides import Sides, open_sides
from skillyard.features.diff.verdicts import Verdicts
from skillyard.records.skills import SKILL_FILE
from skillyard.workspace import Workspace

# Each finding, with the command that reports it and the hosts that it holds for.
_Findings = dict[Diagnostic, tuple[Literal["check", "audit"], list[str]]]


def diff(workspace: Workspace, base: str | None = None, head: str | None = None) -> Diff:
    """What changes for the agent from `base`, by default HEAD, to `head` or the working tree.

    It reads straight from git, runs none of the project's code and makes no request.
    """
    with open_sides(workspace.environment, base, head) as sides:
        chooser = workspace
        if sides.head.commit:
            chooser = with_sound_settings(workspace, sides.head.environment, sides.base.environment)
        if chooser is not workspace:
            workspace = workspace.as_host(chooser.host.id)
        review = _Review(sides, NewFindings(sides, lambda: _is_trusted(workspace)))
        for each in reviewed_hosts(chooser, sides.base.environment, sides.head.environment):
            review.add(each)
        return review.result()


class _Review:
    def __init__(self, sides: Sides, new_findings: NewFindings) -> None:
        self._sides = sides
        self._new_findings = new_findings
        self._hosts: list[HostDiff] = []
        self._changes: list[ItemChange] = []
        self._findings: _Findings = {}
        self._gaps: list[Diagnostic] = []

    def add(self, workspace: Workspace) -> None:
        old = as_trusted(workspace, self._sides.base.environment)
        new = as_trusted(workspace, self._sides.head.environment)
        host = workspace.host
        known = {(fault.code, fault.path, fault.message) for fault in old.view.reader.fatal}
        stops = [f for f in new.view.reader.fatal if (f.code, f.path, f.message) not in known]
        if stops:
            agent = new.view.unchecked_setup.permissions.default_agent
            self._hosts.append(HostDiff(host.id, host.title, agent, stops=tuple(stops)))
            self._note(stops, "check", host.id)
            self._gap(f"{host.title} was not compared (it would not start)", stops[0])
            return
        self._overlook_faults(new, "it would not start, before or after")
        self._overlook_faults(old, "it would not start before")
        self._compare(old, new)

    def result(self) -> Diff:
        sides = self._sides
        acceptances = acceptance_changes(sides, self._gaps)
        own = os.path.join(sides.head.environment.project, project_settings.NAME)
        settings = tuple(config_changes(sides, [own]))
        ordered = sorted(self._distinct_findings().items(), key=lambda entry: _order(entry[0]))
        gaps = dict.fromkeys([*sides.gaps(), *self._gaps, *self._new_findings.gaps])
        return Diff(
            base=sides.base.commit,
            head=sides.head.commit,
            complete=not gaps,
            hosts=tuple(sorted(self._hosts, key=lambda host: not host.stops)),
            changes=tuple(self._changes),
            findings=tuple(Finding(*found, by, tuple(hosts)) for found, (by, hosts) in ordered),
            accepted=len(self._new_findings.accepted),
            acceptances=tuple(acceptances),
            settings=settings,
            diagnostics=(*(found for found, _ in ordered), *gaps),
        )

    def _distinct_findings(self) -> _Findings:
        """Of a finding in several copies of a file, one is shown, as in `check`."""
        stand_ins = stand_ins_for_copies(list(self._findings), self._sides.head.environment)
        distinct: _Findings = {}
        for found, (by, hosts) in self._findings.items():
            _, known = distinct.setdefault(stand_ins[found], (by, []))
            known += (host for host in hosts if host not in known)
        return distinct

    def _compare(self, old: Workspace, new: Workspace) -> None:
        sides = self._sides
        host = new.host
        before = Holdings(old, sides.nested, _agent(old, new))
        after = Holdings(new, sides.nested, _agent(new, old))
        verdicts = Verdicts(before, after)
        changes = []
        # Instructions come last, because git is still searching for the nested ones.
        for part in (attrgetter("parts"), attrgetter("instructions")):
            items = ItemChanges(sides, before, after, verdicts)
            now = part(after)  # First, since git need not be asked for what the disk has shown.
            changes += items.between(part(before), now)
            self._note(self._new_findings.of_audit(old, new, items.touched), "audit", host.id)
        changes.sort(key=lambda change: (KINDS.index(change.kind), change.id))
        self._changes += changes
        self._hosts.append(
            HostDiff(
                host.id,
                host.title,
                after.agent,
                before=before.census.tokens,
                after=after.census.tokens,
                tokens=after.census.tokens - before.census.tokens,
                rules=tuple(verdicts.of_tools()),
                configs=tuple(
                    config_changes(sides, [*old.view.reader.paths, *new.view.reader.paths])
                ),
            )
        )
        self._note(self._new_findings.of_check(before, after), "check", host.id)
        self._note_gaps(before, after, changes)
        self._note_nested_skills(old, new)

    def _note_nested_skills(self, old: Workspace, new: Workspace) -> None:
        """The host adds these only as it works, so they have no row. They are audited even so."""
        root = new.view.unchecked_setup.skills.nested_root
        if root is None:
            return
        files = self._sides.head.files
        folders = self._sides.nested.folders([SKILL_FILE], files)
        roots = (os.path.normpath(os.path.join(folder, root)) for folder in folders)
        skills = (os.path.join(each, name) for each in roots for name in files.names(each))
        paths = (os.path.join(skill, SKILL_FILE) for skill in skills if self._sides.changed(skill))
        changed = list(filter(files.is_file, paths))
        for path in changed:
            name = os.path.basename(os.path.dirname(path))
            problem = f"the changed skill `{name}` was not sized (it arrives later)"
            self._gaps.append(Diagnostic("not_evaluated", "info", problem, path))
        self._note(self._new_findings.of_skills(old, new, changed), "audit", new.host.id)

    def _note_gaps(self, before: Holdings, after: Holdings, changes: list[ItemChange]) -> None:
        """What is unknown and the same on both sides cannot hide a difference."""
        rows = (row for change in changes for row in (change.before, change.after) if row)
        unsized = {(row.location, row.line) for row in rows if row.tokens is None}
        old = [found for found in before.census.diagnostics() if found.is_gap]
        new = [found for found in after.census.diagnostics() if found.is_gap]
        shared = {gap.message for gap in old} & {gap.message for gap in new}
        unread = {
            fault.path
            for view in (before.view, after.view)
            for fault in (*view.reader.unread, *view.registry.problems, *view.instructions.notes)
            if fault.code in ("limit_exceeded", "unreadable")
        }
        gaps: dict[str, Diagnostic] = {}
        for gap in (*new, *old):
            is_edited = gap.path in unread and gap.path and self._sides.changed(gap.path)
            if gap.message not in shared or (gap.path, gap.line) in unsized or is_edited:
                gaps.setdefault(gap.message, gap)
        self._gaps += gaps.values()

    def _overlook_faults(self, workspace: Workspace, why: str) -> None:
        """In CI, a config often names a file that only its authors have. The rest still counts."""
        faults = workspace.view.reader.fatal
        if faults and not any(gap.message.startswith(workspace.host.title) for gap in self._gaps):
            cause = f"{why}: {faults[0].place}: {faults[0].message}".replace("; ", ", ")
            self._gap(f"{workspace.host.title} was not compared in full ({cause})", faults[0])
        faults.clear()

    def _gap(self, problem: str, at: Diagnostic) -> None:
        self._gaps.append(Diagnostic("not_evaluated", "info", problem, *at.place))

    def _note(self, found: list[Diagnostic], by: Literal["check", "audit"], host: str) -> None:
        for each in found:
            _, hosts = self._findings.setdefault(each, (by, []))
            if host not in hosts:
                hosts.append(host)


def _agent(workspace: Workspace, other: Workspace) -> str:
    """A change may add or remove the agent that was asked for."""
    name = workspace.agent
    if name not in workspace.view.agents and name in other.view.agents:
        return workspace.view.default_agent
    return name


def _is_trusted(workspace: Workspace) -> bool:
    try:
        return workspace.trust.is_given()
    except (ConfigError, FileError):
        return False


def _order(found: Diagnostic) -> tuple[bool, str, int]:
    return (found.severity != "error", found.path or "", found.line or 0)
