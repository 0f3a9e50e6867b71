"""The same folder as each installed host sees it: the gaps, their reasons, and what closes them."""

import os
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from skillyard.core.lookup import Selection, bare_name, identity
from skillyard.core.permissions import describe
from skillyard.errors import ConfigError, Diagnostic
from skillyard.features.compare_items import (
    Cell,
    ItemColumn,
    ItemRow,
    item_rows,
    no_plugin_cell,
    not_brought_cell,
    stopped_cell,
)
from skillyard.hosts import CHECKED_HOSTS
from skillyard.hosts.installed import installed_hosts
from skillyard.records.skills import Skill, SkillFile
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace

_EVERYTHING = Selection()
_STATE_WORDS = {"allow": "loaded", "ask": "loaded after asking", "deny": "denied"}


class Row(NamedTuple):
    id: str
    location: str
    hosts: dict[str, Cell]


class Comparison(NamedTuple):
    hosts: tuple[str, ...]
    skills: tuple[Row, ...]
    diagnostics: tuple[Diagnostic, ...]
    items: tuple[ItemRow, ...]
    complete: bool


def every_host(workspace: Workspace) -> list[Workspace]:
    """One workspace for each host on PATH or, if there is none, for each that is mirrored."""
    ids = installed_hosts(workspace.environment) or CHECKED_HOSTS
    return [workspace if id == workspace.host.id else workspace.as_host(id) for id in ids]


def compare_hosts(workspace: Workspace, selection: Selection = _EVERYTHING) -> Comparison:
    workspaces = every_host(workspace)
    columns = list(map(_Column, workspaces))
    item_columns = list(map(ItemColumn, workspaces))
    rows = (
        Row(file.id, file.location, {column.host: column.cell(file, plugin) for column in columns})
        for file, plugin in _distinct_skills(columns)
        if selection.takes(file.root.kind, file.id, plugin)
    )
    notes = []
    for column, item_column in zip(columns, item_columns, strict=True):
        gaps = (found for found in item_column.diagnostics if found.is_gap)
        notes += [*column.diagnostics, *column.named(gaps)]
    return Comparison(
        hosts=tuple(column.host for column in columns),
        skills=tuple(rows),
        diagnostics=tuple(notes),
        items=tuple(item_rows(item_columns, selection)),
        complete=not any(note.is_gap for note in notes),
    )


def _distinct_skills(columns: list["_Column"]) -> list[tuple[SkillFile, str | None]]:
    """Each skill with its plugin. Hosts give it different ids, so its file identifies it too."""
    skills: dict[str, tuple[SkillFile, str | None]] = {}
    known: set[object] = set()
    for column in columns:
        for id, file in column.by_id.items():
            plugin = column.plugin_of(file)
            in_plugin = plugin and identity("skill", id, plugin)
            if id not in skills and file.location not in known and in_plugin not in known:
                skills[id] = file, plugin
        known.update(column.by_location, column.in_plugins)
    return [skills[id] for id in sorted(skills)]


def differences(workspace: Workspace, id: str) -> list[Diagnostic]:
    """Where another installed host answers otherwise about this skill."""
    skill = workspace.view.listing(workspace.agent).get(id)
    others = [host for host in installed_hosts(workspace.environment) if host != workspace.host.id]
    if not others or (skill and skill.builtin):
        return []
    ours = _Column(workspace)
    columns = (_Column(workspace.as_host(host)) for host in others)
    found = (_difference(id, ours, theirs) for theirs in columns if not theirs.stopped)
    return list(filter(None, found))


def _difference(id: str, ours: "_Column", theirs: "_Column") -> Diagnostic | None:
    our_file = ours.by_id.get(id)
    their_file = theirs.by_id.get(id)
    file = our_file or their_file
    if file is None:
        return None
    plugin = (ours if our_file else theirs).plugin_of(file)
    cell = theirs.cell(file, plugin)
    if cell.id != id or not our_file or cell.state != ours.cell(file, plugin).state:
        problem = f"in {theirs.title} it is {_STATE_WORDS.get(cell.state, cell.state)}"
        if cell.id not in (None, id):
            problem += f" as `{cell.id}`"
        if cell.reason:
            problem += f": {cell.reason}"
        return Diagnostic("host_differs", "info", problem, help=cell.fix)
    if (
        their_file
        and their_file.location != file.location
        and their_file.description != file.description
    ):
        problem = f"{theirs.title} loads this copy"
        return Diagnostic("host_differs", "info", problem, their_file.location)
    return None


class _Column:
    """One host's skills. `stopped` says why it would not start."""

    def __init__(self, workspace: Workspace) -> None:
        self.host = workspace.host.id
        self.title = workspace.host.title
        self.stopped: str | None = None
        self.by_id: dict[str, SkillFile] = {}
        self.by_location: dict[str, SkillFile] = {}
        # Each host has its own copy of a plugin, and may put its name before the id.
        self.in_plugins: dict[object, SkillFile] = {}
        self._workspace = workspace
        self._verdicts: dict[str, Skill] = {}
        self._problems: dict[str | None, Diagnostic] = {}
        self._unread_folders: dict[str, Cell] = {}
        try:
            self._read()
            self.diagnostics = self.named(workspace.view.config_diagnostics)
        except ConfigError as error:
            self.stopped = error.message
            self.diagnostics = self.named(error.diagnostics)

    def plugin_of(self, file: SkillFile) -> str | None:
        return self._workspace.view.unchecked_setup.skills.plugin_of(file)

    def cell(self, wanted: SkillFile, plugin: str | None) -> Cell:
        file = (
            (plugin and self.in_plugins.get(identity("skill", wanted.id, plugin)))
            or self.by_id.get(wanted.id)
            or self.by_location.get(wanted.location)
            or self._mirror(wanted)
        )
        if not file:
            return self._without_plugin(plugin, wanted) if plugin else self._missing(wanted)
        verdict = self._verdicts[file.location]
        if verdict.effect == "allow":
            return Cell("allow" if verdict.listed else "hidden", file.id, verdict.hidden)
        rule = (
            self._workspace.view.gate(self._workspace.agent)
            .decide(file.id, file=file.location)
            .rule
        )
        fix = "edit that rule"
        if rule and rule.pattern.lower() == file.id.lower():
            command = shlex.join(["skillyard", "enable", file.id, "--host", self.host])
            fix += f", or if `disable` added it: {command}"
        return Cell(verdict.effect, file.id, describe(rule), fix)

    def _read(self) -> None:
        view = self._workspace.view
        listing = view.listing(self._workspace.agent)
        for file in view.registry.files:
            if verdict := listing.at(file.id, file.location):
                self.by_location[file.location] = file
                self._verdicts[file.location] = verdict
                # Of several copies, one that the model is told of stands for the id.
                earlier = self.by_id.get(file.id)
                if verdict.listed or not (earlier and self._verdicts[earlier.location].listed):
                    self.by_id[file.id] = file
                if verdict.plugin:
                    self.in_plugins[identity("skill", file.id, verdict.plugin)] = file
        self._problems = {problem.path: problem for problem in view.registry.diagnostics}

    def named(self, found: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [
            note
            if self.title in note.message
            else note._replace(message=f"{self.title}: {note.message}")
            for note in found
        ]

    def _mirror(self, wanted: SkillFile) -> SkillFile | None:
        """A copy in another folder, which this host names by that folder."""
        file = self.by_id.get(os.path.basename(os.path.dirname(wanted.location)))
        return file if file and file.name == wanted.name else None

    def _without_plugin(self, plugin: str, wanted: SkillFile) -> Cell:
        if self.stopped or wanted.location in self._problems:
            return self._missing(wanted)
        name = bare_name(plugin)
        for root in self._workspace.view.setup.skills.roots:
            if root.owner and bare_name(root.owner.id) == name:
                return not_brought_cell(name, root.off or "it has no such skill")
        return no_plugin_cell(name)

    def _missing(self, wanted: SkillFile) -> Cell:
        if problem := self._problems.get(wanted.location):
            return Cell("missing", reason=problem.message, fix=problem.help)
        folder = os.path.dirname(wanted.home)
        if folder not in self._unread_folders:
            self._unread_folders[folder] = self._unread(folder)
        return self._unread_folders[folder]

    def _unread(self, folder: str) -> Cell:
        if self.stopped:
            return stopped_cell(self.host, self.stopped)
        for root in self._workspace.view.setup.skills.roots:
            if is_within(folder, root.path):
                problem = self._problems.get(root.path)
                reason = problem.message if problem else "it does not take this file for a skill"
                return Cell("missing", reason=root.off or reason)
        return Cell("missing", reason=f"it does not read {folder}", fix=self._way_in(folder))

    def _way_in(self, folder: str) -> str:
        """How a skill in a folder that this host does not read can reach it."""
        environment = self._workspace.environment
        globally = not environment.project_folder_of(folder)
        shared = environment.skills_folder(globally)
        sync = "skillyard sync --global" if globally else "skillyard sync"
        if folder == shared and (globally or environment.cwd == environment.project):
            # Starting elsewhere cannot help. This usual case is spared the import of an editor.
            return sync
        if folder != shared:
            return f"{sync} --kind skill"
        editor = self._workspace.host.editor(environment)
        needs_copies = editor.folder("skill", globally=globally) != shared
        return sync if needs_copies else f"start the host in {environment.project}"
