"""Copilot CLI's switches, where new things go for it, and its connection."""

import os
from collections.abc import Iterator

from skillyard.core.config.owned_rules import Slot
from skillyard.errors import SkillyardError
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import layout
from skillyard.hosts.shared.json_editor import JsonConnector, JsonEditor, list_slot
from skillyard.records.editing import Switch, SwitchRequest
from skillyard.records.items import Item, Kind, Plugin
from skillyard.records.offers import Cause
from skillyard.records.shelves import FileShelf, Shelves, ValueShelf
from skillyard.system.environment import Environment

_OWN_AGENT_KEYS = {"mcp-servers", "handoffs", "target", "infer"}


class CopilotEditor(JsonEditor):
    public_keys = ("disabledSkills", "disabledMcpServers", "enabledPlugins", "subagents")
    hook_help = "`disableAllHooks` in its file turns off every hook there"

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind == "command" and not globally:
            return os.path.join(self.environment.project, ".claude", "commands")
        if kind == "skill" and globally and not layout.shared_skills(self.environment):
            return layout.user_path(self.environment, "skills")
        return super().folder(kind, globally=globally)

    def shelves(self, *, globally: bool) -> Shelves:
        environment = self.environment
        folder = os.path.join(environment.project, ".github")
        servers = [environment.resolve(name, environment.project) for name in layout.SERVER_FILES]
        instructions = None
        if globally:
            folder = layout.user_path(environment)
            servers = [layout.user_servers(environment)]
            instructions = os.path.join(folder, "copilot-instructions.md")
        # Where both files exist, the host reads only the first.
        path = next(filter(environment.files.is_file, servers), servers[-1])
        agents = FileShelf(os.path.join(folder, "agents"), r"agents/(?P<name>.+\.md)")
        return Shelves(
            "copilot",
            ".github",
            {"agents": agents},
            {"mcp": ValueShelf([path], ("mcpServers",), ["{home}/mcp.json"])},
            claims=_claims,
            other_folders=("hooks", "instructions"),
            instructions=instructions,
        )

    def config_files(self, *, project: bool) -> list[str]:
        if project:
            message = "a project cannot switch a skill off in every session of Copilot CLI"
            raise SkillyardError(message, code="unsupported", help="leave out --project")
        return [layout.user_settings(self.environment)]

    def slot(self, id: str) -> Slot:
        return list_slot(("disabledSkills",), id)

    def missing_switch(self, item: Item) -> Cause | None:
        if not isinstance(item.record, Plugin) or item.record.marketplace or _is_extension(item):
            return super().missing_switch(item)
        help = f"run `copilot plugin disable {item.id}`, or `copilot plugin enable {item.id}`"
        return Cause("no setting reaches a plugin that has no marketplace", help=help)

    def switch_files(self, *, project: bool) -> list[str]:
        if project:
            return [layout.at_top(self.environment, layout.OWN_SETTINGS[0])]
        return [layout.user_settings(self.environment)]

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        [path] = self.switch_files(project=request.is_for_project)
        item = request.item
        keys: tuple[str, ...]
        if item.kind == "mcp":
            keys = ("disabledMcpServers",)
        elif item.kind == "plugin" and not _is_extension(item):
            yield Switch(path, ("enabledPlugins", item.id), request.turns_on)
            return
        elif request.is_for_project:
            return  # The host reads the other lists from the user's settings only.
        elif item.kind == "agent":
            keys = ("subagents", "disabledSubagents")
        else:
            keys = ("extensions", "disabledExtensions")
        yield Switch(path, keys, item.id, "remove" if request.turns_on else "add")


class CopilotConnector(JsonConnector):
    def __init__(self, environment: Environment) -> None:
        super().__init__(layout.user_servers(environment))


def _is_extension(item: Item) -> bool:
    return item.id.startswith(("user:", "project:"))


def _claims(fields: Map) -> bool:
    return not _OWN_AGENT_KEYS.isdisjoint(fields)
