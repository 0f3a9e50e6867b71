"""What Copilot CLI's items mean, and its form for those of other hosts."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.formats.tree import Map
from skillyard.hosts.copilot import frontmatter, layout
from skillyard.hosts.shared.translating import instructions, servers, templates, tools
from skillyard.hosts.shared.translating.base import (
    BaseTranslator,
    fields_beyond,
    prompt_of,
    refuse_fields,
)
from skillyard.hosts.shared.translating.documents import markdown, new_file
from skillyard.records.commands import Command
from skillyard.records.items import Item, Json, Kind, Subagent
from skillyard.records.portable import (
    EVERY_ABILITY,
    PortableAgent,
    PortableCommand,
    PortableServer,
    PortableText,
    ServerTool,
    Variable,
)
from skillyard.records.shelves import ValueShelf
from skillyard.records.skills import SKILL_FILE
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.view import View

_TOOLS: tools.ToolNames = {
    "read": ("read",),
    "grep": ("grep",),
    "glob": ("glob",),
    "edit": ("edit",),
    "shell": ("execute",),
    "fetch": ("web_fetch",),
    "web search": ("web_search",),
    "skill": ("skill",),
    "delegate": ("agent",),
    None: ("todo", "todowrite"),
}
# The host's other names for them, in lower case.
_ALIASES = {
    "view": ("read",),
    "search": ("grep", "glob"),
    **dict.fromkeys(["create", "write", "multiedit", "notebookedit"], ("edit",)),
    **dict.fromkeys(["shell", "bash", "powershell"], ("execute",)),
    "web": ("web_fetch", "web_search"),
    "webfetch": ("web_fetch",),
    "websearch": ("web_search",),
    **dict.fromkeys(["task", "custom-agent"], ("agent",)),
}
_AGENT_KEYS = ("name", "description", "tools", "infer", "disable-model-invocation")
_SERVER_KEYS = (*servers.COMMON_KEYS, "cwd", "tools", "excludeTools", "disabled")


class CopilotTranslator(BaseTranslator):
    def __init__(self, environment: Environment, *, globally: bool) -> None:
        folder = (
            layout.user_path(environment) if globally else layout.at_top(environment, ".github")
        )
        super().__init__(environment, folder, globally=globally)
        self.reads_shared_skills = not globally or bool(layout.shared_skills(environment))

    def trusting(self, environment: Environment) -> Environment:
        return environment.with_variables({"COPILOT_ALLOW_ALL": "true"})

    def owns(self, path: str) -> bool:
        """It shares a file of servers with Claude Code, which ignores the limits there."""
        shelf = self.shelf("mcp")
        return super().owns(path) or bool(shelf and path in shelf.paths)

    def shelf(self, kind: Kind) -> ValueShelf | None:
        if kind != "mcp":
            return None
        paths = [layout.user_servers(self.environment)]
        if not self.globally:
            paths = [layout.at_top(self.environment, name) for name in layout.SERVER_FILES]
        return ValueShelf(paths, ("mcpServers",), ())

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        if not instructions.globs_of(lacking[0], self.top):
            yield [instructions.importing(self.path("copilot-instructions.md"), lacking)]
        yield [self._rule(text) for text in lacking]

    def read_command(self, name: str, command: Command, view: "View") -> PortableCommand:
        path = command.place.path or ""
        fields, _ = frontmatter.split(view.environment.files.read(path), path)
        is_manual = bool(fields and fields.get("disable-model-invocation"))
        return super().read_command(name, command, view)._replace(is_manual=is_manual)

    def command_file(self, name: str, command: PortableCommand) -> NewFile:
        """A skill is typed like a command. The only folder for commands is another host's."""
        name = name.replace("/", "-")
        fields = {
            "name": name,
            "description": command.description,
            "argument-hint": command.hint,
            "disable-model-invocation": command.is_manual or None,
        }
        body = templates.written(command, templates.from_zero, text=templates.escaped)
        return new_file(self.path("skills", name, SKILL_FILE), markdown(fields, body))

    def read_agent(self, item: Item, view: "View") -> PortableAgent:
        assert isinstance(item.record, Subagent)
        path = item.place.path or ""
        fields, body = frontmatter.split(view.environment.files.read(path), path)
        fields = fields or Map()
        refuse_fields(fields, ["hooks"])

        def server_tool(name: str) -> ServerTool | None:
            return tools.tool_of_server(name, servers.server_names(view), "/")

        found = tools.Granted(EVERY_ABILITY, frozenset(), ())
        if item.record.has_only_these:
            names = (name for tool in item.record.tools for name in _own_names(tool))
            found = tools.granted(names, _TOOLS, server_tool)
        return PortableAgent(
            prompt_of(body),
            item.description or "",
            found.abilities,
            found.server_tools,
            is_manual=fields.get("infer") is False or bool(fields.get("disable-model-invocation")),
            left_out=(*fields_beyond(fields, _AGENT_KEYS), *found.unknown),
        )

    def agent_files(self, name: str, agent: PortableAgent) -> list[NewFile]:
        of_servers = map("/".join, sorted(agent.server_tools))
        fields = {
            "name": name,
            "description": agent.description,
            "tools": [*tools.tools_for(agent, _TOOLS), *of_servers] if agent.is_limited else None,
            "disable-model-invocation": agent.is_manual or None,
        }
        return [new_file(self.path("agents", f"{name}.agent.md"), markdown(fields, agent.prompt))]

    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer:
        refuse_fields(settings, ["oauthClientId"])
        server = servers.read_common(settings, servers.BRACED_OR_BARE)
        server = server._replace(left_out=fields_beyond(settings, _SERVER_KEYS))
        return servers.with_tool_lists(server, settings.get("tools"), settings.get("excludeTools"))

    def server_entry(self, server: PortableServer) -> Json:
        if server.url and isinstance(server.url[0], Variable):
            raise UntranslatableError(
                "the host does not connect to a URL that starts with a variable"
            )
        entry = servers.common_entry(server, servers.braced)
        return entry | servers.tool_lists(server, "tools", "excludeTools")

    def entry_path(self, paths: Sequence[str]) -> str:
        """The first file hides the second. But a new one goes where no other host looks."""
        return next(filter(self.environment.files.is_file, paths), paths[-1])

    def _rule(self, text: PortableText) -> NewFile:
        fields = {"applyTo": ",".join(instructions.globs_of(text, self.top)) or "**"}
        name = f"{instructions.rule_name(text, self.top)}.instructions.md"
        return new_file(self.path("instructions", name), markdown(fields, text.body.strip()))


def _own_names(tool: str) -> Sequence[str]:
    if not re.fullmatch(r"[\w-]+", tool):
        return [tool] if tool else []
    return _ALIASES.get(tool.lower(), [tool.lower()])
