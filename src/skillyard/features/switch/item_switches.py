"""Adds and removes our switches for plugins, subagents and MCP servers, as part of a change."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.errors import NOWHERE, Diagnostic, FileError, Place, SkillyardError
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.states import Key
from skillyard.features.switch.trials import Trial, TrialViews
from skillyard.records.editing import Draft, Switch, SwitchRequest
from skillyard.records.items import Item


class ItemSwitches:
    """One host's switches, in the user's config or with `project` in the project's."""

    def __init__(self, ledger: Ledger, host: Host, *, project: bool) -> None:
        self.ledger = ledger
        self.host = host
        self.is_for_project = project
        self._environment = ledger.change.environment
        self.editor = host.editor(self._environment)
        self._views = TrialViews(ledger)
        self._scope = "project" if project else "user"

    def view(self, trial: Mapping[str, Draft] = {}, *, is_neutral: bool = False) -> View:
        """The host's view once the change so far is made, and then the trial."""
        return self._views.get(self.host, trial, is_neutral=is_neutral)

    def noted(self, key: Key, *, turns_on: bool) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
        """The path, note id and facts of each switch of ours that turned this item that way."""
        # Some switches for one project lie in the user's files, and have its folder as their scope.
        scopes = (self._scope, self._environment.project)
        for path in self.editor.switch_files(project=self.is_for_project):
            for note_id, facts in self.ledger.noted(path).items():
                is_for_item = Key(facts.get("kind", "skill"), facts.get("id", "")) == key
                if is_for_item and facts["on"] == turns_on and facts["scope"] in scopes:
                    yield path, note_id, facts

    def without(self, key: Key, *, turns_on: bool) -> Trial:
        """The files without our switches that turned this item that way."""
        trial: dict[str, Draft] = {}
        for path, note_id, _ in self.noted(key, turns_on=turns_on):
            trial[path] = self.editor.unswitched(self._draft(trial, path), note_id)
        return trial

    def ways(self, base: Trial, item: Item, *, turns_on: bool) -> Iterator[tuple[Switch, Trial]]:
        """Each switch that the host has for the item, with the files once it is made."""
        request = SwitchRequest(
            item, turns_on, self.is_for_project, lambda path: self._draft(base, path)
        )
        for switch in self.editor.switches(request):
            draft = self._draft(base, switch.path)
            if switch.note_id in draft.note.get("rules", {}):
                # Something has overruled our earlier edit, which must not be there twice.
                draft = self.editor.unswitched(draft, switch.note_id)
            new = self.editor.switched(draft, switch)
            if new.text != draft.text:
                scope = switch.folder or self._scope
                facts = {"kind": item.kind, "id": item.id, "on": turns_on, "scope": scope}
                yield switch, {**base, switch.path: new.with_facts(switch.note_id, facts)}

    def displaced_line(self, switch: Switch, trial: Trial) -> Place:
        """The line whose value the switch would replace, if there is one."""
        new = trial[switch.path]
        if "displaced" not in new.note["rules"][switch.note_id]:
            return NOWHERE
        old_lines = (self._draft({}, switch.path).text or "").split("\n")
        pairs = enumerate(zip_longest(old_lines, (new.text or "").split("\n")), start=1)
        return Place(switch.path, next((line for line, (was, now) in pairs if was != now), None))

    def file_fault(self, item: Item) -> Diagnostic | None:
        """A fault in the file for the item's off switch, if that file holds only switches."""
        request = SwitchRequest(item, False, self.is_for_project, lambda p: self._draft({}, p))
        paths = {switch.path for switch in self.editor.switches(request)}
        with suppress(SkillyardError):  # Some hosts take no rule for a skill from a project.
            paths -= set(self.editor.config_files(project=self.is_for_project))
        return next(
            (found for found in self.view().config_diagnostics if found.path in paths), None
        )

    def write(self, trial: Trial) -> None:
        self._views.write(trial, self.editor.redacted)

    def require_editable(self, view: View) -> None:
        """A file that the host drops or refuses is never written to."""
        view.require_every_rule()
        for path in self.editor.switch_files(project=self.is_for_project):
            view.require_editable(path)

    def _draft(self, trial: Trial, path: str) -> Draft:
        environment = self._environment
        if environment.leaves(environment.project_folder_of(path), path) and self.is_for_project:
            problem = "this file lies outside the project"
            raise FileError("outside_project", problem, Place(path), "edit it yourself")
        return trial.get(path) or self.ledger.draft(path)
