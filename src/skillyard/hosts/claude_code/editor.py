"""Where things go for Claude Code, its off switch, and its connection."""

import os

from skillyard.core.config.owned_rules import Slot, key_of
from skillyard.formats.jsonc import Member
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.shared.json_editor import JsonConnector, JsonEditor
from skillyard.records.items import Kind
from skillyard.system.environment import Environment


class ClaudeEditor(JsonEditor):
    public_keys = ("skillOverrides",)

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind not in ("skill", "command"):
            return None
        if globally:
            return os.path.join(Layout(self.environment).user_folder, f"{kind}s")
        return os.path.join(self.environment.project, ".claude", f"{kind}s")

    def config_files(self, *, project: bool) -> list[str]:
        layout = Layout(self.environment)
        return [layout.local_settings if project else layout.user_settings]

    def team_files(self) -> list[str]:
        return [os.path.join(self.environment.project, ".claude", "settings.json")]

    def slot(self, id: str) -> Slot:
        def holds(member: Member) -> bool:
            return key_of(member) == id and member.node.value == "off"

        return Slot(("skillOverrides",), id, '"off"', holds)


class ClaudeConnector(JsonConnector):
    def __init__(self, environment: Environment) -> None:
        super().__init__(Layout(environment).state_file)
