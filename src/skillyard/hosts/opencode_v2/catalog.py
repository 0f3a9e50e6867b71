"""OpenCode v2's catalog. It has no budget."""

from skillyard.core.skills.policy import Catalog
from skillyard.records.skills import Builtin


def _entry(id: str, name: str, description: str, location: str) -> str:
    return (
        f"  <skill>\n    <id>{id}</id>\n    <name>{name}</name>\n"
        f"    <description>{description}</description>\n  </skill>\n"
    )


CATALOG = Catalog(
    _entry,
    frame_characters=433,
    builtins=[
        Builtin("opencode", "How OpenCode itself works and is configured.", 139),
        Builtin("report", "How to report a bug in OpenCode.", 61),
        Builtin("browser", "How to drive the desktop app's browser.", 74),
    ],
)
