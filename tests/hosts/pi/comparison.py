"""Holds Skillyard's answer for a site against the real pi's first request there."""

import html

from skillyard.core.config.reader import ConfigReader
from skillyard.core.inventory import Inventory
from skillyard.features.commands.listing import list_commands
from skillyard.features.overview import overview
from skillyard.hosts.pi.config import Config
from skillyard.hosts.pi.origins import Origins
from skillyard.hosts.pi.resources import extensions
from tests.hosts.drivers.headless import all_text


def ours(site):
    workspace = site.workspace()
    workspace.trust.grant()
    workspace = site.workspace()
    items = list(Inventory(workspace.view).beside_catalog("plugin", "mcp"))
    on = [item for item in items if item.offer.effect != "deny"]
    return {
        "skills": {s.id: (s.description, s.location) for s in workspace.skills() if s.listed},
        "instructions": [file.text for file in workspace.view.instructions.files],
        "commands": {c.name: c.description for c in list_commands(workspace) if not c.builtin},
        "servers": sorted(item.id for item in on if item.kind == "mcp"),
        "runs code": any(item.runs and item.offer.entry is None for item in on if is_loaded(item)),
        "characters": overview(workspace).characters,
    }


def is_loaded(item):
    return item.kind == "plugin" and bool(item.files)


def assert_agrees(site, driver):
    found = ours(site)
    prompt = all_text(driver.turn()[0])
    driver.shown = prompt
    theirs = {id: (html.unescape(text), path) for id, text, path in driver.entries()}
    assert found["skills"] == theirs
    assert found["commands"] == {n: each["description"] for n, each in driver.commands().items()}
    assert found["servers"] == driver.servers()
    assert found["runs code"] == bool(driver.extensions())
    origins = Origins(Config(ConfigReader(site.workspace().environment)))
    loaded = [each.path for each in extensions(origins) if not each.off]
    assert sorted(loaded) == driver.extensions()
    position = 0
    for text in found["instructions"]:
        position = prompt.index(text, position) + len(text)
    # The sizes agree only if the host sends no other instructions.
    assert found["characters"] == driver.added_characters()
