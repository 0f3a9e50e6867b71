"""pi's off switches, and its connection."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from skillyard.core.config import owned_rules
from skillyard.core.config.owned_rules import Slot
from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.errors import Place
from skillyard.hosts.pi import layout, package_edits
from skillyard.hosts.pi.filters import Filter
from skillyard.hosts.pi.skills import PiSkills
from skillyard.hosts.shared.json_editor import JsonConnector, JsonEditor, list_slot
from skillyard.records.editing import Draft, Switch, SwitchRequest
from skillyard.records.items import Item, Kind, Plugin
from skillyard.records.offers import Cause
from skillyard.records.rules import Effect
from skillyard.records.shelves import FileShelf, Shelves, ValueShelf
from skillyard.records.skills import SKILL_FILE, SkillFile
from skillyard.system.environment import Environment

_BLANK = "{}\n"


class PiEditor(JsonEditor):
    public_keys = ("skills", "extensions")
    restart_note = "type `/reload` in pi, or start it again, for this to take effect"

    def __init__(self, host: Host, environment: Environment) -> None:
        super().__init__(environment)
        self._host = host
        self._switchable: dict[str, dict[str, list[SkillFile]]] = {}

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind != "command":
            return super().folder(kind, globally=globally)
        return self._path("prompts", project=not globally)

    def shelves(self, *, globally: bool) -> Shelves:
        prompts = FileShelf(
            self._path("prompts", project=not globally), r"prompts/(?P<name>[^/]+\.md)"
        )
        servers = self._path(layout.SERVERS_NAME, project=not globally)
        return Shelves(
            "pi",
            ".pi",
            files={"commands": prompts},
            values={"mcp": ValueShelf([servers], ("mcpServers",), ["{home}/mcp.json"])},
            other_settings=dict.fromkeys(["packages", "extensions"], ("{home}/settings.json",)),
            other_folders=("extensions", "themes"),
            instructions=self._path("AGENTS.md", project=False) if globally else None,
        )

    def config_files(self, *, project: bool) -> list[str]:
        return [self._path(layout.SETTINGS_NAME, project=project)]

    def slot(self, id: str) -> Slot:
        """For a skill where `add` puts it. This is the form that `pi config` writes too."""
        return _slot(f"-skills/{id}/{SKILL_FILE}")

    def additions(self, drafts: Sequence[Draft], id: str, effect: Effect) -> Iterator[Draft]:
        for draft in drafts:
            slot = self._slot_in(os.path.dirname(draft.path), id)
            yield owned_rules.put(draft, id, slot, _BLANK, may_mark=False)

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        """The note has the entry, since the skill may have moved or gone."""
        noted = draft.note.get("rules", {}).get(id, {}).get("value")
        return owned_rules.take(draft, id, [_slot(json.loads(noted)) if noted else self.slot(id)])

    def missing_switch(self, item: Item) -> Cause | None:
        if isinstance(item.record, SkillFile) and item.plugin:
            help = "`pi config` switches single files of a package"
            return Cause("only its package's entry can leave it out", help=help)
        return super().missing_switch(item)

    def switch_files(self, *, project: bool) -> list[str]:
        return [
            *self.config_files(project=project),
            self._path(layout.SERVERS_NAME, project=project),
        ]

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        settings, servers = self.switch_files(project=request.is_for_project)
        record = request.item.record
        if request.item.kind == "mcp":
            yield Switch(servers, ("mcpServers", request.item.id, "enabled"), request.turns_on)
        elif isinstance(record, Plugin) and record.marketplace:
            yield from package_edits.switches(record, settings, request)
        elif isinstance(record, Plugin):
            entry = Filter(os.path.dirname(settings)).relative(record.source)
            if request.turns_on:
                yield Switch(settings, ("extensions",), f"-{entry}", "remove")
            sign = "+" if request.turns_on else "-"
            yield Switch(settings, ("extensions",), f"{sign}{entry}", "add")

    def switched(self, draft: Draft, switch: Switch) -> Draft:
        if package_edits.is_replacement(switch):
            return package_edits.put(draft, switch)
        return super().switched(draft, switch)

    def unswitched(self, draft: Draft, note_id: str) -> Draft:
        if package_edits.is_noted(draft, note_id):
            return package_edits.take(draft, note_id)
        return super().unswitched(draft, note_id)

    def _path(self, name: str, *, project: bool) -> str:
        return os.path.join(layout.own_folder(self.environment, project=project), name)

    def _slot_in(self, folder: str, id: str) -> Slot:
        """An entry must name each copy's file, or the next copy would take the first's place."""
        paths = self._files_by_path(folder)
        own = {path: files for path, files in paths.items() if any(f.id == id for f in files)}
        if not own:
            return self.slot(
                id
            )  # The view is of the disk, which lacks a skill that is being added.
        if len(own) == 1 and all(file.id == id for files in own.values() for file in files):
            return _slot(f"-{next(iter(own))}")
        globs = sorted(each for path in own for each in self._globs(id, path, own[path]))
        return _slot(f"!{{{','.join(globs)}}}" if len(globs) > 1 else f"!{globs[0]}")

    def _globs(self, id: str, path: str, files: Sequence[SkillFile]) -> Iterator[str]:
        """One relative path may lead to different skills, in `.pi` and in `.agents`."""
        if all(file.id == id for file in files):
            yield glob.escape(path)
            return
        project = self.environment.project + os.sep
        for file in files:
            if file.id == id:
                named = glob.escape(file.location.removeprefix(project).replace(os.sep, "/"))
                yield f"**/{named}" if file.location.startswith(project) else named

    def _files_by_path(self, folder: str) -> dict[str, list[SkillFile]]:
        """The skills that the settings in `folder` can switch, as an entry there names them."""
        if folder not in self._switchable:
            policy = self._view.unchecked_setup.skills
            assert isinstance(policy, PiSkills)
            paths = self._switchable[folder] = {}
            for file in self._view.local_registry.files:
                origin = policy.origins[file.root]
                if origin.layer.folder == folder and not origin.package:
                    paths.setdefault(origin.filter.relative(file.location), []).append(file)
        return self._switchable[folder]

    @cached_property
    def _view(self) -> View:
        return View(self._host, self.environment)


class PiConnector(JsonConnector):
    # By default a model reaches a server's tools only from a script.
    more_settings = (("exposure", "direct"),)

    def __init__(self, environment: Environment) -> None:
        super().__init__(os.path.join(layout.user_folder(environment), layout.SERVERS_NAME))


def _slot(entry: str) -> Slot:
    return list_slot(("skills",), entry, ensure_ascii=False)
