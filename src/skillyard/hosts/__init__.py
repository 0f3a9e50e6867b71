"""The table of hosts. Each has a folder here, whose `host.py` defines `HOST`."""

from importlib import import_module
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.errors import UsageError, did_you_mean


class Row(NamedTuple):
    folder: str
    programs: tuple[str, ...]
    # The paths in a project's folder that show that it is set up for this host.
    signs: tuple[str, ...]
    # Whether we hold it against the real program.
    is_checked: bool = True


_OPENCODE_SIGNS = (".opencode", "opencode.json", "opencode.jsonc")
_V3CODE_SIGNS = (".v3code", "v3code.json", "v3code.jsonc")
# Most repositories have a `.github` folder, so only what lies in it tells.
_COPILOT_NAMES = "agents copilot copilot-instructions.md hooks instructions mcp.json skills"
_COPILOT_SIGNS = tuple(f".github/{name}" for name in _COPILOT_NAMES.split())
HOSTS = {
    "opencode-v1": Row("opencode_v1", ("opencode",), _OPENCODE_SIGNS),
    "opencode-v2": Row("opencode_v2", ("opencode", "opencode2"), _OPENCODE_SIGNS),
    "v3code": Row("v3code", ("v3code",), _V3CODE_SIGNS, is_checked=False),
    "claude-code": Row("claude_code", ("claude",), (".claude", "CLAUDE.md", ".mcp.json")),
    "codex": Row("codex", ("codex",), (".codex",)),
    "gemini": Row("gemini", ("gemini",), (".gemini", "GEMINI.md")),
    "copilot": Row("copilot", ("copilot",), _COPILOT_SIGNS),
    "pi": Row("pi", ("pi",), (".pi",)),
}
CHECKED_HOSTS = [id for id, row in HOSTS.items() if row.is_checked]
# For a machine that has none installed.
FALLBACK_HOST = "opencode-v1"
# The lock names no host for its commands, agents, plugins and instructions. They are this one's.
LOCK_HOST = "opencode-v1"


def get_host(id: str) -> Host:
    if id not in HOSTS:
        help = did_you_mean(id, HOSTS) or f"choose from {', '.join(HOSTS)}"
        raise UsageError(f"there is no host `{id}`", code="unknown_host", help=help)
    host: Host = import_module(f"{__name__}.{HOSTS[id].folder}.host").HOST
    return host
