"""The parts of a set-up that several hosts write alike: servers, hooks, subagents and plugins."""

import json
import shlex
import sys

from tests.support import mcp_server


def server_entry(name, tools=2, instructions=None):
    """A config entry that starts a real MCP server."""
    arguments = ["-S", mcp_server.__file__, name, str(tools), *filter(None, [instructions])]
    return {"command": sys.executable, "args": arguments}


def hooks(event="SessionStart", context="Context from a hook.", command=None):
    """A hook file's content. By default the hook adds `context` to the request."""
    output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
    command = command or shlex.join(["echo", json.dumps(output)])
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}


def subagent_text(name, description=None, extra=""):
    return f"---\nname: {name}\ndescription: {description or f'Does {name}.'}\n{extra}---\nWork.\n"


def write_plugin(site, folder, name, skills=(), **manifest):
    """A plugin in the form that Claude Code and Codex both install."""
    manifest = {"name": name, "version": "1.0.0", **manifest}
    site.write(f"{folder}/.claude-plugin/plugin.json", manifest)
    for skill in skills:
        site.skill(skill, root=f"{folder}/skills")
    return site.path(folder)


def write_marketplace(site, folder, name, entries):
    """An entry that is only a name stands for the plugin in `plugins/NAME`."""
    plugins = [
        {"name": entry, "source": f"./plugins/{entry}"} if isinstance(entry, str) else entry
        for entry in entries
    ]
    content = {"name": name, "owner": {"name": "test"}, "plugins": plugins}
    site.write(f"{folder}/.claude-plugin/marketplace.json", content)
    return site.path(folder)


def trust_in_pi(site):
    """Have pi trust every folder of the site. It has no variable for that."""
    site.write("~/.pi/agent/trust.json", {str(site.root): True})


def install_in_claude(site, name, skills=()):
    """Enable a plugin of a folder's marketplace, which Claude Code reads in place."""
    site.host = "claude-code"
    market = str(write_marketplace(site, "/market", "market", [name]))
    entry = {"source": {"source": "directory", "path": market}, "installLocation": market}
    entry["lastUpdated"] = "2026-01-01T00:00:00.000Z"
    site.write("~/.claude/plugins/known_marketplaces.json", {"market": entry})
    site.write("~/.claude/settings.json", {"enabledPlugins": {f"{name}@market": True}})
    return write_plugin(site, f"/market/plugins/{name}", name, skills)
