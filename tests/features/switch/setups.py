"""For each host: the plugin `kit` with a skill and a server, a subagent, and a server."""

import json

from tests.hosts.opencode.generator import plugin_text
from tests.support.parts import server_entry, subagent_text, write_marketplace, write_plugin

OPENCODE = "~/.config/opencode/opencode.json"
CLAUDE = "~/.claude/settings.json"
CODEX = "~/.codex/config.toml"
GEMINI = "~/.gemini/settings.json"
COPILOT = "~/.copilot/settings.json"
SECRET = "hunter2"
# The id of each item that a host can switch, and a word that it puts into the first request.
SWITCHABLE = {
    "opencode-v1": {"helper": "MARK-helper", "tracker": "MARK-tracker"},
    "opencode-v2": {"kit": "kit_tool", "helper": "MARK-helper", "tracker": "MARK-tracker"},
    "claude-code": {
        "kit@market": "About review.",
        "helper": "MARK-helper",
        "tracker": "MARK-tracker",
        "plugin:kit:notes": "MARK-notes",
    },
    "codex": {
        "kit@market": "kit:review",
        "kit:review": "kit:review",
        "tracker": "MARK-tracker",
        "notes": "MARK-notes",
    },
    "copilot": {
        "kit@market": "About review.",
        "review": "About review.",
        "helper": "MARK-helper",
        "tracker": "in tracker.",
        "notes": "in notes.",
    },
    "gemini": {
        "kit": "About review.",
        "review": "About review.",
        "helper": "MARK-helper",
        "tracker": "MARK-tracker",
        "notes": "MARK-notes",
    },
}


def furnish(site, host):
    site.host = host
    _FURNISHERS[host](site)


def server(name):
    return server_entry(name, instructions=f"MARK-{name}") | {"env": {"KEY": SECRET}}


def opencode_server(name):
    entry = server(name)
    command = [entry["command"], *entry["args"]]
    return {"type": "local", "command": command, "environment": entry["env"]}


def amend(site, name, **settings):
    path = site.path(name)
    site.write(name, (json.loads(path.read_text()) if path.exists() else {}) | settings)


def claude_plugin(site, name, **manifest):
    """Add a plugin to a marketplace that the host reads in place, and switch it on."""
    write_plugin(site, f"/market/plugins/{name}", name, **manifest)
    names = [folder.name for folder in site.path("/market/plugins").iterdir()]
    market = str(write_marketplace(site, "/market", "market", names))
    source = {"source": "directory", "path": market}
    known = {"source": source, "installLocation": market, "lastUpdated": "2027-01-01T00:00:00Z"}
    site.write("~/.claude/plugins/known_marketplaces.json", {"market": known})
    amend(site, CLAUDE, enabledPlugins={f"{name}@market": True for name in sorted(names)})


def starred_skills(site):
    """A skill with `*` in its name, and one that this would match. Gives the first one's id."""
    root = "~/.claude/skills" if site.host == "claude-code" else "~/.agents/skills"
    site.skill("db*", root=root, description="MARK-starred")
    site.skill("db1", root=root, description="MARK-other")
    skills = site.workspace().skills()
    return next(skill.id for skill in skills if skill.description == "MARK-starred")


def _opencode(site):
    site.write(OPENCODE, {"mcp": {"tracker": opencode_server("tracker")}})
    site.write("~/.config/opencode/plugins/kit.js", plugin_text("kit"))
    helper = subagent_text("helper", "MARK-helper", "mode: subagent\n")
    site.write("~/.config/opencode/agents/helper.md", helper)


def _claude_code(site):
    site.write(CLAUDE, {"permissions": {"deny": [f"Bash(login {SECRET})"]}})
    claude_plugin(site, "kit", skills=["review"])
    site.write("/market/plugins/kit/.mcp.json", {"mcpServers": {"notes": server("notes")}})
    site.write("~/.claude/agents/helper.md", subagent_text("helper", "MARK-helper"))
    site.write("~/.claude.json", {"mcpServers": {"tracker": server("tracker")}})


def _codex(site):
    for folder in ("/market/plugins/kit", "~/.codex/plugins/cache/market/kit/1.0.0"):
        write_plugin(site, folder, "kit", skills=["review"])
        site.write(f"{folder}/.mcp.json", {"mcpServers": {"notes": server("notes")}})
    market = write_marketplace(site, "/market", "market", ["kit"])
    tracker = server("tracker")
    lines = [
        "[marketplaces.market]",
        'source_type = "local"',
        f"source = {json.dumps(str(market))}",
        '[plugins."kit@market"]',
        "enabled = true",
        "[mcp_servers.tracker]",
        f"command = {json.dumps(tracker['command'])}",
        f"args = {json.dumps(tracker['args'])}",
        f'env = {{ KEY = "{SECRET}" }}',
    ]
    site.write(CODEX, "".join(f"{line}\n" for line in lines))
    helper = 'name = "helper"\ndescription = "MARK-helper"\ndeveloper_instructions = "Work."\n'
    site.write("~/.codex/agents/helper.toml", helper)


def _gemini(site):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    site.write(GEMINI, {"mcpServers": {"tracker": server("tracker")}})
    manifest = {"name": "kit", "version": "1.0.0", "mcpServers": {"notes": server("notes")}}
    site.write("~/.gemini/extensions/kit/gemini-extension.json", manifest)
    site.write("~/.gemini/extensions/kit/GEMINI.md", "Context from kit.")
    site.skill("review", root="~/.gemini/extensions/kit/skills")
    site.write("~/.gemini/agents/helper.md", subagent_text("helper", "MARK-helper"))


def _copilot(site):
    write_plugin(
        site, "/market/plugins/kit", "kit", ["review"], mcpServers={"notes": server("notes")}
    )
    source = {
        "source": "directory",
        "path": str(write_marketplace(site, "/market", "market", ["kit"])),
    }
    known = {"market": {"source": source}}
    amend(site, COPILOT, extraKnownMarketplaces=known, enabledPlugins={"kit@market": True})
    site.write("~/.copilot/agents/helper.md", subagent_text("helper", "MARK-helper"))
    site.write("~/.copilot/mcp-config.json", {"mcpServers": {"tracker": server("tracker")}})


def _pi(site):
    tracker = server("tracker") | {"description": "MARK-tracker"}
    site.write("~/.pi/agent/mcp.json", {"mcpServers": {"tracker": tracker}})
    site.write("~/.pi/agent/settings.json", {"packages": ["../../kit"]})
    site.skill("review", root="~/kit/skills")


_FURNISHERS = {
    "copilot": _copilot,
    "opencode-v1": _opencode,
    "opencode-v2": _opencode,
    "v3code": _opencode,
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "pi": _pi,
}
