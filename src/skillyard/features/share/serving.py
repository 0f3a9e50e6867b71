"""Takes a change's skills to each host in use: copies, guards, and what the host then gets."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from skillyard.core.changes.preview import Preview
from skillyard.core.host import Host
from skillyard.core.lock_keys import Key
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.features.effects import HostEffect, effect_of, note_once, why_missing
from skillyard.features.share.installation import Installation
from skillyard.features.share.mirror import Mirror
from skillyard.features.switch.guards import can_guard, guard, listed
from skillyard.features.writing import as_seen_by
from skillyard.hosts import get_host
from skillyard.hosts.folders import copy_folders
from skillyard.records.skills import SKILL_FILE


class Serving:
    """`hosts` are those in use, and any other whose copies the change keeps up to date."""

    def __init__(self, work: Installation) -> None:
        self._work = work
        self.hosts = list(work.hosts)
        self._mirrors: list[Mirror] = []

    def plan_copies(self) -> None:
        work = self._work
        options = work.options
        done = [key for key, step in work.steps.items() if step.action != "conflict"]
        names = {key.name for key in map(Key.of, done) if key.is_folder}
        for copies in copy_folders(work.workspace.environment, globally=options.globally):
            host = get_host(copies.host)
            if not (names and (host in self.hosts or Mirror.is_kept(copies))):
                continue
            locked = work.installed.entries
            mirror = Mirror(work.workspace, work.ledger, copies, locked, options)
            wanted = names if host in work.hosts else set(filter(mirror.has_copy, names))
            if options.is_check:
                # A clone may well ignore its copies, and `install` then makes them.
                wanted = set(filter(mirror.has_copy, wanted))
            steps = mirror.sync(wanted)
            self._mirrors.append(mirror)
            if host not in self.hosts and any(step.action != "unchanged" for step in steps):
                self.hosts.append(host)

    def restrict_copies(self) -> None:
        for mirror in self._mirrors:
            mirror.restrict()

    def guard(self, keys: Iterable[str]) -> None:
        """Refuses if no host can hold them back.

        Once the risk is accepted, a host that can ask still does, and none switches them off.
        """
        work = self._work
        options = work.options
        names = sorted(_skill_names(keys))
        if not names:
            return
        environment = work.workspace.environment
        hosts = self.hosts
        if options.accept_risk and not options.ask:
            hosts = [host for host in hosts if "ask" in host.editor(environment).effects]
        able = [h for h in hosts if can_guard(h, work.workspace, globally=options.globally)]
        served: set[str] = set()
        for host in able or hosts:
            # Hosts that share a config need one rule between them.
            if host.id not in served:
                paths = [self._skill_file(host, name) for name in names]
                guard(
                    as_seen_by(work.workspace, host), work.ledger, paths, globally=options.globally
                )
                served.update(host.editor(environment).other_readers)
        for host in hosts:
            if host not in able:
                problem = (
                    f"{host.title} takes no rule from a project, so it may load {listed(names)}"
                )
                help = f"`skillyard disable NAME --host {host.id}` switches one off for you"
                work.change.notes.append(Diagnostic("not_guarded", "warning", problem, help=help))

    def effects(self, previewed: Preview) -> tuple[HostEffect, ...]:
        notes = self._work.change.notes
        found = []
        for host in self.hosts:
            impact = previewed.impacts[host.id]
            if effect := effect_of(impact, notes):
                found.append(effect)
                note_once(notes, self._not_reaching(impact.after))
        notes[:] = map(self._explained, notes)
        return tuple(found)

    def _explained(self, note: Diagnostic) -> Diagnostic:
        """A host that reads two skills folders may also meet the build for another host."""
        if note.code.startswith("collision") and any(
            home in f"{note.path} {note.message}" for home in self._own_homes
        ):
            return note._replace(help="both come from one source, and either works")
        return note

    @cached_property
    def _own_homes(self) -> list[str]:
        installed = self._work.installed
        keys = [key for key in installed.entries if Key.of(key).host and Key.of(key).is_folder]
        return [installed.path(key) + os.sep for key in keys]

    def _not_reaching(self, view: View) -> Iterator[Diagnostic]:
        work = self._work
        files = view.environment.files
        placed = [key for key, step in work.steps.items() if step.action != "unchanged"]
        placed = [key for key in placed if key in work.installed.entries]
        registered = {files.realpath(file.location) for file in view.local_registry.files}
        for name in sorted(_skill_names(placed)):
            path = self._skill_file(view.host, name)
            if files.is_file(path) and files.realpath(path) not in registered:
                yield from why_missing(view, name, path)
        sections = {work.steps[key].path for key in placed if Key.of(key).sort == "instructions"}
        if sections:
            sent = {files.realpath(file.source.location) for file in view.instructions.files}
            for path in sections - sent:
                problem = f"{view.host.title} does not get this file"
                help = f"`skillyard instructions --host {view.host.id}` says why"
                yield Diagnostic("not_sent", "warning", problem, path, help=help)

    def _skill_file(self, host: Host, name: str) -> str:
        editor = host.editor(self._work.workspace.environment)
        folder = editor.folder("skill", globally=self._work.options.globally)
        assert folder, "every host has a folder for skills"
        return os.path.join(folder, name, SKILL_FILE)


def _skill_names(keys: Iterable[str]) -> set[str]:
    return {key.name for key in map(Key.of, keys) if key.sort == "skills"}
