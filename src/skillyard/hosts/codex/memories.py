"""With memories on, Codex sends a summary of them, inside its own advice on how to use them."""

import os
from typing import NamedTuple

from skillyard.hosts.codex.config import Config

_MOST_BYTES = 10_000


class _Version(NamedTuple):
    folder: str
    advice_characters: int
    # How often the advice names Codex's folder.
    mentions: int


_FIRST = _Version("memories", 6_507, 11)
_SECOND = _Version("memories_v2", 2_070, 3)


def summary_path(config: Config) -> str | None:
    """None if memories are off."""
    is_on = config.settings.section("features").get("memories") is True
    if is_on and config.settings.section("memories").get("use_memories", True):
        return os.path.join(config.home, _version(config).folder, "memory_summary.md")
    return None


def shortened(summary: str) -> str:
    """A long summary loses its middle."""
    data = summary.encode()
    if len(data) <= _MOST_BYTES:
        return summary
    half = _MOST_BYTES // 2
    return f"{data[:half].decode(errors='ignore')}…{data[-half:].decode(errors='ignore')}"


def frame_characters(config: Config) -> int:
    version = _version(config)
    return version.advice_characters + version.mentions * len(config.home)


def _version(config: Config) -> _Version:
    return _SECOND if config.settings.section("memories").get("version") == "v2" else _FIRST
