"""What one host loads from one side, and why it loads no more."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from skillyard.core.census import Census, catalog_row
from skillyard.core.instructions import Instructions
from skillyard.core.inventory import Inventory
from skillyard.core.later import Nested, lower_cased, read_later
from skillyard.errors import Diagnostic, Place
from skillyard.features.diff.nested import NestedFolders
from skillyard.records.instructions import Source
from skillyard.records.items import Item, ItemInfo
from skillyard.records.offers import Cause, Offer
from skillyard.records.skills import BUILT_IN, Builtin
from skillyard.records.tokens import estimate_tokens
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace


class Held(NamedTuple):
    """A registered item. `text` is an instruction's, as the host sends it."""

    item: Item
    row: ItemInfo
    text: str | None = None


class Holdings:
    def __init__(self, workspace: Workspace, nested: NestedFolders, agent: str) -> None:
        self.view = workspace.view
        self.agent = agent
        self.census = Census(self.view, agent)
        self.inventory = Inventory(self.view)
        self._nested = nested

    @cached_property
    def parts(self) -> list[Held]:
        """The items of every kind but instructions."""
        others = (held for held in self._others if held.row.kind != "instruction")
        return [*self._catalog(), *others, *self._settings()]

    @cached_property
    def instructions(self) -> list[Held]:
        standing = (held for held in self._others if held.row.kind == "instruction")
        return [*standing, *self._later()]

    @cached_property
    def nested(self) -> Nested:
        """The folders in which the host may find more instructions."""
        policy = self.view.setup.instructions
        is_looking = policy.later or policy.nested_names
        files = self.view.environment.files
        return self._nested.folders(policy.nested_names, files) if is_looking else {}

    @cached_property
    def later(self) -> Instructions:
        """The instructions that arrive later. The notes cover the others too."""
        policy = self.view.setup.instructions
        folders = lower_cased(self.nested)
        return read_later(policy, self.view.environment, self.view.instructions, folders)

    def why_lost(self, old: Held) -> str | None:
        """Why the host does not load what it once did. None if that is simply gone."""
        item = old.item
        path = item.place.path
        for other, offer in self.census.offered:
            is_its_file = bool(item.files) and other.place.path == path and other.kind == item.kind
            is_it = is_its_file or (other.kind, other.id) == (item.kind, item.id)
            if is_it and offer.lost and offer.cause:
                return str(offer.cause)
            if other.kind == "plugin" and other.id == item.plugin and offer.effect == "deny":
                return f"its plugin is off: {offer.cause}" if offer.cause else "its plugin is off"
        if path is None or not self.view.environment.files.is_taken(path):
            return self._why_renamed(item)
        if fault := next(iter(self._faults(item)), None):
            fault = self.view.quoting.finding(fault)
            return str(Cause(fault.message, fault.place)) if fault.line else fault.message
        if successor := self._by_file.get((item.kind, path)) if item.files else None:
            return f"its file now loads as `{successor}`"
        for root in self.view.unchecked_setup.skills.roots:
            if root.off and is_within(path, root.path):
                return root.off
        return "the host no longer reads its file" if item.files else None

    def _why_renamed(self, item: Item) -> str | None:
        """As when SKILL.md has become skill.md, or its link now leads nowhere."""
        for problem in self.view.registry.problems:
            if any(is_within(problem.path or "", home) for home in item.files):
                return f"{problem.path}: {problem.message}"
        return None

    def _faults(self, item: Item) -> Iterator[Diagnostic]:
        reader = self.view.reader
        faults = [*reader.dropped, *reader.unread]
        if item.files:
            faults += [*self.view.registry.problems, *self.later.notes, *reader.diagnostics]
        here = (fault for fault in faults if fault.path == item.place.path)
        return iter(sorted(here, key=lambda fault: fault.severity != "error"))

    @cached_property
    def _by_file(self) -> dict[tuple[str, str | None], str]:
        return {(item.kind, item.place.path): item.id for item, _, _ in self.parts}

    def _catalog(self) -> Iterator[Held]:
        items = {(i.id, i.place.path or BUILT_IN): i for i in self.inventory.catalog()}
        for skill in self.view.listing(self.agent).all():
            item = items.get((skill.id, skill.location))
            if item is None:  # A host may list its built-in skill beside a file of that name.
                item = Item("skill", skill.id, Place(), None, Builtin(skill.id, "", skill.tokens))
            yield Held(item, catalog_row(skill, item.kind))

    @cached_property
    def _others(self) -> list[Held]:
        texts = {file.source: file.text for file in self.view.instructions.files}
        held = []
        for item, offer in self.census.offered:
            if not offer.lost:
                text = texts.get(item.record) if isinstance(item.record, Source) else None
                held.append(Held(item, self.census.row(item, offer), text))
        return held

    def _later(self) -> Iterator[Held]:
        """These add nothing to every request, but the model gets them once it works there."""
        for source, text, entry in self.later.files:
            path = source.location
            item = Item("instruction", path, Place(path), source.project_folder, source, (path,))
            cause = Cause(f"{estimate_tokens(entry):,} tokens, once the model works on its files")
            yield Held(item, self.census.row(item, Offer(cause=cause)), text)

    def _settings(self) -> Iterator[Held]:
        """The other parts of a config that run or reach something."""
        for item in self.inventory.beside_catalog("setting"):
            if not item.offer.lost:
                yield Held(item, self.census.row(item, item.offer))
