"""Hooks, MCP servers and settings as items, from the shapes that most hosts give them."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, Seq
from skillyard.formats.urls import without_secrets
from skillyard.records.items import Hook, Item, Kind, Plugin, Record, Run, Server, Setting
from skillyard.records.offers import Offer
from skillyard.system.environment import Environment

_SHOWN_CHARS = 100
_URL = r"""://[^\s"']+"""
_URL_PATH = r"(?<![:/])/.*"  # The /a/b of https://example.com/a/b
_COMMENT_LINE = r"(?m)^[ \t]*+#.*"
# `Bearer abc`, `API_TOKEN=abc` and `--password abc`, but not `Bearer $TOKEN`.
_CREDENTIAL = r"(?i)(\bbearer |(?:token|secret|password|key)=|-(?:token|password|key) )[\w.+/=-]+"


class DeclaredHook(NamedTuple):
    """One hook as it is written. `position` is its group's index in the event, and its own."""

    event: str
    matcher: str | None
    settings: Map
    position: tuple[int, int]


class Declarations(NamedTuple):
    """Makes items of what one config, or one plugin, declares."""

    environment: Environment
    project_folder: str | None
    plugin: str | None = None
    plugin_folder: str | None = None
    # The keys of a hook or a server, besides `command`, whose value this host runs.
    command_keys: tuple[str, ...] = ()
    # The file that is being read, if its places know only their line, as in frontmatter.
    path: str | None = None
    # What the host does with a hook, and with a server, given its id and its settings.
    hook_offer: Callable[[DeclaredHook], Offer] = lambda hook: Offer()
    server_offer: Callable[[str, Map], Offer] = lambda id, settings: Offer()
    # What the host puts before a server's name. Runs keep the bare name, as digests have it.
    server_prefix: str = ""

    def hooks(self, events: Map) -> Iterator[Item]:
        """From `{EVENT: [{matcher, hooks: [{type, command}]}]}`."""
        for event in events:
            for index, (group, _) in enumerate(events.listed(event)):
                if isinstance(group, Map):
                    yield from self._hook_group(event, index, group)

    def servers(self, servers: Map) -> Iterator[Item]:
        """From `{NAME: {command, args}}` or `{NAME: {url}}`."""
        for name, settings, place in servers.entries():
            if isinstance(settings, Map):
                run = self._server_run(Run("MCP server", name, place), settings)
                others = self._other_runs(run._replace(name=name), settings)
                id = self.server_prefix + name
                item = self.item("mcp", id, Server(run.command, _url(settings)), run, *others)
                yield item._replace(offer=self.server_offer(id, settings))

    def language_servers(self, servers: Map) -> Iterator[Item]:
        for name, settings, place in servers.entries():
            if isinstance(settings, Map):
                run = self._server_run(Run("language server", name, place), settings)
                yield self.item("setting", name, Setting(settings), run)

    def setting(self, holder: Map, key: str, name: str | None = None) -> Iterator[Item]:
        """The setting `key` if it is there, which steers what runs."""
        if key in holder:
            run = Run("setting", name or key, holder.place(key), holder[key])
            yield self.item("setting", run.name, Setting(holder[key]), run)

    def command(self, holder: Map, key: str, name: str | None = None) -> Iterator[Item]:
        """The setting `key` if it is a command. `name` is for a key that says too little."""
        if command := _as_command(holder.get(key)):
            yield self.helper(name or key, command, holder.place(key))

    def helper(self, name: str, command: str, place: Place) -> Item:
        run = Run("setting", _running(name, command), place, command, command)
        return self.item("setting", name, Setting(command), run)

    def plugin_item(
        self,
        manifest: str,
        record: Plugin | None = None,
        offer: Offer | None = None,
        description: object = None,
    ) -> Item:
        """The plugin itself. A `description` that is not text counts as none."""
        assert self.plugin
        record = record or Plugin(self.plugin_folder or "")
        item = Item("plugin", self.plugin, Place(manifest), self.project_folder, record)
        text = description if isinstance(description, str) else None
        return item._replace(description=text, offer=offer or Offer())

    def in_file(self, path: str, find: Callable[[Map], Iterator[Item]]) -> Iterator[Item]:
        """The items that `find` sees in a JSON file. A list counts as an object of its entries."""
        content = self.read(path)
        if content is None:
            yield self.unread(path)
        else:
            yield from find(content)

    def hooks_file(self, path: str) -> Iterator[Item]:
        return self.in_file(path, lambda content: self.hooks(content.section("hooks")))

    def in_folder(
        self, folder: str, ending: str, find: Callable[[bytes, "Declarations"], Iterator[Item]]
    ) -> Iterator[Item]:
        """The items that `find` sees in each file of this type. It may raise FileError."""
        files = self.environment.files
        if not files.is_folder(folder):
            return
        from skillyard.system.walk import files_below

        for path in files_below(folder, files):
            if path.endswith(ending):
                try:
                    yield from find(files.read(path), self._replace(path=path))
                except FileError:
                    yield self.unread(path)

    def read(self, path: str) -> Map | None:
        """A JSON file's object. Empty if there is no file, and None if we cannot read it."""
        files = self.environment.files
        if not files.is_file(path):
            return Map()
        from skillyard.core.config.document import parse_plain

        try:
            return as_map(parse_plain(files.text(path, limits.CONFIG_BYTES), path))
        except FileError:
            return None

    def unread(self, path: str) -> Item:
        """The host may make more of this file than we do, so all of it counts as code."""
        name = os.path.basename(path)
        return self.item(
            "setting", name, Setting(None), Run("config", name, Place(path), code=path)
        )

    def item(self, kind: Kind, id: str, record: Record, *runs: Run) -> Item:
        """An item at the place of its first run."""
        runs = tuple(map(self._located, runs))
        return Item(kind, id, runs[0].place, self.project_folder, record, (), runs, self.plugin)

    def _located(self, run: Run) -> Run:
        folders = (self.environment.project, self.project_folder, self.plugin_folder, *run.folders)
        place = run.place._replace(path=run.place.path or self.path)
        return run._replace(place=place, folders=tuple(filter(None, folders)))

    def _hook_group(self, event: str, group_index: int, group: Map) -> Iterator[Item]:
        matcher = str(group["matcher"]) if group.get("matcher") else None
        id = f"{event}:{matcher}" if matcher else event
        for index, (hook, place) in enumerate(group.listed("hooks")):
            if isinstance(hook, Map):
                command = _command_line(hook, is_shell=True)
                name = _running(id, command) if command else _reaching(id, hook)
                run = Run("hook", name, hook.places.get("command", place), hook, command)
                others = self._other_runs(run._replace(name=id), hook)
                item = self.item("hook", id, Hook(event, matcher), run, *others)
                offer = self.hook_offer(DeclaredHook(event, matcher, hook, (group_index, index)))
                yield item._replace(offer=offer)

    def _server_run(self, run: Run, settings: Map) -> Run:
        command = _command_line(settings, is_shell=False)
        if command is None:
            return run._replace(name=_reaching(run.name, settings), definition=settings)
        if isinstance(settings.get("cwd"), str):
            run = run._replace(folders=(self._working_folder(settings["cwd"]),))
        # Later words may be tokens, so only the program is shown.
        name = _running(run.name, settings["command"])
        place = settings.place("command")
        return run._replace(name=name, place=place, definition=settings, command=command)

    def _working_folder(self, cwd: str) -> str:
        # The variable in `${extensionPath}/server` stands for the folder that we start from.
        relative = re.sub(r"^\$\{?\w+\}?", ".", cwd)
        return self.environment.resolve(relative, self.plugin_folder)

    def _other_runs(self, run: Run, settings: Map) -> Iterator[Run]:
        for key in self.command_keys:
            if command := _as_command(settings.get(key)):
                name = _running(f"{run.name} {key}", command)
                yield run._replace(name=name, place=settings.place(key), command=command)


def as_map(value: object) -> Map:
    """An object as it is, a list by index, and anything else as empty."""
    if isinstance(value, Map):
        return value
    indexed = Map()
    if isinstance(value, Seq):
        for index, (entry, place) in enumerate(value.with_places()):
            indexed.put(str(index), entry, place)
    return indexed


def _running(name: str, command: str) -> str:
    """A name with the start of its command, on one line and without secrets."""
    from skillyard.formats.secrets import masked

    line = " ".join(masked(re.sub(_COMMENT_LINE, "", command)).split())
    line = re.sub(_URL, lambda url: without_secrets(url[0]), line[: limits.PATH_CHARS])
    line = re.sub(_CREDENTIAL, r"\1...", line)
    if len(line) > _SHOWN_CHARS:
        line = f"{line[:_SHOWN_CHARS]}..."
    return f"{name} (runs {line})"


def _reaching(name: str, settings: Map) -> str:
    """A name with its URL's host. Some services put the key in the path."""
    url = _url(settings)
    if url is None:
        return name
    return f"{name} (reaches {re.sub(_URL_PATH, '', without_secrets(url[: limits.PATH_CHARS]))})"


def _url(settings: Map) -> str | None:
    url = settings.get("url") or settings.get("httpUrl")
    return url if isinstance(url, str) else None


def _command_line(settings: Map, *, is_shell: bool) -> str | None:
    """`command` with its `args`. With `is_shell` it is a line of shell, and else a program."""
    command = settings.get("command")
    if not isinstance(command, str):
        return None
    arguments = [shlex.quote(str(argument)) for argument, _ in settings.listed("args")]
    return " ".join([command if is_shell else shlex.quote(command), *arguments])


def _as_command(value: object) -> str | None:
    """A line of shell, from one or from a list of words."""
    if isinstance(value, list):
        return shlex.join(map(str, value))
    return value if isinstance(value, str) else None
