"""The same folder as each installed host sees it: the gaps, their reasons, and what closes them."""

import os
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from skillyard.core.permissions import describe
from skillyard.errors import ConfigError, Diagnostic
from skillyard.hosts import CHECKED_HOSTS, MIRROR_FOLDER
from skillyard.hosts.installed import installed_hosts
from skillyard.records.skills import SKILL_FILE, Skill
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace


class Cell(NamedTuple):
    """`state` is an effect, `hidden` or `missing`. `id` is what this host calls the skill."""

    state: str
    id: str | None = None
    reason: str | None = None
    fix: str | None = None


class Row(NamedTuple):
    id: str
    location: str
    hosts: dict[str, Cell]


class Comparison(NamedTuple):
    hosts: tuple[str, ...]
    skills: tuple[Row, ...]
    diagnostics: tuple[Diagnostic, ...]


def every_host(workspace: Workspace) -> list[Workspace]:
    """One workspace for each host on PATH or, if there is none, for each that is mirrored."""
    ids = installed_hosts(workspace.environment) or CHECKED_HOSTS
    return [workspace if id == workspace.host.id else workspace.as_host(id) for id in ids]


def compare_hosts(workspace: Workspace) -> Comparison:
    columns, notes = [], list[Diagnostic]()
    for other in every_host(workspace):
        try:
            columns.append(_Column(other, other.skills()))
            notes += named(other, other.view.config_diagnostics)
        except ConfigError as error:
            columns.append(_Column(other, [], stopped=error.message))
            notes += named(other, error.diagnostics)
    # Hosts name a skill by its folder or by its frontmatter, so its file identifies it too.
    skills: dict[str, Skill] = {}
    taken: set[str] = set()
    for column in columns:
        skills |= {
            s.id: s for s in column.by_id.values() if s.id not in skills and s.location not in taken
        }
        taken.update(column.by_location)
    rows = (
        Row(id, skills[id].location, {column.id: column.cell(skills[id]) for column in columns})
        for id in sorted(skills)
    )
    return Comparison(tuple(column.id for column in columns), tuple(rows), tuple(notes))


def differences(workspace: Workspace, id: str) -> list[Diagnostic]:
    """Where another installed host answers otherwise about this skill."""
    notes, skill = [], workspace.view.listing(workspace.agent).get(id)
    if skill and skill.builtin:
        return []
    for host in (h for h in installed_hosts(workspace.environment) if h != workspace.host.id):
        other = workspace.as_host(host)
        if other.view.reader.fatal:
            continue
        column = _Column(other, other.skills())
        if not (known := skill or column.by_id.get(id)):
            continue
        cell, theirs = column.cell(known), column.by_id.get(id)
        if not skill or cell[:2] != (_state(skill), id):
            what = f"it is {cell.state}" + f" as `{cell.id}`" * (cell.id not in (None, id))
            problem = f"in {other.host.title} {what}" + f": {cell.reason}" * bool(cell.reason)
            notes.append(Diagnostic("host_differs", "info", problem, help=cell.fix))
        elif (
            theirs and theirs.location != skill.location and theirs.description != skill.description
        ):
            notes.append(
                Diagnostic(
                    "host_differs", "info", f"{other.host.title} loads this copy", theirs.location
                )
            )
    return notes


def named(workspace: Workspace, found: Iterable[Diagnostic]) -> list[Diagnostic]:
    title = workspace.host.title
    return [f if title in f.message else f._replace(message=f"{title}: {f.message}") for f in found]


def _state(skill: Skill) -> str:
    return skill.effect if skill.listed or skill.effect == "deny" else "hidden"


class _Column:
    def __init__(
        self, workspace: Workspace, skills: list[Skill], stopped: str | None = None
    ) -> None:
        self.id, self._workspace, self._stopped = workspace.host.id, workspace, stopped
        own = [skill for skill in skills if not skill.builtin]
        self.by_id = {skill.id: skill for skill in sorted(own, key=lambda skill: skill.listed)}
        self.by_location = {skill.location: skill for skill in own}
        found = [] if stopped else workspace.view.registry.diagnostics
        self._dropped = {problem.path: problem for problem in found}
        self._gaps: dict[str, Cell] = {}

    def cell(self, wanted: Skill) -> Cell:
        skill = (
            self.by_id.get(wanted.id)
            or self.by_location.get(wanted.location)
            or self._mirror_of(wanted)
        )
        if not skill:
            return self._missing(wanted.location)
        if skill.effect == "allow":
            return Cell(_state(skill), skill.id, skill.hidden)
        rule = self._workspace.view.gate(self._workspace.agent).decide(skill.id).rule
        command = shlex.join(["skillyard", "enable", skill.id, "--host", self.id])
        is_exact = rule and rule.pattern.lower() == skill.id.lower()
        fix = (
            f"edit that rule, or if `disable` added it: {command}" if is_exact else "edit that rule"
        )
        return Cell(skill.effect, skill.id, describe(rule), fix)

    def _mirror_of(self, wanted: Skill) -> Skill | None:
        skill = self.by_id.get(wanted.location.rsplit(os.sep, 2)[-2])
        return skill if skill and skill.name == wanted.name else None

    def _missing(self, location: str) -> Cell:
        if problem := self._dropped.get(location):
            return Cell("missing", None, problem.message, problem.help)
        folder = os.path.dirname(location.removesuffix(os.sep + SKILL_FILE))
        if folder not in self._gaps:
            self._gaps[folder] = Cell("missing", None, *self._unread(folder))
        return self._gaps[folder]

    def _unread(self, folder: str) -> tuple[str, str | None]:
        view, environment = self._workspace.view, self._workspace.environment
        if self._stopped:
            return self._stopped, f"skillyard check --host {self.id}"
        for root in (root for root in view.setup.roots if is_within(folder, root.path)):
            beyond = next((p.message for p in self._dropped.values() if p.path == root.path), None)
            return root.off or beyond or "it does not take this file for a skill", None
        is_own = not environment.project_folder_of(folder)
        shared, fix = environment.skills_folder(is_own), f"skillyard sync{' --global' * is_own}"
        is_mirrored = self._workspace.host.own_skills == os.path.join(*MIRROR_FOLDER)
        if folder != shared:
            fix = f"move it to {shared}" + f", then {fix}" * is_mirrored
        elif not is_mirrored:
            fix = f"start the host in {environment.project}"
        return f"it does not read {folder}", fix
