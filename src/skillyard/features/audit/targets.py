"""Finds what there is to audit: a set-up's items, or whatever lies at a path."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skillyard.core.inventory import Inventory
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.features.audit.gaps import can_run, gap, item_gaps, name_of
from skillyard.features.audit.packages import idle_parts, is_package
from skillyard.features.audit.prompt_files import prompt_files
from skillyard.features.audit.reach import reach_of
from skillyard.features.subjects import Subjects, plugin_folders
from skillyard.records.commands import Command
from skillyard.records.items import Item, Plugin, Run, Server
from skillyard.records.rules import Agent
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import Files
from skillyard.system.paths import is_within
from skillyard.system.walk import Walk


class Target(NamedTuple):
    """One thing that gets an inventory and findings of its own."""

    name: str
    path: str
    # Whether the file or folder at `path` is read. A config is not: only its commands are.
    is_read: bool = True
    # The paths inside it that are targets of their own, or that never run.
    apart: frozenset[str] = frozenset()
    commands: tuple[Run, ...] = ()
    # The code elsewhere that it runs, and the files that hold its prompt.
    scripts: tuple[str, ...] = ()
    # Its runs whose code was not all found, because the search stopped at a limit.
    unfollowed: tuple[Run, ...] = ()
    # What a config tells the model, with its line.
    prompt: tuple[str, int | None] | None = None
    plugin: str | None = None
    # Whether its tests and docs are `apart` already, save those that its code loads.
    is_all_loaded: bool = False


class Targets:
    """Gathers the targets in one host's set-up, and the `gaps`: what can run and has none."""

    def __init__(self, view: View) -> None:
        self.gaps: list[Diagnostic] = []
        self._view = view
        self._environment = view.environment
        self._inventory = Inventory(view)
        self._homes = plugin_folders(self._inventory.beside_catalog("plugin"))

    def everything(self) -> list[Target]:
        """All that the host loads or runs, and the files that it tried to load."""
        view = self._view
        items = (item for item in self._inventory.items() if not _is_users_own_text(item))
        targets = [target for item in items for target in self._of(item, can_run(item))]
        dropped = (found.path for found in view.registry.diagnostics if found.severity == "error")
        definitions = (path for path in view.reader.paths if path.endswith(".md"))
        targets += map(self._tried, filter(None, (*dropped, *definitions)))
        return self._distinct(targets)

    def named(self, subjects: Subjects) -> list[Target]:
        """What the user names is reviewed even if it is off, since it may be switched on next."""
        targets = [target for item in subjects.items for target in self._of(item, True)]
        owners = {item.plugin for item in subjects.items}
        for item in subjects.items:
            # The host does not look at the parts of a plugin that is off.
            if item.offer.effect == "deny" and not item.files and item.id not in owners:
                targets += self._in_folder_of(item)
        return self._distinct([*targets, *map(self._tried, subjects.dropped)])

    def _in_folder_of(self, item: Item) -> list[Target]:
        if not isinstance(item.record, Plugin):
            return []
        if item.id not in self._homes:
            self.gaps.append(gap(f"{name_of(item)} is not installed", item.place))
            return []
        self.gaps.append(_hooks_unknown(item))
        found = targets_at(self._homes[item.id], self._environment.files)
        return [target._replace(plugin=item.id) for target in found]

    def _of(self, item: Item, notes_gaps: bool) -> Iterator[Target]:
        runs = _runs(item, self._inventory.runs(item))
        packages = [path for path in item.files if self._is_package(item, path)]
        followed = [run for run in runs if run.code not in packages]
        plugin = item.id if item.kind == "plugin" else item.plugin
        reach = reach_of(item, followed, self._homes.get(plugin or ""), self._environment)
        prompt = _inline_prompt(item)
        included = prompt_files(item, prompt[0] if prompt else "", self._view)
        if notes_gaps:
            self.gaps += included.gaps
            self.gaps += item_gaps(item, [*runs, *reach.package_scripts], self._environment.files)
            outside = f"{name_of(item)} runs a script outside the project"
            self.gaps += (gap(outside, run.place) for run in reach.leaving)
        # The shell blocks in its own text are read with that text.
        commands = [r for r in runs if r.command and not (item.files and r.kind == "shell block")]
        target = Target(
            f"{item.kind} {item.id}",
            item.place.path or "",
            is_read=False,
            commands=(*commands, *reach.package_scripts),
            scripts=tuple(dict.fromkeys([*reach.scripts, *included.paths])),
            unfollowed=tuple(reach.unfollowed),
            prompt=prompt,
            plugin=plugin,
        )
        if not item.files and (target.commands or target.scripts or target.prompt):
            yield target
        for path in item.files:
            yield self._with_file(target, item, path)

    def _with_file(self, target: Target, item: Item, path: str) -> Target:
        whole = _whole(path)
        real = self._environment.files.realpath(path)
        is_code = self._is_package(item, path)
        return target._replace(
            name=item.id if item.plugin and item.kind != "instruction" else whole.name,
            path=whole.path,
            is_read=True,
            apart=idle_parts(path, self._environment) if is_code else frozenset(),
            is_all_loaded=is_code,
            scripts=tuple(script for script in target.scripts if not is_within(script, real)),
        )

    def _is_package(self, item: Item, path: str) -> bool:
        is_code = isinstance(item.record, Plugin) and item.record.api is not None
        return is_code and is_package(path, self._environment.files)

    def _tried(self, path: str) -> Target:
        owners = (id for id, folder in self._homes.items() if is_within(path, folder))
        return _whole(path)._replace(plugin=next(owners, None))

    def _distinct(self, targets: Iterable[Target]) -> list[Target]:
        """A file is read once, however many items name it. Each plugin's targets come together."""
        distinct: dict[object, Target] = {}
        for target in targets:
            if not target.is_read:
                distinct.setdefault(len(distinct), target)
            elif self._environment.files.exists(target.path):
                distinct.setdefault(target.path, target)
        return sorted(distinct.values(), key=lambda target: target.plugin or "")


def joined(by_host: Sequence[list[Target]], files: Files) -> list[Target]:
    """What several hosts load, under any name, is read once, with all that they run for it."""
    targets, *others = by_host
    for theirs in others:
        read = {files.realpath(each.path): at for at, each in enumerate(targets) if each.is_read}
        known = set(map(_commands_in, targets))
        for target in theirs:
            at = read.get(files.realpath(target.path)) if target.is_read else None
            if at is not None:
                first = targets[at]
                commands = [run for run in target.commands if run not in first.commands]
                targets[at] = first._replace(
                    commands=(*first.commands, *commands),
                    scripts=tuple(dict.fromkeys((*first.scripts, *target.scripts))),
                    unfollowed=(*first.unfollowed, *target.unfollowed),
                    apart=first.apart & target.apart,
                )
            elif target.is_read or _commands_in(target) not in known:
                targets.append(target)
    return sorted(targets, key=lambda target: target.plugin or "")


def _commands_in(target: Target) -> object:
    commands = tuple((run.place, run.command) for run in target.commands)
    return target.path, commands, target.scripts, target.prompt


def targets_at(path: str, files: Files) -> list[Target]:
    """Each skill is a target. Whatever lies outside all of them is one more."""
    if not files.is_folder(path):
        return [_whole(path)]
    skills = set()
    has_others = False
    walk = Walk(path, files, follow_links=False)
    for folder, _, names, subfolders in walk:
        if SKILL_FILE in names:
            skills.add(folder)
            subfolders.clear()
        else:
            has_others = has_others or bool(names)
            subfolders[:] = [entry for entry in subfolders if entry.name != ".git"]
    loose_links = {link for link in walk.links if os.path.dirname(link) not in skills}
    skills.update(link for link in loose_links if files.is_file(os.path.join(link, SKILL_FILE)))
    targets = list(map(_whole, sorted(skills)))
    if path not in skills and (has_others or loose_links - skills or not skills):
        targets.append(_whole(path)._replace(apart=frozenset(skills)))
    return targets


def _is_users_own_text(item: Item) -> bool:
    """The instructions of a project or a plugin may be anyone's work."""
    return item.kind == "instruction" and not item.plugin and not item.project_folder


def _whole(path: str) -> Target:
    home = path.removesuffix(os.sep + SKILL_FILE)
    return Target(os.path.basename(home), home)


def _runs(item: Item, runs: Sequence[Run]) -> Sequence[Run]:
    """Trust may cover a group of servers as one setting. Here each server stands for itself."""
    if isinstance(item.record, Server) and not runs:
        return [Run("MCP server", item.id, item.place, command=item.record.command)]
    return [run for run in runs if item.kind != "setting" or run.kind != "MCP server"]


def _inline_prompt(item: Item) -> tuple[str, int | None] | None:
    """The text of an agent or a command that has no Markdown file of its own."""
    text = None
    if isinstance(item.record, Agent):
        text = item.record.prompt
    elif isinstance(item.record, Command):
        text = item.record.template
    return (text, item.place.line) if text and not item.files else None


def _hooks_unknown(plugin: Item) -> Diagnostic:
    cause = f"{name_of(plugin)} is off, so the commands in its configs were only matched as text"
    return Diagnostic("not_evaluated", "info", cause, *plugin.place)
