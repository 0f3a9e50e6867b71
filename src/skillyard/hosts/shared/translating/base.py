"""A translator for a host that has nothing. Each host adds the kinds that it has."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.formats.bundle import Bundle
from skillyard.formats.tree import Map
from skillyard.hosts.shared.translating.instructions import OVERRIDE_FILE
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.items import Item, Json, Kind
from skillyard.records.portable import (
    Portable,
    PortableAgent,
    PortableCommand,
    PortableServer,
    PortableSkill,
    PortableText,
)
from skillyard.records.shelves import ValueShelf
from skillyard.records.translating import NewEntry, NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within

if TYPE_CHECKING:
    from skillyard.core.view import View


class BaseTranslator(ABC):
    """`folder` is the host's own, in the project or in the user's home."""

    folder_files: Sequence[str] = ()
    reads_shared_skills = True

    def __init__(self, environment: Environment, folder: str, *, globally: bool) -> None:
        self.environment = environment
        self.folder = folder
        self.globally = globally
        self.top = environment.top(globally)

    def trusting(self, environment: Environment) -> Environment:
        return environment

    def owns(self, path: str) -> bool:
        return is_within(path, self.folder)

    @abstractmethod
    def shelf(self, kind: Kind) -> ValueShelf | None: ...

    def read(self, item: Item, view: "View") -> Portable:
        if isinstance(item.record, Command):
            return self.read_command(item.id, item.record, view)
        if item.kind == "agent":
            return self.read_agent(item, view)
        [run, *_] = item.runs
        assert isinstance(run.definition, Map)
        return self.read_server(item.id, run.definition, view)

    def ways_to_write(self, name: str, portable: Portable) -> list[Way]:
        match portable:
            case PortableSkill():
                return self._skill_ways(name, portable)
            case PortableCommand():
                return [[self.command_file(name, portable)]]
            case PortableAgent():
                return [[file] for file in self.agent_files(name, portable)]
            case PortableServer():
                return [[self.entry("mcp", name, self.server_entry(portable))]]

    def caveat(self, portable: Portable) -> str | None:
        return None

    def why_kept(self, source: Source) -> str | None:
        if source.named_by.path == source.location:
            return "it is a setting, and only instruction files are carried"
        if os.path.basename(source.location) == OVERRIDE_FILE:
            return "it is an override, for the hosts that know its name"
        return None

    @abstractmethod
    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]: ...

    def read_command(self, name: str, command: Command, view: "View") -> PortableCommand:
        from skillyard.hosts.shared.translating.templates import read_command

        return read_command(name, command, view)

    def command_file(self, name: str, command: PortableCommand) -> NewFile:
        raise UntranslatableError("the host has no custom commands")

    def read_agent(self, item: Item, view: "View") -> PortableAgent:
        raise UntranslatableError("the host has no subagents")

    def agent_files(self, name: str, agent: PortableAgent) -> list[NewFile]:
        """One for each way, the best first."""
        raise UntranslatableError("the host has no subagents")

    @abstractmethod
    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer: ...

    @abstractmethod
    def server_entry(self, server: PortableServer) -> Json: ...

    def manual_only(self, files: Bundle) -> Bundle:
        """A skill's files, with the mark that keeps it from the model."""
        from skillyard.hosts.shared.translating.skills import with_manual_mark

        return with_manual_mark(files)

    def entry(self, kind: Kind, name: str, value: Json) -> NewEntry:
        shelf = self.shelf(kind)
        assert shelf
        return NewEntry(self.entry_path(shelf.paths), name, value)

    def entry_path(self, paths: Sequence[str]) -> str:
        """The strongest config that is there. They come weakest first."""
        return next(filter(self.environment.files.is_file, reversed(paths)), paths[-1])

    def path(self, *names: str) -> str:
        """A file in the host's own folder. A name may have `/` in it."""
        return os.path.normpath(os.path.join(self.folder, *names))

    def _skill_ways(self, name: str, skill: PortableSkill) -> list[Way]:
        """One copy in the shared folder serves most hosts, but not each knows the same mark."""
        folders = [self.path("skills")]
        if self.reads_shared_skills and not skill.is_manual:
            folders.insert(0, self.environment.skills_folder(self.globally))
        files = self.manual_only(dict(skill.files)) if skill.is_manual else skill.files
        return [
            [
                NewFile(os.path.join(folder, name, *path.split("/")), file)
                for path, file in files.items()
            ]
            for folder in folders
        ]


def fields_beyond(fields: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    carried = set(known)
    return tuple(key for key in fields if key not in carried)


def refuse_fields(fields: Map, keys: Iterable[str]) -> None:
    """These hold an item back, or are needed for it to work, and have no form elsewhere."""
    for key in keys:
        if fields.get(key):
            raise UntranslatableError(f"its `{key}` has no form in another host")


def prompt_of(body: str) -> str:
    return body.replace("\r\n", "\n").strip()
