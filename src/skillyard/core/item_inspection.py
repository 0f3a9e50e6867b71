"""Explains a plugin, subagent, command, hook, server or instruction file, loaded or not."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.census import Census
from skillyard.core.config.plain_json import object_in
from skillyard.core.later import read_later
from skillyard.core.lookup import bare_name, named, own_name, require_one
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.records.inspection import Inspection, ShownRun
from skillyard.records.items import NOUNS, Item, ItemInfo, Kind, Plugin, Run
from skillyard.records.offers import Offer
from skillyard.system.paths import ancestors

# The folders in which tools keep the kinds that have a file each.
_FOLDERS: dict[Kind, tuple[str, ...]] = {
    "agent": ("agents", "agent", "subagents"),
    "command": ("commands", "command", "prompts"),
}
_ENDINGS = (".md", ".toml", ".agent.md")
# The files in a tool's folder in which people declare MCP servers, and the keys that they use.
_SERVER_FILES = ("mcp.json", ".mcp.json", "mcp_config.json", "settings.json", "settings.local.json")
_SERVER_KEYS = ("mcpServers", "servers")


class ItemSearch:
    """The search for one word among the items beside the catalog of skills."""

    def __init__(self, view: View, census: Census, word: str, kinds: Sequence[Kind]) -> None:
        self._view = view
        self._census = census
        self._word = word
        self._kinds = list(kinds or NOUNS)
        # An instruction file's id is its path, which the user may have typed from here.
        self._path = view.environment.resolve(word)
        self._offered = census.offers(*self._kinds, where=self._is_worth_reading)

    def _is_worth_reading(self, item: Item) -> bool:
        """Sizing an instruction reads them all, which may take a download."""
        if item.kind != "instruction":
            return True
        return item.id == self._path or self._word in (item.id, os.path.basename(item.id))

    @property
    def ids(self) -> list[str]:
        return [item.id for item, _ in self._offered if item.place.path]

    def found(self) -> list[tuple[Item, Offer]]:
        """The items that answer to the word, lost ones too."""
        items = [item for item, _ in self._offered]
        wanted = {(item.kind, item.id) for item in named(items, self._word)}
        wanted.add(("instruction", self._path))
        if not self._view.environment.files.is_file(self._path):
            # With no such file here, a bare name stands for the one that is sent from elsewhere.
            wanted.update((item.kind, item.id) for item in items if item.kind == "instruction")
        return [(item, offer) for item, offer in self._offered if (item.kind, item.id) in wanted]

    def inspection(self) -> Inspection | None:
        found = self.found()
        if not found:
            return None
        require_one([item for item, _ in found], self._word)
        kept = [(item, offer) for item, offer in found if not offer.lost]
        first, _ = (kept or found)[0]
        losses = (self._census.loss(item, offer) for item, offer in found if offer.lost)
        return Inspection(
            first.id,
            loadable=any(offer.effect != "deny" for _, offer in kept),
            diagnostics=(*losses, *_advice(kept), *self._view.config_diagnostics),
            kind=first.kind,
            description=self._census.description(first) if len(kept) < 2 else None,
            items=tuple(self._census.row(item, offer) for item, offer in kept),
            runs=tuple(
                ShownRun(run.summary, str(run.place))
                for item, _ in kept
                for run in self._quotable_runs(item)
            ),
            parts=self._parts(first),
        )

    def has_file(self, path: str | None) -> bool:
        return any(item.place.path == path for item, _ in self._offered)

    def reasons(self) -> list[Diagnostic]:
        """Why nothing answers to the word, although a file or a part has that name."""
        return [
            *self._under_other_ids(),
            *self._in_plugins(),
            *self._in_unread_folders(),
            *self._not_sent_now(),
        ]

    def _not_sent_now(self) -> Iterator[Diagnostic]:
        view = self._view
        if "instruction" not in self._kinds or not view.environment.files.is_file(self._path):
            return
        later, _ = read_later(view.setup.instructions, view.environment, view.instructions)
        if any(file.source.location == self._path for file in later):
            problem = f"{view.host.title} sends this instruction file once a related file is read"
            help = "`skillyard instructions` gives its size, and says when"
            yield Diagnostic("arrives_later", "info", problem, self._path, help=help)
        else:
            yield from (note for note in view.instructions.notes if note.path == self._path)

    def _quotable_runs(self, item: Item) -> Sequence[Run]:
        return () if self._view.quoting.withholds(item.place.path) else item.runs

    def _parts(self, item: Item) -> tuple[ItemInfo, ...]:
        if item.kind != "plugin":
            return ()
        rows = self._census.rows
        return tuple(row for row in rows if row.plugin == item.id and row.kind != "plugin")

    def _under_other_ids(self) -> Iterator[Diagnostic]:
        for item, offer in self._offered:
            names = [own_name(item.id, item.plugin)]
            if item.kind in _FOLDERS and item.place.path:
                names.append(os.path.basename(item.place.path).partition(".")[0])
            if self._word not in names:
                continue
            if offer.lost:
                yield self._census.loss(item, offer)
            else:
                problem = f"this {NOUNS[item.kind]} is loaded, but its id is `{item.id}`"
                yield Diagnostic("other_id", "info", problem, *item.place, f"use `{item.id}`")

    def _in_plugins(self) -> Iterator[Diagnostic]:
        for item, offer in self._census.plugins:
            if not isinstance(item.record, Plugin) or not os.path.isabs(item.record.source):
                continue
            name = self._word.removeprefix(f"{bare_name(item.id)}:")
            for kind, path in self._unknown_files(item.record.source, name):
                if offer.effect == "deny":
                    problem = f"its plugin `{item.id}` is not loaded: {offer.cause}"
                    help = offer.cause.help if offer.cause else None
                    yield Diagnostic("root_off", "error", problem, path, help=help)
                else:
                    help = f"`skillyard inspect {item.id}` shows the parts of the plugin that load"
                    yield self._unread(kind, path, help)

    def _in_unread_folders(self) -> Iterator[Diagnostic]:
        environment = self._view.environment
        for base in dict.fromkeys([*ancestors(environment.cwd), environment.home]):
            try:
                tools = [name for name in environment.files.names(base) if name.startswith(".")]
            except OSError:
                continue  # A folder that we cannot list is no place for the user's file.
            for tool in tools:
                for kind, path in self._unknown_files(os.path.join(base, tool), self._word):
                    yield self._unread(kind, path, self._where_it_belongs(kind))
            if "mcp" in self._kinds:
                yield from self._unread_servers(base, tools)

    def _unread_servers(self, base: str, tools: Sequence[str]) -> Iterator[Diagnostic]:
        paths = [os.path.join(base, tool, name) for tool in tools for name in _SERVER_FILES]
        for path in [os.path.join(base, ".mcp.json"), *paths]:
            if self._declares_server(path):
                yield self._unread("mcp", path, self._where_it_belongs("mcp"))

    def _declares_server(self, path: str) -> bool:
        files = self._view.environment.files
        if not files.is_file(path):
            return False
        tables = map(object_in(path, files).get, _SERVER_KEYS)
        return any(isinstance(table, dict) and self._word in table for table in tables)

    def _where_it_belongs(self, kind: Kind) -> str:
        setup = self._view.setup
        if home := setup.homes.get(kind):
            return f"in a project, it reads {home}"
        if kind == "command" and setup.commands.absence:
            return setup.commands.absence
        return "docs/hosts.md says where each host looks"

    def _unknown_files(self, folder: str, name: str) -> Iterator[tuple[Kind, str]]:
        """The files of this name in a tool's or plugin's folder that are no item."""
        paths = [
            (kind, os.path.join(folder, subfolder, *name.split(":")) + ending)
            for kind in self._kinds
            for subfolder in _FOLDERS.get(kind, ())
            for ending in _ENDINGS
        ]
        for kind, path in paths:
            if self._view.environment.files.is_file(path) and not self._is_known(path):
                yield kind, path

    def _is_known(self, path: str) -> bool:
        if any(file.location == path for file in self._view.registry.files):
            return True
        return self.has_file(path)

    def _unread(self, kind: Kind, path: str, help: str) -> Diagnostic:
        for found in self._view.config_diagnostics:
            if found.path == path:
                return found
        title = self._view.host.title
        problem = f"{title} does not take this file for a {NOUNS[kind]}"
        if kind == "mcp":
            problem = f"{title} does not take the {NOUNS[kind]} `{self._word}` from this file"
        return Diagnostic("folder_not_read", "error", problem, path, help=help)


def _advice(kept: list[tuple[Item, Offer]]) -> Iterator[Diagnostic]:
    for item, offer in kept:
        if offer.cause and offer.cause.help:
            place = offer.cause.place_or(item.place)
            yield Diagnostic("held_back", "info", offer.cause.reason, *place, offer.cause.help)
