"""The parts of a Copilot CLI set-up. Each carries a mark by which a request shows it."""

import json
import sys
from pathlib import Path

from tests.support import mcp_server

SETTINGS = "~/.copilot/settings.json"
STATE = "~/.copilot/config.json"
PROJECT_SETTINGS = "/repo/.github/copilot/settings.json"


def markdown(fields, body="Body."):
    return f"---\n{fields}\n---\n{body}\n"


def skill(site, root, name, description=None, extra=""):
    fields = f"name: {name}\ndescription: {description or f'In {root}.'}\n{extra}"
    return site.write(f"{root}/{name}/SKILL.md", markdown(fields))


def hook(mark, key="bash", **more):
    return {key: f"""echo '{{"additionalContext": "HOOK-{mark}"}}'""", **more}


def hooks(*entries, event="sessionStart"):
    return {"hooks": {event: list(entries)}}


def claude_hooks(mark):
    return hooks({"hooks": [hook(mark, "command", type="command")]}, event="SessionStart")


def server(mark, **more):
    return {"command": sys.executable, "args": ["-IS", mcp_server.__file__, mark, "1"], **more}


def update(site, name, **entries):
    path = site.path(name)
    site.write(name, {**(json.loads(path.read_text()) if path.exists() else {}), **entries})


def trust(site, name="/repo"):
    update(site, STATE, trustedFolders=[str(site.path(name))])


def marketplace(site, folder, names, at=".claude-plugin/marketplace.json"):
    """Gives the entry for `extraKnownMarketplaces`."""
    name = Path(folder).name
    plugins = [{"name": plugin, "source": f"./{plugin}"} for plugin in names]
    site.write(f"{folder}/{at}", {"name": name, "owner": {"name": "Someone"}, "plugins": plugins})
    return {name: {"source": {"source": "directory", "path": str(site.path(folder))}}}


def switch_on(site, folder, *names):
    enabled = {f"{name}@{Path(folder).name}": True for name in names}
    known = marketplace(site, folder, names)
    update(site, SETTINGS, extraKnownMarketplaces=known, enabledPlugins=enabled)


def copied(site, name, market="", enabled=True):
    """Gives a plugin's folder, and its entry for `installedPlugins`."""
    folder = f"~/.copilot/installed-plugins/{market or '_direct'}/{name}"
    site.write(f"{folder}/plugin.json", {"name": name})
    entry = {"name": name, "marketplace": market, "installed_at": "2026-01-02T03:04:05Z"}
    if not market:
        entry["source"] = {"source": "local", "path": str(site.path(f"/sources/{name}"))}
    return folder, {**entry, "enabled": enabled, "cache_path": str(site.path(folder))}


def fill_plugin(site, folder):
    """One part of each kind, in its usual place."""
    name = Path(folder).name
    skill(site, f"{folder}/skills", f"{name}-skill")
    site.write(f"{folder}/commands/{name}-command.md", "Do it.")
    site.write(f"{folder}/agents/helper.md", markdown("name: Helper\ndescription: Helps."))
    site.write(f"{folder}/hooks/hooks.json", claude_hooks(name))
    site.write(f"{folder}/.mcp.json", {"mcpServers": {f"{name}-server": server(name)}})
