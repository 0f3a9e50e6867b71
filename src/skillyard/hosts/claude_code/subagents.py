"""Claude Code's subagents: where they are, which copy of each wins, and their entries."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from skillyard.errors import Place
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.subagent_record import Definition
from skillyard.hosts.shared.remembering import remembered, remembered_each
from skillyard.records.items import Item, ItemInfo, Subagent
from skillyard.records.offers import Cause, Offer
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.hosts.claude_code.manifest import Bundle

# The characters of each entry, as measured. They are part of the host's own prompt.
_BUILT_IN = {
    "claude": 133,
    "Explore": 540,
    "general-purpose": 310,
    "Plan": 365,
    "statusline-setup": 112,
}
# The last is offered only in the terminal interface.
BUILT_IN_NAMES = (*_BUILT_IN, "claude-code-guide")
_TOOL_NAMES = ("Agent", "Task")

_TOPIC = "claude-code subagents"


class Subagents:
    """Ask for the strongest first: the nearest project folder's, the user's, and then plugins'."""

    def __init__(self, config: Config, bundles: Sequence["Bundle"]) -> None:
        self._config = config
        self._bundles = bundles
        self._environment = config.layout.environment
        self._denials = dict(config.permissions("deny"))
        self._winners: dict[str, Place] = {}

    def own(self) -> Iterator[tuple[Item, Definition]]:
        layout = self._config.layout
        folders: list[tuple[str, str | None]] = [
            (os.path.join(folder, ".claude", "agents"), folder)
            for folder in layout.folders_for("agents")
        ]
        folders.append((os.path.join(layout.user_folder, "agents"), None))
        for folder, project_folder in folders:
            for found in reversed(self._definitions(folder)):
                yield self._item(found, project_folder), found

    def of_plugin(self, bundle: "Bundle", held: Offer | None) -> Iterator[Item]:
        definitions = self._in_plugins.get((bundle.id, bundle.folder), [])
        for found in map(Definition._make, reversed(definitions)):
            yield self._item(found, bundle.project_folder, bundle.id, held)

    def _item(
        self,
        found: Definition,
        project_folder: str | None,
        plugin: str | None = None,
        held: Offer | None = None,
    ) -> Item:
        place = Place(found.path)
        return Item(
            "agent",
            found.id,
            place,
            project_folder,
            Subagent(found.tools, found.model, found.has_only_these_tools, found.limits),
            files=(found.path,),
            plugin=plugin,
            description=found.description or None,
            offer=held or self._offer(found, place),
        )

    def _offer(self, found: Definition, place: Place) -> Offer:
        if found.fault:
            reason, line, help = found.fault
            fault = Cause(reason, Place(found.path, line), help)
            # The host may well read a file that we cannot.
            return Offer(entry=None, cause=fault) if found.is_unread else Offer.dropped(fault)
        if found.id in self._winners:
            return Offer.shadowed(self._winners[found.id])
        self._winners[found.id] = place
        if denial := self._denial(found.id):
            return Offer.off(Cause("`permissions.deny` switches it off", denial))
        offer = Offer.sent(f"- {found.id}: {found.description} (Tools: {found.tools_phrase})\n")
        if found.id in _BUILT_IN:
            return offer._replace(cause=Cause("it replaces the built-in subagent of its name"))
        return offer

    def _denial(self, id: str) -> Place | None:
        """A rule names one subagent exactly, or the whole tool."""
        if not self._denials:
            return None
        rules = (tool + subject for tool in _TOOL_NAMES for subject in (f"({id})", "(*)", ""))
        return next((self._denials[rule] for rule in rules if rule in self._denials), None)

    def _definitions(self, folder: str) -> list[Definition]:
        reader = self._config.reader
        if not reader.exists(folder):
            return []
        found = remembered(reader, _TOPIC, [folder], partial(self._parse, [folder], None))
        return list(map(Definition._make, found))

    @cached_property
    def _in_plugins(self) -> dict[tuple[str, str | None], list[tuple[Any, ...]]]:
        """By each plugin's id and folder."""
        keys = {}
        parses = {}
        paths = []
        for bundle in self._bundles:
            if bundle.has_parts and (own := _paths_of(bundle)):
                key = f"{bundle.name} {own}"
                keys[bundle.id, bundle.folder] = key
                parses[key] = partial(self._parse, own, bundle.name)
                paths += own
        parsed = remembered_each(self._config.reader, _TOPIC, paths, parses)
        return {plugin: parsed[key] for plugin, key in keys.items()}

    def _parse(
        self, paths: list[str], plugin: str | None, stamps: Stamps, earlier: object
    ) -> list[tuple[Any, ...]]:
        from skillyard.hosts.claude_code.subagent_files import read_definitions

        return list(map(tuple, read_definitions(paths, plugin, self._environment.files, stamps)))


def _paths_of(bundle: "Bundle") -> list[str]:
    return [named.path for named in bundle.paths("agents", "agents")]


def replaced_characters(items: Sequence[ItemInfo]) -> int:
    """What leaves the host's own prompt because files take the names of built-in subagents."""
    return sum(_BUILT_IN.get(item.id, 0) for item in items if item.kind == "agent")
