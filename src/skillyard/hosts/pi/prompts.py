"""pi's prompt templates as items."""

import os
from collections.abc import Iterator

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.pi import frontmatter, resources
from skillyard.hosts.pi.config import Config
from skillyard.hosts.pi.origins import Origins
from skillyard.hosts.pi.resources import Resource
from skillyard.records.commands import Command
from skillyard.records.items import Item
from skillyard.records.offers import Offer

_SUMMARY_CHARS = 60


def prompt_items(origins: Origins) -> Iterator[Item]:
    """The first of a name wins. The model is told of none."""
    winners: dict[str, Place] = {}
    for resource in resources.prompts(origins):
        if not resource.path.endswith(".md"):
            continue
        item = _item(resource, origins.config)
        if item.offer.effect != "deny":
            winner = winners.setdefault(item.id, item.place)
            if winner != item.place:
                item = item._replace(offer=Offer.shadowed(winner))
        yield item


def _item(resource: Resource, config: Config) -> Item:
    path, origin, off = resource
    plugin = origin.package.id if origin.package else None
    command = Command("", Place(path), origin.project_folder, plugin=plugin)
    offer = Offer.off(off) if off else Offer()
    try:
        data = config.environment.files.read(path, stamps=config.reader.stamps)
        command = _filled(command, data, path)
    except FileError as error:
        offer = offer if off else Offer.refused(error)
    command = command._replace(refusal=offer.cause)
    name = os.path.basename(path).removesuffix(".md")
    item = Item("command", name, command.place, origin.project_folder, command, (path,))
    return item._replace(plugin=plugin, description=command.description, offer=offer)


def _filled(command: Command, data: bytes, path: str) -> Command:
    block, body = frontmatter.split(data)
    parsed = frontmatter.parse(block, path) if block else None
    fields = parsed if isinstance(parsed, Map) else Map()
    description = _text(fields, "description") or _summary(body)
    hint = _text(fields, "argument-hint")
    return command._replace(template=body, description=description, hint=hint)


def _text(fields: Map, key: str) -> str | None:
    value = fields.get(key)
    return value if value and isinstance(value, str) else None


def _summary(body: str) -> str:
    line = next((line for line in body.split("\n") if line.strip()), "")
    return f"{line[:_SUMMARY_CHARS]}..." if len(line) > _SUMMARY_CHARS else line
