"""Gemini CLI's off switch, and its connection."""

import json
import os

from skillyard.core.config.owned_rules import Slot
from skillyard.formats.jsonc import Member
from skillyard.hosts.gemini.layout import project_settings, user_settings
from skillyard.hosts.shared.json_editor import JsonConnector, JsonEditor
from skillyard.records.items import Kind
from skillyard.system.environment import Environment


class GeminiEditor(JsonEditor):
    public_keys = ("skills",)

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind != "command":
            return super().folder(kind, globally=globally)
        [settings] = self.config_files(project=not globally)
        return os.path.join(os.path.dirname(settings), "commands")

    def config_files(self, *, project: bool) -> list[str]:
        return [project_settings(self.environment) if project else user_settings(self.environment)]

    def slot(self, id: str) -> Slot:
        def holds(member: Member) -> bool:
            return bool(member.node.value == id)

        return Slot(("skills", "disabled"), None, json.dumps(id), holds)


class GeminiConnector(JsonConnector):
    def __init__(self, environment: Environment) -> None:
        super().__init__(user_settings(environment))
