"""Holds what `list` says against the real Codex."""

import json
import re
from typing import NamedTuple


class Size(NamedTuple):
    characters: int
    tokens: float


def our_size(site):
    answer = site.json("cost")
    return Size(answer["characters"], answer["tokens"])


def real_size(driver):
    text = driver.prompt_text()
    return Size(len(text), len(text.encode()) / 4)


def our_ids(site):
    """What the model is told of, and for hooks what would run. A skill comes with its file."""
    items = [item for item in site.json("list")["items"] if item["effect"] == "allow"]

    def listed(kind):
        return [item for item in items if item["kind"] == kind and item["listed"]]

    return {
        "skill": sorted((item["id"], item["location"]) for item in listed("skill")),
        "instruction": [
            i["location"] for i in listed("instruction") if i["location"].endswith(".md")
        ],
        "agent": sorted(item["id"] for item in listed("agent")),
        "mcp": sorted(re.sub(r"\W", "_", item["id"]) for item in listed("mcp")),
        "hook": sorted(
            (item["id"].partition(":")[0].lower(), item["location"])
            for item in items
            if item["kind"] == "hook"
        ),
    }


def real_ids(driver, with_hooks=True):
    built_in = r".*/\.system/(imagegen|openai-docs|skill-creator|skill-installer)/SKILL.md"
    hooks = driver.hooks() if with_hooks else []
    return {
        "skill": sorted(
            (id, re.sub(built_in, "<built-in>", location))
            for id, _, location in driver.every_entry()
        ),
        "instruction": driver.instructions(),
        "agent": sorted(driver.subagents()),
        "mcp": sorted(driver.servers()),
        "hook": sorted(
            (hook["eventName"].lower(), hook["sourcePath"])
            for hook in hooks
            if hook["enabled"] and hook["trustStatus"] == "trusted"
        ),
    }


def real_plugins(driver):
    """The plugins that the host's own list calls installed and enabled."""
    rows = json.loads(driver.run("plugin", "list", "--json"))["installed"]
    return sorted(row["pluginId"] for row in rows if row["enabled"])
