"""One set-up with every kind that a host has, written in each host's own form."""

import json

from skillyard.hosts import CHECKED_HOSTS
from tests.support.parts import server_entry
from tests.support.site import skill_text

EVERY_HOST = [word for host in CHECKED_HOSTS for word in ("--host", host)]
GUIDE = "# Guide\n\nMARK-guide: run the tests first.\n"
STYLE = "MARK-style: keep lines short.\n"
SCOPED = "MARK-scoped: validate every input.\n"
REVIEWER = "MARK-reviewer: you review changes."
HELPER = "MARK-helper: you help with anything."
SERVER = server_entry("tracker")
TOKEN = "TRACKER_TOKEN"


def markdown(body, **fields):
    lines = (f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items())
    return f"---\n{''.join(lines)}---\n{body}\n"


def _agents(folder, limits, ending=".md", **fields):
    described = {"description": "Reviews a change with care", **fields}
    return {
        f"{folder}/agents/reviewer{ending}": markdown(
            REVIEWER, name="reviewer", **described, **limits
        ),
        f"{folder}/agents/helper{ending}": markdown(
            HELPER, name="helper", description="Helps with any sort of work", **fields
        ),
    }


def _skill(folder):
    return {
        f"{folder}/skills/notes/SKILL.md": skill_text("notes"),
        f"{folder}/skills/notes/more.md": "More.\n",
    }


def _servers(reference):
    return {"mcpServers": {"tracker": {**SERVER, "env": {TOKEN: reference}}}}


def _role(name, description, prompt, more=""):
    fields = {"name": name, "description": description, "developer_instructions": prompt}
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items()) + more


_OPENCODE = {
    "AGENTS.md": GUIDE,
    "docs/style.md": STYLE,
    "opencode.json": {
        "$schema": "https://opencode.ai/config.json",
        "instructions": ["docs/style.md"],
        "mcp": {
            "tracker": {
                "type": "local",
                "command": [SERVER["command"], *SERVER["args"]],
                "environment": {TOKEN: f"{{env:{TOKEN}}}"},
            }
        },
    },
    ".opencode/commands/ship.md": markdown("Ship $ARGUMENTS now.", description="Ships"),
    **_agents(".opencode", {"permission": "{edit: deny, bash: deny}"}, mode="subagent"),
    **_skill(".opencode"),
}
SET_UPS = {
    "opencode-v1": _OPENCODE,
    "opencode-v2": _OPENCODE,
    "claude-code": {
        "CLAUDE.md": f"{GUIDE}\nSee @docs/style.md\n",
        "docs/style.md": STYLE,
        ".claude/rules/api.md": markdown(SCOPED, paths='["src/**/*.{ts,js}"]'),
        ".claude/commands/ship.md": markdown("Ship $ARGUMENTS now.", description="Ships"),
        ".mcp.json": _servers(f"${{{TOKEN}}}"),
        **_agents(".claude", {"tools": "Read, Grep, Glob"}),
        **_skill(".claude"),
    },
    "codex": {
        "AGENTS.md": GUIDE + STYLE,
        ".codex/config.toml": (
            f"[mcp_servers.tracker]\ncommand = {json.dumps(SERVER['command'])}\n"
            f'args = {json.dumps(SERVER["args"])}\nenv_vars = ["{TOKEN}"]\n'
        ),
        ".codex/agents/reviewer.toml": _role(
            "reviewer", "Reviews a change with care", REVIEWER, 'sandbox_mode = "read-only"\n'
        ),
        ".codex/agents/helper.toml": _role("helper", "Helps with any sort of work", HELPER),
        **_skill(".codex"),
    },
    "gemini": {
        "GEMINI.md": f"{GUIDE}\n@./docs/style.md\n",
        "docs/style.md": STYLE,
        ".gemini/commands/ship.toml": 'description = "Ships"\nprompt = "Ship {{args}} now."\n',
        ".gemini/settings.json": _servers(f"${TOKEN}"),
        **_agents(".gemini", {"tools": "[read_file, grep_search, glob]"}),
        **_skill(".gemini"),
    },
    "copilot": {
        ".github/copilot-instructions.md": GUIDE,
        ".github/instructions/style.instructions.md": markdown(STYLE, applyTo='"**"'),
        ".github/instructions/api.instructions.md": markdown(SCOPED, applyTo='"src/**/*.{ts,js}"'),
        ".github/mcp.json": _servers(f"${{{TOKEN}}}"),
        **_agents(".github", {"tools": "[read, search]"}, ending=".agent.md"),
        **_skill(".github"),
    },
    "pi": {
        "AGENTS.md": GUIDE,
        ".pi/APPEND_SYSTEM.md": STYLE,
        ".pi/prompts/ship.md": markdown("Ship $@ now.", description="Ships"),
        ".pi/mcp.json": _servers(f"${{{TOKEN}}}"),
        **_skill(".pi"),
    },
}


def lay_out(site, files):
    for name, content in files.items():
        site.write(name, content)


def sync(site, *hosts, options=("--trust",), kind="all"):
    """The JSON answer, for these hosts or for every one."""
    named = [word for host in hosts for word in ("--host", host)] or EVERY_HOST
    host = site.host
    site.host = None
    try:
        return site.json("sync", "--kind", kind, *named, *options)
    finally:
        site.host = host


def cells(answer, kind, id):
    [row] = [row for row in answer["table"] if (row["kind"], row["id"]) == (kind, id)]
    return row["hosts"]


def states(answer, kind, id):
    return {host: cell["state"] for host, cell in cells(answer, kind, id).items()}
