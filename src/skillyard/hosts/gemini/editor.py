"""Gemini CLI's off switch, and its connection."""

import os
from collections.abc import Iterator

from skillyard.core.config.owned_rules import Slot
from skillyard.formats import wildcard
from skillyard.hosts.gemini.layout import (
    enablement,
    project_settings,
    server_enablement,
    user_settings,
)
from skillyard.hosts.shared.json_editor import JsonConnector, JsonEditor, list_slot
from skillyard.records.editing import Switch, SwitchRequest
from skillyard.records.items import Kind
from skillyard.records.shelves import FileShelf, Shelves
from skillyard.system.environment import Environment


class GeminiEditor(JsonEditor):
    public_keys = ("skills",)
    hook_help = "its name or command under `hooksConfig.disabled` in the settings turns it off"

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind != "command":
            return super().folder(kind, globally=globally)
        [settings] = self.config_files(project=not globally)
        return os.path.join(os.path.dirname(settings), "commands")

    def shelves(self, *, globally: bool) -> Shelves:
        [settings] = self.config_files(project=not globally)
        folder = os.path.dirname(settings)
        commands = FileShelf(os.path.join(folder, "commands"), r"commands/(?P<name>.+\.toml)")
        instructions = os.path.join(folder if globally else self.environment.project, "GEMINI.md")
        return Shelves(
            "gemini",
            ".gemini",
            {"commands": commands},
            other_folders=("agents", "hooks", "policies"),
            instructions=instructions,
        )

    def config_files(self, *, project: bool) -> list[str]:
        return [project_settings(self.environment) if project else user_settings(self.environment)]

    def slot(self, id: str) -> Slot:
        return list_slot(("skills", "disabled"), id)

    def switch_files(self, *, project: bool) -> list[str]:
        shared = [enablement(self.environment), server_enablement(self.environment)]
        return [*self.config_files(project=project), *shared]

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        [settings] = self.config_files(project=request.is_for_project)
        item = request.item
        if item.kind == "plugin":
            yield self._override(request)
        elif item.kind == "agent":
            yield Switch(settings, ("agents", "overrides", item.id, "enabled"), request.turns_on)
        elif not request.is_for_project:
            keys = (item.id.lower().strip(), "enabled")
            yield Switch(server_enablement(self.environment), keys, request.turns_on)
        elif not request.turns_on:
            yield Switch(settings, ("mcp", "excluded"), item.id, "add")

    def _override(self, request: SwitchRequest) -> Switch:
        """The host's own `HOME/*` would leave an extension on in a project outside that folder."""
        folder = self.environment.project if request.is_for_project else None
        glob = "/".join(["", *filter(None, wildcard.normal(folder or "").split("/")), "*"])
        override = glob if request.turns_on else f"!{glob}"
        keys = (request.item.id, "overrides")
        return Switch(enablement(self.environment), keys, override, "add", folder)


class GeminiConnector(JsonConnector):
    def __init__(self, environment: Environment) -> None:
        super().__init__(user_settings(environment))
