"""Which plugins OpenCode v1 loads, and where it installs them."""

import os
from collections.abc import Iterable, Iterator

from skillyard.hosts.opencode.plugin_items import cache_key, plugin_items
from skillyard.hosts.opencode.plugins import Code
from skillyard.hosts.opencode_v1.layout import Layout
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer

_NOW_BUILT_IN = ("opencode-openai-codex-auth", "opencode-copilot-auth")


def code_items(layout: Layout, code: Iterable[Code]) -> Iterator[Item]:
    cache = layout.environment.xdg_folder("CACHE", layout.dialect.product, "packages")

    def installation(specifier: str) -> str:
        return os.path.normpath(os.path.join(cache, cache_key(specifier)))

    offered = ((plugin, _held_back(layout, plugin)) for plugin in code)
    return plugin_items(layout.reader, offered, installation, prefers_setup=False)


def _held_back(layout: Layout, code: Code) -> Offer | None:
    if code.is_tool:
        return None
    if layout.plugins_off:
        return Offer.off(Cause(layout.plugins_off))
    if any(name in code.source for name in _NOW_BUILT_IN):
        return Offer.off(Cause("the host has this built in, and passes over the package"))
    return None
