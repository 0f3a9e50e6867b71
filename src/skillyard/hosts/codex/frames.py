"""The text that Codex puts around the entries of each kind."""

from collections.abc import Sequence

from skillyard.hosts.codex import instructions
from skillyard.hosts.codex.catalog import CodexCatalog
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.models import model_of
from skillyard.records.items import ItemInfo, Kind

# Some models are told how to use plugins, once one brings a skill or a server.
_HOW_TO_USE_PLUGINS_CHARS = 1_014


def frames(config: Config, catalog: CodexCatalog, items: Sequence[ItemInfo]) -> dict[Kind, int]:
    sent = [item.location for item in items if item.kind == "instruction"]
    found: dict[Kind, int] = {
        "skill": catalog.frame_characters,
        "instruction": instructions.frame_characters(config, sent),
    }
    if subagents := [item.id for item in items if item.kind == "agent" and item.listed]:
        from skillyard.hosts.codex.roles import frame_characters

        found["agent"] = frame_characters(subagents)
    if model_of(config.settings).explains_plugins and _plugins_bring_anything(items):
        found["plugin"] = _HOW_TO_USE_PLUGINS_CHARS
    return found


def _plugins_bring_anything(items: Sequence[ItemInfo]) -> bool:
    plugins = {item.id for item in items if item.kind == "plugin"}
    brought = (item for item in items if item.plugin in plugins and item.effect != "deny")
    return any(item.kind in ("skill", "mcp") for item in brought)
