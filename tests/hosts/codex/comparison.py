"""Holds what `list` says against the real Codex."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest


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
        "instruction": [item["location"] for item in listed("instruction") if _has_mark(item)],
        "agent": sorted(item["id"] for item in listed("agent")),
        "mcp": sorted(re.sub(r"\W", "_", item["id"]) for item in listed("mcp")),
        "hook": sorted(
            (item["id"].partition(":")[0].lower(), item["location"])
            for item in items
            if item["kind"] == "hook"
        ),
    }


def _has_mark(item):
    """The driver knows an instruction file by a `MARK-` word. The growth checks any other."""
    return b"MARK-" in Path(item["location"]).read_bytes()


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


def assert_agrees(site, driver, empty, *, growth=True, hooks=False):
    """`empty` is our size and the real one before anything was set up."""
    ours_before, real_before = empty
    real = real_size(driver)
    assert our_ids(site) == real_ids(driver, with_hooks=hooks)
    if growth:
        ours = our_size(site)
        assert ours.characters - ours_before.characters == real.characters - real_before.characters
        wanted = real.tokens - real_before.tokens
        assert ours.tokens - ours_before.tokens == pytest.approx(wanted, rel=0.03, abs=3)


def rows(site, kind):
    return {item["id"]: item for item in site.json("list")["items"] if item["kind"] == kind}


def listed(site, kind):
    """The ids that the model is told of, without the host's own."""
    items = site.json("list")["items"]
    return sorted(
        i["id"] for i in items if i["kind"] == kind and i["listed"] and i["scope"] != "builtin"
    )


def dropped(site):
    """The reason for each item that the host drops, by its id."""
    found = [d for d in site.json("list")["diagnostics"] if d["code"] == "item_dropped"]
    return {d["message"].split("`")[1]: d["message"].partition("not loaded: ")[2] for d in found}
