"""What Copilot CLI ignores in subagents and hooks."""

import os
from collections.abc import Iterator
from contextlib import suppress

from skillyard.errors import Diagnostic, FileError
from skillyard.hosts.copilot import frontmatter
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.hook_entries import EVENTS
from skillyard.hosts.copilot.hooks import hook_items
from skillyard.hosts.copilot.subagents import subagent_items
from skillyard.hosts.shared.linting import ALLOW_LISTS, DENY_LISTS, ignored_limits, unknown_events


def warnings(config: Config) -> Iterator[Diagnostic]:
    for item in subagent_items(config):
        if item.offer.effect != "deny" and item.place.path:
            with suppress(FileError):
                yield from _in_subagent(item.place.path, config)
    # Claude Code's settings and plugins rightly have events that only it knows.
    own = (
        item
        for item in hook_items(config)
        if not item.plugin and ".claude" not in (item.place.path or "").split(os.sep)[-2:]
    )
    yield from unknown_events(own, EVENTS, aliases=EVENTS)


def _in_subagent(path: str, config: Config) -> Iterator[Diagnostic]:
    fields, _ = frontmatter.split(config.environment.files.read(path), path)
    if fields and "tools" not in fields:
        yield from ignored_limits(fields, ALLOW_LISTS, path, "rename it to `tools`")
        yield from ignored_limits(fields, DENY_LISTS, path, "list what it may use under `tools`")
