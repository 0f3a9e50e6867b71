"""Where things go for Claude Code, its off switch, and its connection."""

import os
from collections.abc import Iterator

from skillyard.core.config.owned_rules import Slot, key_of
from skillyard.formats.jsonc import Member
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.shared.json_editor import JsonConnector, JsonEditor
from skillyard.records.editing import Switch, SwitchRequest
from skillyard.records.items import Item, Kind
from skillyard.records.offers import Cause
from skillyard.records.shelves import Shelves
from skillyard.system.environment import Environment


class ClaudeEditor(JsonEditor):
    public_keys = ("skillOverrides",)
    hook_help = '`"disableAllHooks": true` in the settings turns every hook off'

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind not in ("skill", "command"):
            return None
        if globally:
            return os.path.join(Layout(self.environment).user_folder, f"{kind}s")
        return os.path.join(self.environment.project, ".claude", f"{kind}s")

    def shelves(self, *, globally: bool) -> Shelves:
        from skillyard.hosts.claude_code.shelves import shelves

        return shelves(self.environment, globally=globally)

    def config_files(self, *, project: bool) -> list[str]:
        layout = Layout(self.environment)
        return [layout.local_settings if project else layout.user_settings]

    def team_files(self) -> list[str]:
        return [os.path.join(self.environment.project, ".claude", "settings.json")]

    def slot(self, id: str) -> Slot:
        def holds(member: Member) -> bool:
            return key_of(member) == id and member.node.value == "off"

        return Slot(("skillOverrides",), id, '"off"', holds)

    def missing_switch(self, item: Item) -> Cause | None:
        if item.kind not in ("skill", "command") or not item.plugin:
            return super().missing_switch(item)
        help = (
            f'`"Skill({item.id})"` under `permissions.deny` blocks its load, '
            "but it stays listed, so that saves no tokens"
        )
        return Cause("it cannot hide one skill or command of a plugin", help=help)

    def switch_files(self, *, project: bool) -> list[str]:
        return [*self.config_files(project=project), Layout(self.environment).state_file]

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        [settings] = self.config_files(project=request.is_for_project)
        item = request.item
        if item.kind == "plugin":
            yield Switch(settings, ("enabledPlugins", item.id), request.turns_on)
        elif item.kind == "agent" and not request.turns_on:
            yield Switch(settings, ("permissions", "deny"), f"Agent({item.id})", "add")
        elif item.kind == "mcp" and not request.turns_on:
            # `/mcp` switches a server off for one project only, in a file that the host rewrites.
            yield Switch(settings, ("deniedMcpServers",), {"serverName": item.id}, "add")
        elif item.kind == "mcp":
            layout = Layout(self.environment)
            keys = ("projects", layout.state_key, "disabledMcpServers")
            yield Switch(layout.state_file, keys, item.id, "remove", self.environment.project)


class ClaudeConnector(JsonConnector):
    def __init__(self, environment: Environment) -> None:
        super().__init__(Layout(environment).state_file)
