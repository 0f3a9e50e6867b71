"""What Skillyard and the real Claude Code each say that the model is offered, in one form."""

import re

from skillyard.core.census import Census


def ours(site):
    items = [item for item in site.json("list")["items"] if item["scope"] != "builtin"]
    listed = [item for item in items if item["listed"]]
    catalog = [item for item in listed if item["kind"] in ("skill", "command")]
    workspace = site.workspace()
    offered = Census(workspace.view, workspace.agent).offered
    unsized = [item for item, offer in offered if item.kind == "hook" and offer.entry is None]
    return {
        "catalog": {item["id"]: item["characters"] for item in catalog},
        "subagents": {i["id"]: i["characters"] for i in listed if i["kind"] == "agent"},
        "servers": {re.sub(r"[^\w-]", "_", i["id"]) for i in listed if i["kind"] == "mcp"},
        "hooks": _marks(" ".join(item.runs[0].command for item in unsized)),
    }


def theirs(host):
    host.afresh()
    own_ids = {id for id, _ in host.entries()}
    rows = f"\n{host.listing()}".split("\n- ")[1:]
    sizes = {re.sub(r" \(\S+\)$", "", row.partition(": ")[0]): len(f"- {row}\n") for row in rows}
    return {
        "catalog": {id: size for id, size in sizes.items() if id in own_ids},
        "subagents": {id: len(entry) for id, entry in host.subagents().items()},
        "servers": host.servers(),
        "hooks": _marks(host.shown),
    }


def _marks(text):
    return set(re.findall(r"HOOK-[\w-]+", text))


def sizes(site, host):
    """Characters and tokens: ours, and then those of the real first request's text."""
    cost = site.json("cost")
    text = host.afresh().shown
    return cost["characters"], cost["tokens"], len(text), len(text.encode()) / 4
