"""What Claude Code's items mean, and its form for those of other hosts."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code import frontmatter, memory, tools
from skillyard.hosts.claude_code.command_files import fields_at
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.claude_code.servers import namespace
from skillyard.hosts.claude_code.shelves import shelves
from skillyard.hosts.shared.translating import instructions, servers, templates
from skillyard.hosts.shared.translating.base import (
    BaseTranslator,
    fields_beyond,
    prompt_of,
    refuse_fields,
)
from skillyard.hosts.shared.translating.documents import markdown, new_file
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.items import Item, Json, Kind
from skillyard.records.portable import (
    Portable,
    PortableAgent,
    PortableCommand,
    PortableServer,
    PortableText,
)
from skillyard.records.shelves import ValueShelf
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.view import View

_CALL_KEYS = ("argument-hint", "arguments", "disable-model-invocation", "context", "agent")
_COMMAND_KEYS = ("name", "description", *_CALL_KEYS)
_AGENT_KEYS = ("name", "description", "tools", "disallowedTools", "maxTurns")
_OWN_VARIABLE = r"\$\{CLAUDE_\w+"
_ANY_SUBAGENT = "general-purpose"
# Copilot CLI reads these rules too, and would get the text twice.
_FOR_THIS_HOST = {"excludeAgent": "coding-agent"}


class ClaudeTranslator(BaseTranslator):
    reads_shared_skills = False

    def __init__(self, environment: Environment, *, globally: bool) -> None:
        in_project = os.path.join(environment.project, ".claude")
        folder = Layout(environment).user_folder if globally else in_project
        super().__init__(environment, folder, globally=globally)
        self._servers = shelves(environment, globally=globally).values["mcp"]

    def owns(self, path: str) -> bool:
        return super().owns(path) or path in self._servers.paths

    def shelf(self, kind: Kind) -> ValueShelf | None:
        return self._servers if kind == "mcp" else None

    def why_kept(self, source: Source) -> str | None:
        if source.label == memory.LABEL or source.location.endswith(".local.md"):
            return "it holds private notes"
        return super().why_kept(source)

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        """An import in a rule is sent at once, whatever the rule's `paths` say."""
        first = lacking[0]
        if first.folder != self.top:
            yield [instructions.importing(os.path.join(first.folder, "CLAUDE.md"), lacking)]
        elif not first.patterns:
            # Unlike a new CLAUDE.md, a rule hides no AGENTS.md, and no other host follows it.
            yield [self._importing_rule(text) for text in lacking]
        yield [self._rule(text) for text in lacking]

    def caveat(self, portable: Portable) -> str | None:
        if isinstance(portable, PortableCommand) and portable.blocks:
            return "its shell block runs only if it just reads, or a rule of yours allows it"
        return None

    def read_command(self, name: str, command: Command, view: "View") -> PortableCommand:
        if command.skill is None:
            raise UntranslatableError("it is a workflow, and no template")
        _refuse_own_variables(command.template)
        fields = fields_at(command.place.path or "", view.environment.files)
        refuse_fields(fields, ["hooks", "disallowed-tools"])
        return (
            super()
            .read_command(name, command, view)
            ._replace(
                is_manual=frontmatter.is_set(fields, "disable-model-invocation"),
                is_subtask=bool(command.subtask),
                subagent=None if command.subagent == _ANY_SUBAGENT else command.subagent,
                left_out=fields_beyond(fields, _COMMAND_KEYS),
            )
        )

    def command_file(self, name: str, command: PortableCommand) -> NewFile:
        fields = {
            "description": command.description,
            "argument-hint": command.hint,
            "disable-model-invocation": command.is_manual or None,
            "context": "fork" if command.is_subtask or command.subagent else None,
            "agent": command.subagent,
        }
        body = templates.written(command, templates.from_zero, "!`{}`".format, templates.escaped)
        return new_file(self.path("commands", f"{name}.md"), markdown(fields, body))

    def read_agent(self, item: Item, view: "View") -> PortableAgent:
        path = item.place.path or ""
        data = view.environment.files.read(path)
        fields, _ = frontmatter.read_fields(data, path)
        refuse_fields(fields, ["hooks", "isolation"])
        found = tools.read_tools(fields)
        turns = frontmatter.text_of(fields, "maxTurns")
        return PortableAgent(
            prompt_of(frontmatter.read_body(data)),
            item.description or "",
            found.abilities,
            found.server_tools,
            most_turns=int(turns) if re.fullmatch(r"[0-9]{1,9}", turns) else None,
            left_out=(*fields_beyond(fields, _AGENT_KEYS), *found.unknown),
        )

    def agent_files(self, name: str, agent: PortableAgent) -> list[NewFile]:
        fields = {"name": name, "description": agent.description, "maxTurns": agent.most_turns}
        return [
            new_file(self.path("agents", f"{name}.md"), markdown(fields | limits, agent.prompt))
            for limits in tools.tool_fields(agent)
        ]

    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer:
        if settings.get("type") == "ws":
            raise UntranslatableError("no other host speaks its `ws` transport")
        refuse_fields(settings, ["oauth", "headersHelper"])
        _refuse_own_variables(str(settings))
        _refuse_tool_rules(name, Config(ConfigReader(view.environment), Layout(view.environment)))
        server = servers.read_common(settings, servers.BRACED)
        # The host ignores `cwd`.
        return server._replace(folder=None, left_out=fields_beyond(settings, servers.COMMON_KEYS))

    def server_entry(self, server: PortableServer) -> Json:
        servers.require_all_tools(server)
        if server.folder:
            raise UntranslatableError("the host cannot start a server in another folder")
        return servers.common_entry(server, servers.braced)

    def _importing_rule(self, text: PortableText) -> NewFile:
        path = self._rule_path(text)
        return new_file(path, markdown(_FOR_THIS_HOST, instructions.import_lines(path, [text])))

    def _rule(self, text: PortableText) -> NewFile:
        fields = {"paths": instructions.globs_of(text, self.top) or None, **_FOR_THIS_HOST}
        return new_file(self._rule_path(text), markdown(fields, text.body.strip()))

    def _rule_path(self, text: PortableText) -> str:
        return self.path("rules", f"{instructions.rule_name(text, self.top)}.md")


def _refuse_own_variables(text: str) -> None:
    if found := re.search(_OWN_VARIABLE, text):
        raise UntranslatableError(f"only Claude Code sets `{found[0].removeprefix('${')}`")


def _refuse_tool_rules(server: str, config: Config) -> None:
    prefix = namespace(server)
    for effect in ("deny", "ask"):
        for rule, place in config.permissions(effect):
            if f"{rule}__".startswith(f"{prefix}__") or rule in ("mcp__*", f"{prefix}*"):
                raise servers.held_by_rule(place)
