"""Each of Codex's plugins as an item, with the hooks of those that are on."""

import os
from collections.abc import Iterator, Sequence

from skillyard.errors import Place
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.manifest import USUAL_HOOKS, Manifest
from skillyard.hosts.codex.plugins import Installed, is_signed_in
from skillyard.records.items import Item, Plugin
from skillyard.records.offers import Cause, Offer

# What a plugin may hold for other hosts, and what Codex does with it.
_FOREIGN_PARTS = {
    "agents": "the host does not read its agents/",
    "commands": "its commands/ count only as the skills that the host made of them at install",
}


def plugin_items(plugins: Sequence[Installed], config: Config) -> Iterator[Item]:
    for plugin in plugins:
        manifest = plugin.manifest
        if not (plugin.is_on and manifest):
            yield _item(plugin, plugin.offer)
            continue
        yield _item(plugin, _loaded(manifest, config))
        if "hooks" in manifest.fields or config.reader.exists(manifest.resolve(USUAL_HOOKS)):
            from skillyard.hosts.codex.hooks import plugin_hooks

            yield from plugin_hooks(plugin.id, manifest, config)


def _item(plugin: Installed, offer: Offer) -> Item:
    record = Plugin(
        source=plugin.folder or plugin.id,
        marketplace=plugin.marketplace,
        version=os.path.basename(plugin.folder) if plugin.folder else None,
        scope=plugin.scope,
        enabled_by=plugin.enabled_by,
    )
    place = Place(plugin.folder) if plugin.folder else plugin.enabled_by
    item = Item("plugin", plugin.id, place, None, record, offer=offer)
    if manifest := plugin.manifest:
        description = manifest.fields.get("description")
        return item._replace(place=Place(manifest.path), description=description)
    return item


def _loaded(manifest: Manifest, config: Config) -> Offer:
    """The offer of a plugin that is on, with a note on each part that the host leaves out."""
    exists = config.reader.exists
    notes = [note for name, note in _FOREIGN_PARTS.items() if exists(manifest.resolve(name))]
    entry: str | None = ""
    if manifest.paths("apps") or exists(manifest.resolve(".app.json")):
        notes.append("its apps come from a ChatGPT account")
        entry = None if is_signed_in(config) and not config.feature_off("apps") else ""
    return Offer(entry=entry, cause=Cause("; ".join(notes)) if notes else None)
