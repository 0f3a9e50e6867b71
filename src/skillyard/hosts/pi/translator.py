"""What pi's items mean, and its form for those of other hosts."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.formats.tree import Map
from skillyard.hosts.pi import layout
from skillyard.hosts.shared.translating import instructions, servers, templates
from skillyard.hosts.shared.translating.base import BaseTranslator, fields_beyond, refuse_fields
from skillyard.hosts.shared.translating.documents import markdown, new_file
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.items import Json, Kind
from skillyard.records.portable import (
    ALL_ARGUMENTS,
    Phrase,
    Placeholder,
    PortableCommand,
    PortableServer,
    PortableText,
)
from skillyard.records.shelves import ValueShelf
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.view import View

_DEFAULT = r"\$\{(?:\d+|ARGUMENTS|@):-[^}]+\}"  # ${1:-main}
_REFERENCE = r"\$\{(?P<name>[A-Za-z_]\w*)\}|\$(?P<bare>[A-Za-z_]\w*)"
_SERVER_KEYS = (*servers.COMMON_KEYS, "cwd", "enabled", "exposure", "toolExposure")


class PiTranslator(BaseTranslator):
    folder_files = (instructions.OVERRIDE_FILE, instructions.SHARED_FILE, "CLAUDE.md")

    def __init__(self, environment: Environment, *, globally: bool) -> None:
        folder = layout.own_folder(environment, project=not globally)
        super().__init__(environment, folder, globally=globally)

    def trusting(self, environment: Environment) -> Environment:
        if self.globally:
            return environment
        path = os.path.join(layout.user_folder(environment), "trust.json")
        return environment.with_file(path, json.dumps({environment.project: True}))

    def shelf(self, kind: Kind) -> ValueShelf | None:
        if kind != "mcp":
            return None
        return ValueShelf([self.path(layout.SERVERS_NAME)], ("mcpServers",), ())

    def why_kept(self, source: Source) -> str | None:
        if source.location == self.path("SYSTEM.md"):
            return "it replaces pi's own prompt"
        return super().why_kept(source)

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        folder = self.folder if self.globally else lacking[0].folder
        hidden = [text for text in present if text.path != self.path("APPEND_SYSTEM.md")]
        return instructions.in_one_file(folder, [*hidden, *lacking])

    def read_command(self, name: str, command: Command, view: "View") -> PortableCommand:
        if found := re.search(_DEFAULT, command.template):
            raise UntranslatableError(f"no other host has a default for an argument: `{found[0]}`")
        return super().read_command(name, command, view)

    def command_file(self, name: str, command: PortableCommand) -> NewFile:
        body = templates.written(command, _placeholder)
        if not command.placeholders:
            body += "\n\n$ARGUMENTS"  # Other hosts add the arguments that find no place.
        fields = {"description": command.description, "argument-hint": command.hint}
        path = self.path("prompts", f"{name.replace('/', '-')}.md")
        return new_file(path, markdown(fields, body))

    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer:
        refuse_fields(settings, ["oauth", "auth"])
        values = [*settings.section("env").values(), *settings.section("headers").values()]
        if any(value.startswith("!") for value in values):
            raise UntranslatableError(
                "pi runs a value that starts with `!`, and no other host does"
            )
        exposures = settings.section("toolExposure")
        if any("*" in tool for tool in exposures):
            raise UntranslatableError("its `toolExposure` has patterns")
        hidden = [tool for tool, exposure in exposures.items() if exposure == "hidden"]
        shown = [tool for tool in exposures if tool not in hidden]
        server = servers.read_common(settings, servers.LITERAL)._replace(
            variables=servers.phrases(settings.section("env"), _REFERENCE),
            headers=servers.phrases(settings.section("headers"), _REFERENCE),
            left_out=fields_beyond(settings, _SERVER_KEYS),
        )
        only = shown if settings.get("exposure") == "hidden" else None
        return servers.with_tool_lists(server, only, hidden)

    def server_entry(self, server: PortableServer) -> Json:
        servers.require_http(server)
        exposures = dict.fromkeys(sorted(server.only_tools or ()), "direct")
        exposures |= dict.fromkeys(sorted(server.barred_tools), "hidden")
        exposure = None if server.only_tools is None else "hidden"
        entry = servers.common_entry(server, servers.literal, _spelled)
        return entry | servers.filled(exposure=exposure, toolExposure=exposures)


def _placeholder(placeholder: Placeholder) -> str:
    if placeholder == ALL_ARGUMENTS:
        return "$ARGUMENTS"
    return (
        f"${{@:{placeholder.position}}}" if placeholder.takes_rest else f"${placeholder.position}"
    )


def _spelled(value: Phrase) -> str:
    return servers.braced(servers.without_defaults(value))
