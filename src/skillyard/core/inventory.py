"""A view as items of every kind, each with what it runs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import get_args

from skillyard.core.skills.listing import builtins_left
from skillyard.core.view import View
from skillyard.errors import NOWHERE, Place
from skillyard.formats.urls import without_secrets
from skillyard.records.instructions import Source
from skillyard.records.items import Item, Kind, Run, Setting
from skillyard.records.skills import SkillFile

KINDS: tuple[Kind, ...] = get_args(Kind)


class Inventory:
    """With `is_local`, it leaves out the skills behind URLs, and so fetches nothing."""

    def __init__(self, view: View, *, is_local: bool = False) -> None:
        self._view = view
        self._setup = view.unchecked_setup
        self._environment = view.environment
        self._is_local = is_local

    def items(self, *kinds: Kind) -> Iterator[Item]:
        """The items of these kinds, or of all. A skill that another copy shadows is one too."""
        wanted = kinds or KINDS
        if "skill" in wanted or "command" in wanted:
            yield from (item for item in self.catalog() if item.kind in wanted)
        yield from self.beside_catalog(*wanted)

    def beside_catalog(self, *kinds: Kind) -> Iterator[Item]:
        """The items that are not in the catalog of skills, which may hold thousands."""
        for kind in kinds or KINDS:
            if kind == "instruction":
                yield from self._instructions()
            if kind == "command":
                yield from self._commands()
            yield from (item for item in self._configured if item.kind == kind)

    def runs(self, item: Item) -> Sequence[Run]:
        """All that an item runs or reaches. For a skill, the host has to read its text."""
        if isinstance(item.record, SkillFile):
            return (*item.runs, *self._setup.skills.runs(item.record))
        return item.runs

    def catalog(self) -> Iterator[Item]:
        """The skills, and the commands that a host keeps among them."""
        policy = self._setup.skills
        registry = self._view.local_registry if self._is_local else self._view.registry
        for file in registry.files:
            runs = (self._outside(file.location, NOWHERE),) if registry.is_outside(file) else ()
            yield Item(
                file.root.kind,
                file.id,
                Place(file.location),
                file.root.project_folder,
                file,
                files=(file.home,),
                runs=runs,
                plugin=policy.plugin_of(file),
                description=file.description,
            )
        for builtin in builtins_left(policy, self._setup.catalog, registry):
            yield Item("skill", builtin.id, NOWHERE, None, builtin)

    def _instructions(self) -> Iterator[Item]:
        for source in self._view.instruction_sources:
            id = without_secrets(source.location)
            item = Item("instruction", id, source.named_by, source.project_folder, source)
            item = item._replace(plugin=source.plugin)
            if "://" in source.location:
                yield item._replace(runs=(_url(source),))
                continue
            # Text that is a value in a config has no file of its own.
            if source.named_by.path != source.location:
                item = item._replace(place=Place(source.location), files=(source.location,))
            if self._environment.leaves(source.project_folder, source.location):
                item = item._replace(runs=(self._outside(source.location, source.named_by),))
            yield item

    def _commands(self) -> Iterator[Item]:
        environment = self._environment
        for item in self._setup.commands.items(self._view):
            path = item.place.path or ""
            if environment.leaves(item.project_folder, path) and environment.files.exists(path):
                item = item._replace(runs=(*item.runs, self._outside(path, item.place)))
            yield item

    @cached_property
    def _configured(self) -> list[Item]:
        items = list(self._setup.items())
        reader = self._view.reader
        for text, place in reader.references:
            run = Run("reference", without_secrets(text), place)
            items.append(_setting(run, text, reader.project_folder(place)))
        for fault in reader.unread:
            # It may hold anything, so the whole file counts as code.
            run = Run("config", fault.path or "", fault.place, code=fault.path)
            items.append(_setting(run, run.name, reader.project_folder(fault.place)))
        for index in self._setup.skills.indexes:
            source = index.source
            items.append(_setting(_url(source), source.location, source.project_folder))
        return items

    def _outside(self, path: str, named_by: Place) -> Run:
        return Run("outside file", self._environment.files.realpath(path), named_by)


def _url(source: Source) -> Run:
    return Run("url", without_secrets(source.location), source.named_by, source.location)


def _setting(run: Run, value: str, project_folder: str | None) -> Item:
    return Item("setting", run.name, run.place, project_folder, Setting(value), runs=(run,))
