"""Where the parts of an OpenCode set-up lie, in a source and once they are installed."""

import os
from collections.abc import Sequence
from typing import Any

from skillyard.formats.tree import Map
from skillyard.records.shelves import FileShelf, Route, Shelves, ValueShelf

_CONFIGS = ("opencode.json", "opencode.jsonc", "{home}/opencode.json", "{home}/opencode.jsonc")
_READ_BY_THE_HOST = (
    r"(?i)(?:opencode|config|tui|package)\.jsonc?|AGENTS\.md"
    r"|(?:agent|command|mode|skill)s?/.*|node_modules/.*"
)
_OWN_KEYS = {"mode", "permission", "permissions", "temperature", "top_p", "subtask", "steps"}
_OTHER_SETTINGS = """agent agents command formatter instructions lsp model permissions plugin
    plugins provider skills tools"""


def shelves(folder: str, configs: Sequence[str], blank: str) -> Shelves:
    """`folder` is the config folder, and `configs` are its config files, weakest first."""

    def shelf(name: str, form: str) -> FileShelf:
        return FileShelf(os.path.join(folder, f"{name}s"), f"{name}s?/(?P<name>{form})")

    return Shelves(
        host=None,
        home=".opencode",
        files={
            "commands": shelf("command", r".+\.md"),
            "agents": shelf("agent", r".+\.md"),
            "plugins": shelf("plugin", r"[^/]+\.[jt]s|lib/.+"),
            "tools": shelf("tool", r"[^/]+\.[jt]s"),
            "files": FileShelf(folder, refused=_READ_BY_THE_HOST),
        },
        values={
            "mcp": ValueShelf(configs, ("mcp",), _CONFIGS, blank),
            "rules": ValueShelf(configs, ("permission",), _CONFIGS, blank, effect_of=_effect),
            "packages": ValueShelf(
                [os.path.join(folder, "package.json")],
                ("dependencies",),
                ["package.json", "{home}/package.json"],
                supplied=["@opencode-ai/plugin"],
            ),
        },
        claims=_claims,
        other_folders=("mode", "modes", "themes"),
        other_settings=dict.fromkeys(_OTHER_SETTINGS.split(), _CONFIGS),
    )


def _effect(route: Route, value: Any) -> str | None:
    return value if value in ("allow", "ask", "deny") and len(route) <= 2 else None


def _claims(fields: Map) -> bool:
    has_provider = "/" in str(fields.get("model", ""))
    return has_provider or isinstance(fields.get("tools"), Map) or not _OWN_KEYS.isdisjoint(fields)
