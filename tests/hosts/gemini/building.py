"""Writes Gemini CLI's files as its own commands do, and reads Skillyard's answer about them."""

import json
from hashlib import sha256

from skillyard.errors import NOWHERE
from skillyard.features.overview import overview
from skillyard.formats.tree import from_plain, merged, to_plain
from tests.support.parts import hooks, server_entry, subagent_text

USER = "~/.gemini/settings.json"
PROJECT = ".gemini/settings.json"
EXTENSIONS = "~/.gemini/extensions"
ENABLEMENT = f"{EXTENSIONS}/extension-enablement.json"
RECEIPT = ".gemini-extension-install.json"


def update(site, name, **content):
    """Merge into a JSON file."""
    path = site.path(name)
    old = json.loads(path.read_text()) if path.exists() else {}
    return site.write(
        name, to_plain(merged(from_plain(old, NOWHERE), from_plain(content, NOWHERE)))
    )


def extension(site, name, folder=None, receipt=None, **manifest):
    """An extension with one skill of its own name."""
    folder = folder or f"{EXTENSIONS}/{name}"
    site.write(f"{folder}/gemini-extension.json", {"name": name, "version": "1.0.0", **manifest})
    site.skill(name, root=f"{folder}/skills")
    if receipt:
        site.write(f"{folder}/{RECEIPT}", receipt)
    return folder


def link(site, name, folder):
    site.write(f"{EXTENSIONS}/{name}/{RECEIPT}", {"source": str(site.path(folder)), "type": "link"})


def subagent(site, folder, name, description=None, extra="", file=None):
    return site.write(f"{folder}/agents/{file or name}.md", subagent_text(name, description, extra))


def acknowledge(site, name, path):
    """What the host stores when the user accepts a project's subagent."""
    digests = {name: sha256(path.read_bytes()).hexdigest()}
    update(site, "~/.gemini/acknowledgments/agents.json", **{str(site.cwd): digests})


def server(name):
    """Its instructions show in a request, even where its tools do not."""
    return server_entry(name, instructions=f"Use {name}.")


def hook_group(event, word, matcher=None, **fields):
    """A group with one hook, which prints its id. `word` tells it from others."""
    id = f"{event}:{matcher}" if matcher else event
    (group,) = hooks(event, f"HOOK-{id} {word}")["hooks"][event]
    group["hooks"][0] |= fields
    return {**group, "matcher": matcher} if matcher else group


def answer(site):
    """`list --json`, without starting a process."""
    found = overview(site.workspace())
    return found._asdict() | {"items": [item._asdict() for item in found.items]}


def ids_sent(listing):
    """The ids, by kind, of what a `list --json` says is in a first request."""
    ids = {}
    for item in listing["items"]:
        is_sent = item["tokens"] is None if item["kind"] == "hook" else item["listed"]
        if is_sent and item["scope"] != "builtin":
            ids.setdefault(item["kind"], []).append(item["id"])
    return {kind: sorted(found) for kind, found in ids.items()}


def extensions_on(listing):
    plugins = (item for item in listing["items"] if item["kind"] == "plugin")
    return sorted(item["id"] for item in plugins if item["effect"] == "allow")


def untrusted_folder(site):
    """One of everything, in a folder that the host does not trust. Gives the ids that it sends."""
    del site.env["GEMINI_CLI_TRUST_WORKSPACE"]
    site.write("~/.gemini/trustedFolders.json", {str(site.cwd): "DO_NOT_TRUST"})
    kit = extension(site, "kit", mcpServers={"brought": server("brought")})
    brought = {"BeforeAgent": [hook_group("BeforeAgent", "")]}
    site.write(f"{kit}/hooks/hooks.json", {"hooks": brought})
    context = site.write(f"{kit}/GEMINI.md", "The extension's.")
    site.write("GEMINI.md", "The project's.")
    subagent(site, kit, "helper")
    acknowledge(site, "ours", subagent(site, ".gemini", "ours"))
    for settings in (USER, PROJECT):
        own = {"BeforeAgent": [hook_group("BeforeAgent", settings, "own")]}
        update(site, settings, hooks=own, mcpServers={"own": server("own")})
    sent = {"skill": ["kit"], "agent": ["helper"], "hook": ["BeforeAgent"]}
    return sent | {"instruction": [str(context)]}
