"""What Gemini CLI's items mean, and its form for those of other hosts."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats.bundle import Bundle
from skillyard.formats.tree import Map, overlaid
from skillyard.hosts.gemini import frontmatter, layout
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.gemini.context_files import USUAL_NAME
from skillyard.hosts.gemini.template import FILE, injections
from skillyard.hosts.shared.items import as_map
from skillyard.hosts.shared.translating import instructions, servers, templates, tools
from skillyard.hosts.shared.translating.base import (
    BaseTranslator,
    fields_beyond,
    prompt_of,
    refuse_fields,
)
from skillyard.hosts.shared.translating.documents import markdown, new_file, toml
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.items import Item, Json, Kind
from skillyard.records.portable import (
    EVERY_ABILITY,
    Placeholder,
    PortableAgent,
    PortableCommand,
    PortableServer,
    PortableText,
    ServerTool,
)
from skillyard.records.shelves import ValueShelf
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within, relative

if TYPE_CHECKING:
    from skillyard.core.view import View

_TOOLS: tools.ToolNames = {
    "read": ("read_file", "read_many_files"),
    "grep": ("grep_search",),
    "glob": ("glob", "list_directory"),
    "edit": ("write_file", "replace"),
    "shell": ("run_shell_command",),
    "fetch": ("web_fetch",),
    "web search": ("google_web_search",),
    "skill": ("activate_skill",),
    "other": ("mcp_*",),
    None: ("write_todos", "complete_task", "ask_user", "invoke_agent"),
}
_OLD_NAMES = {"search_file_content": "grep_search"}
_AGENT_KEYS = ("name", "description", "kind", "display_name", "tools", "max_turns")
_SERVER_KEYS = (*servers.COMMON_KEYS, "cwd", "httpUrl", "includeTools", "excludeTools")
# The name under which a second file of imports is read, where GEMINI.md is the user's own.
_IMPORTS = "imports.md"
_MEMORIES = "## Gemini Added Memories"


class GeminiTranslator(BaseTranslator):
    def __init__(self, environment: Environment, *, globally: bool) -> None:
        settings = layout.user_settings if globally else layout.project_settings
        self._settings = settings(environment)
        super().__init__(environment, os.path.dirname(self._settings), globally=globally)

    def trusting(self, environment: Environment) -> Environment:
        return environment.with_variables({"GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def shelf(self, kind: Kind) -> ValueShelf | None:
        if kind == "instruction":
            return ValueShelf([self._settings], ("context", "fileName"), (), has_lists=True)
        return ValueShelf([self._settings], ("mcpServers",), ()) if kind == "mcp" else None

    def why_kept(self, source: Source) -> str | None:
        is_memory = self.globally and is_within(source.location, self.path("tmp"))
        if is_memory or self._starts_with_memories(source.location):
            return "it holds private notes"
        return super().why_kept(source)

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        instructions.require_unscoped(lacking)
        folder = self.folder if self.globally else lacking[0].folder
        for content in (instructions.importing, instructions.joining):
            yield [content(os.path.join(folder, USUAL_NAME), lacking)]
            if lacking[0].folder == self.top:
                name = relative(self.path(_IMPORTS), folder)
                yield [content(self.path(_IMPORTS), lacking), self.entry("instruction", name, name)]

    def read_command(self, name: str, command: Command, view: "View") -> PortableCommand:
        template = command.template
        included = [found for found in injections(template, FILE) if found.is_closed]
        paths = tuple(found.content.strip() for found in included)
        for found, path in zip(reversed(included), reversed(paths), strict=True):
            template = f"{template[: found.start]}@{path}{template[found.end :]}"
        plain = super().read_command(name, command._replace(template=template), view)
        private = tuple(filter(templates.is_private_mention, paths))
        return plain._replace(attached=paths, private_mentions=private)

    def command_file(self, name: str, command: PortableCommand) -> NewFile:
        def including(text: str) -> str:
            for path in command.attached:
                text = re.sub(rf"(?<!\S)@({re.escape(path)})(?![\w/-]|\.\w)", r"@{\1}", text)
            return text

        prompt = templates.written(command, _placeholder, "!{{{}}}".format, including)
        text = toml({"description": command.description}, "prompt", prompt)
        return new_file(self.path("commands", f"{name}.toml"), text)

    def read_agent(self, item: Item, view: "View") -> PortableAgent:
        path = item.place.path or ""
        data = view.environment.files.read(path)
        fields = as_map(frontmatter.read_fields(data, path))
        if not (prompt := prompt_of(frontmatter.read_body(data))):
            raise UntranslatableError("it is a remote subagent, or has no prompt")

        def server_tool(name: str) -> ServerTool | None:
            return tools.tool_of_server(name.removeprefix("mcp_"), servers.server_names(view), "_")

        found = tools.Granted(EVERY_ABILITY, frozenset(), ())
        if "*" not in fields.get("tools", ["*"]):
            names = (_OLD_NAMES.get(name, name) for name in fields["tools"])
            found = tools.granted(names, _TOOLS, server_tool)
        return PortableAgent(
            prompt,
            item.description or "",
            found.abilities,
            found.server_tools,
            most_turns=fields.get("max_turns"),
            left_out=(*fields_beyond(fields, _AGENT_KEYS), *found.unknown),
        )

    def agent_files(self, name: str, agent: PortableAgent) -> list[NewFile]:
        of_servers = (f"mcp_{server}_{tool}" for server, tool in sorted(agent.server_tools))
        fields = {
            "name": name,
            "description": agent.description,
            "tools": [*tools.tools_for(agent, _TOOLS), *of_servers] if agent.is_limited else None,
            "max_turns": agent.most_turns,
        }
        return [new_file(self.path("agents", f"{name}.md"), markdown(fields, agent.prompt))]

    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer:
        refuse_fields(settings, ["oauth", "authProviderType", "tcp"])
        self._refuse_tool_rules(name, view)
        has_either_transport = "type" not in settings and "httpUrl" not in settings
        if "httpUrl" in settings:
            settings = overlaid(
                settings, Map.of("url", settings["httpUrl"], settings.place("httpUrl"))
            )
        server = servers.read_common(settings, servers.BRACED_OR_BARE)
        if has_either_transport:
            server = server._replace(is_sse=servers.looks_like_sse(server.url))
        server = server._replace(left_out=fields_beyond(settings, _SERVER_KEYS))
        lists = settings.get("includeTools"), settings.get("excludeTools")
        return servers.with_tool_lists(server, *lists)

    def server_entry(self, server: PortableServer) -> Json:
        entry = servers.common_entry(server, servers.braced)
        return entry | servers.tool_lists(server, "includeTools", "excludeTools")

    def manual_only(self, files: Bundle) -> Bundle:
        raise UntranslatableError("the host cannot keep a skill from the model")

    def _starts_with_memories(self, path: str) -> bool:
        is_own = self.globally and path == self.path(USUAL_NAME)
        return is_own and self.environment.files.text(path).lstrip().startswith(_MEMORIES)

    def _refuse_tool_rules(self, server: str, view: "View") -> None:
        files = view.environment.files
        settings = Config(ConfigReader(view.environment)).settings
        for tool, place in settings.section("tools").listed("exclude"):
            if str(tool).startswith((f"mcp_{server}_", f"{server}__", "mcp_*")):
                raise servers.held_by_rule(place)
        for name in files.names(self.path("policies")):
            path = self.path("policies", name)
            policy = files.text(path) if name.endswith(".toml") else ""
            if re.search(rf"[\"'](?:mcp_)?{re.escape(server)}[\"'_]", policy):
                raise servers.held_by_rule(Place(path))


def _placeholder(placeholder: Placeholder) -> str:
    if placeholder.position > 1:
        raise UntranslatableError("the host takes a command's arguments whole, and not one by one")
    return "{{args}}"
