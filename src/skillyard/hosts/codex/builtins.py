"""The skills inside Codex's program, which it unpacks among the user's when it starts."""

import os
from typing import NamedTuple

from skillyard.hosts.codex import layout
from skillyard.hosts.codex.config import Config, switched_off
from skillyard.records.offers import Cause
from skillyard.records.skills import SKILL_FILE

# Codex unpacks them again unless this file among them holds the mark of its own version.
MARKER_NAME = ".codex-system-skills.marker"
MARKER = b"5690222ca4d3f0db"
SUMMARY = "Built into Codex."


class Shipped(NamedTuple):
    description_characters: int = 0
    is_listed: bool = True


_ON_REQUEST = Shipped(is_listed=False)
SKILLS = {
    "create-statusline": _ON_REQUEST,
    "imagegen": Shipped(570),
    "match-settings-to-the-task": _ON_REQUEST,
    "openai-docs": Shipped(624),
    "review-agent": _ON_REQUEST,
    "skill-creator": Shipped(106),
    "skill-installer": Shipped(225),
}


def why_off(config: Config) -> Cause | None:
    bundled = config.settings.section("skills").section("bundled")
    return switched_off(bundled, "skills.bundled.enabled")


def location(id: str, config: Config) -> str:
    return os.path.join(layout.built_in_skills(config.home), id, SKILL_FILE)
