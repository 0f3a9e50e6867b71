"""The notes that Claude Code keeps for itself, and sends after the instruction files."""

import os

from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import slug

FILE = os.path.join("memory", "MEMORY.md")
LABEL = "user's auto-memory, persists across conversations"
MOST_LINES = 200
MOST_CHARACTERS = 25_000
_HEADING = "<system-reminder>\nAuto-memory is shown below."
_QUOTING = """Each line's leading "> " was added here: leave it out of edits to the file."""


def memory_file(config: Config) -> str:
    return os.path.join(config.layout.user_folder, "projects", slug(config.layout.top), FILE)


def why_off(config: Config) -> str | None:
    switch = config.layout.environment.variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "")
    if switch.lower() in ("1", "true"):
        return "CLAUDE_CODE_DISABLE_AUTO_MEMORY is set"
    if config.settings.get("autoMemoryEnabled") is False:
        return f"`autoMemoryEnabled` is false at {config.settings.place('autoMemoryEnabled')}"
    return None


def shortened(text: str) -> str:
    """The whole lines that fit."""
    text = "\n".join(text.split("\n")[:MOST_LINES])
    if len(text) <= MOST_CHARACTERS:
        return text
    lines, _, _ = text[: MOST_CHARACTERS + 1].rpartition("\n")
    return lines or text[:MOST_CHARACTERS]


def entry(path: str, text: str) -> str:
    quoted = "> " + text.replace("\n", "\n> ")
    parts = [_HEADING, f"Contents of {path} ({LABEL}):", _QUOTING, f"{quoted}\n</system-reminder>"]
    return "\n\n".join(parts)
