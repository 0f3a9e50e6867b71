"""Hooks, MCP servers and settings as items, from the shapes that most hosts give them."""

import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from skillyard import limits
from skillyard.core.config.document import parse_plain
from skillyard.errors import FileError, Place
from skillyard.formats.secrets import masked
from skillyard.formats.tree import Map
from skillyard.records.items import Hook, Item, Kind, Plugin, Record, Run, Server, Setting
from skillyard.system.environment import Environment


class Declarations(NamedTuple):
    """Makes items of what one config, or one plugin, declares."""

    environment: Environment
    project_folder: str | None
    plugin: str | None = None
    plugin_folder: str | None = None

    def hooks(self, events: Map) -> Iterator[Item]:
        """From `{EVENT: [{matcher, hooks: [{type, command}]}]}`."""
        for event in events:
            for group, _ in events.listed(event):
                if isinstance(group, Map):
                    yield from self._hook_group(event, group)

    def servers(self, servers: Map) -> Iterator[Item]:
        """From `{NAME: {command, args}}` or `{NAME: {url}}`."""
        for name, settings, place in servers.entries():
            if isinstance(settings, Map):
                yield self._server(name, settings, place)

    def setting(self, holder: Map, key: str, *commands: object) -> Iterator[Item]:
        """The setting `key` if it is there, which runs these commands."""
        if key in holder:
            run = Run("setting", key, holder.place(key), holder[key], folders=self._folders)
            runs = [run._replace(command=text) for text in map(_as_command, commands) if text]
            yield self._item("setting", key, Setting(holder[key]), *(runs or [run]))

    def plugin_item(self, manifest: str) -> Item:
        assert self.plugin and self.plugin_folder
        record = Plugin(self.plugin_folder)
        return Item("plugin", self.plugin, Place(manifest), self.project_folder, record)

    def hooks_file(self, path: str) -> Iterator[Item]:
        content = self.read(path)
        if content is None:
            yield self.unread(path)
        else:
            yield from self.hooks(content.section("hooks"))

    def servers_file(self, path: str) -> Iterator[Item]:
        content = self.read(path)
        if content is None:
            yield self.unread(path)
        else:
            yield from self.servers(content.section("mcpServers") or content)

    def read(self, path: str) -> Map | None:
        """A JSON file's object. Empty if there is no file, and None if we cannot read it."""
        files = self.environment.files
        if not files.is_file(path):
            return Map()
        try:
            content = parse_plain(files.text(path, limits.CONFIG_BYTES), path)
        except FileError:
            return None
        return content if isinstance(content, Map) else Map()

    def unread(self, path: str) -> Item:
        """The host may make more of this file than we do, so all of it counts as code."""
        name = os.path.basename(path)
        return self._item(
            "setting", name, Setting(None), Run("config", name, Place(path), code=path)
        )

    @property
    def _folders(self) -> tuple[str, ...]:
        folders = (self.environment.project, self.project_folder, self.plugin_folder)
        return tuple(filter(None, folders))

    def _hook_group(self, event: str, group: Map) -> Iterator[Item]:
        matcher = str(group["matcher"]) if group.get("matcher") else None
        id = f"{event}:{matcher}" if matcher else event
        for hook, place in group.listed("hooks"):
            if isinstance(hook, Map):
                command = _command_line(hook, is_shell=True)
                name = f"{id} (runs {masked(command)})" if command else id
                place = hook.places.get("command", place)
                run = Run("hook", name, place, hook, command, self._folders)
                yield self._item("hook", id, Hook(event, matcher), run)

    def _server(self, name: str, settings: Map, place: Place) -> Item:
        command = _command_line(settings, is_shell=False)
        folders = self._folders
        if isinstance(settings.get("cwd"), str):
            folders += (self.environment.resolve(settings["cwd"], self.plugin_folder),)
        # Later words may be tokens, so only the program is shown.
        label = f"{name} (runs {settings['command']})" if command else name
        runs = [Run("MCP server", label, place, settings, command, folders)]
        if helper := _as_command(settings.get("headersHelper")):
            runs.append(runs[0]._replace(command=helper))
        url = settings.get("url") or settings.get("httpUrl")
        return self._item("mcp", name, Server(command, str(url) if url else None), *runs)

    def _item(self, kind: Kind, id: str, record: Record, *runs: Run) -> Item:
        place = runs[0].place
        return Item(kind, id, place, self.project_folder, record, runs=runs, plugin=self.plugin)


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
