"""What OpenCode's items mean, and the one form that both versions read for those of other hosts."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.core.config.document import parse_plain
from skillyard.core.config.reader import ConfigReader
from skillyard.formats import frontmatter, wildcard
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode import tools
from skillyard.hosts.opencode.plugins import tool_names
from skillyard.hosts.opencode.servers import declared_in, tool_prefix
from skillyard.hosts.shared.items import as_map
from skillyard.hosts.shared.translating import instructions, servers, templates
from skillyard.hosts.shared.translating.base import (
    BaseTranslator,
    fields_beyond,
    prompt_of,
    refuse_fields,
)
from skillyard.hosts.shared.translating.documents import markdown, new_file
from skillyard.records.commands import Command
from skillyard.records.editing import Editor
from skillyard.records.items import Item, Json, Kind
from skillyard.records.portable import (
    ALL_ARGUMENTS,
    Phrase,
    Placeholder,
    Portable,
    PortableAgent,
    PortableCommand,
    PortableServer,
    PortableText,
)
from skillyard.records.rules import Agent
from skillyard.records.shelves import ValueShelf
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment
from skillyard.system.paths import relative
from skillyard.system.privacy import private_files

if TYPE_CHECKING:
    from skillyard.core.view import View

_REFERENCE = r"\{env:(?P<name>[^}]+)\}"
_PROMPT_FILE = r"\{file:(?P<name>[^}]+\.(?:md|txt))\}"
_BUILT_IN_AGENTS = ("build", "plan", "general", "explore", "compaction", "title", "summary")
_UNLIMITED_AGENTS = (None, "build", "general")
_TURN_KEYS = ("steps", "maxSteps")
_RULE_KEYS = ("tools", "permission", "permissions")
_AGENT_KEYS = ("name", "description", "mode", "prompt", "system", *_RULE_KEYS, *_TURN_KEYS)
_SERVER_KEYS = ("type", "command", "environment", "cwd", "url", "headers", "enabled", "disabled")


class OpenCodeTranslator(BaseTranslator):
    def __init__(
        self, environment: Environment, editor: Editor, *, globally: bool, is_v2: bool
    ) -> None:
        shelves = editor.shelves(globally=globally)
        super().__init__(environment, shelves.files["files"].folder, globally=globally)
        self._servers = shelves.values["mcp"]
        self._is_v2 = is_v2

    def owns(self, path: str) -> bool:
        return super().owns(path) or path in self._servers.paths

    def shelf(self, kind: Kind) -> ValueShelf | None:
        if kind == "instruction":
            return self._servers._replace(route=("instructions",), has_lists=True)
        return self._servers if kind == "mcp" else None

    def read(self, item: Item, view: "View") -> Portable:
        if item.kind != "mcp":
            return super().read(item, view)
        # The view has the values of the variables, and a copy must have their names.
        entries = declared_in(_config_at(item, view))
        settings = next((entry.settings for entry in entries if entry.name == item.id), Map())
        return self.read_server(item.id, settings, view)

    def caveat(self, portable: Portable) -> str | None:
        if self._is_v2 or self.globally or not isinstance(portable, PortableAgent):
            return None
        # A project's copy is the same on every machine, so it cannot name the user's own tools.
        own = set(self._custom_tools(globally=True)) - set(self._custom_tools(globally=False))
        names = ", ".join(f"`{name}`" for name in tools.beyond_patterns(portable, own))
        if not names:
            return None
        return f"your own custom tools stay open to it unless a rule of yours denies them: {names}"

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        instructions.require_unscoped(lacking)
        folder = lacking[0].folder
        if folder != self.top:
            path = os.path.join(folder, instructions.SHARED_FILE)
            yield [instructions.joining(path, [*present, *lacking])]
            return
        start = "~/" if self.globally else ""
        names = (start + relative(text.path, self.top) for text in lacking)
        yield [self.entry("instruction", name, name) for name in names]

    def read_command(self, name: str, command: Command, view: "View") -> PortableCommand:
        _require_no_secret(command.template, command.place.path or "", self.environment)
        return (
            super()
            .read_command(name, command, view)
            ._replace(
                description=command.description and shown(command.description),
                is_subtask=bool(command.subtask),
                subagent=None if command.agent in _UNLIMITED_AGENTS else command.agent,
                left_out=("model",) if command.model else (),
            )
        )

    def command_file(self, name: str, command: PortableCommand) -> NewFile:
        fields = {
            "description": command.description,
            "agent": command.subagent,
            "subtask": command.is_subtask or None,
        }
        body = templates.written(command, _placeholder, "!`{}`".format)
        return new_file(self.path("commands", f"{name}.md"), markdown(fields, body))

    def read_agent(self, item: Item, view: "View") -> PortableAgent:
        agent = item.record
        assert isinstance(agent, Agent)
        if item.id in _BUILT_IN_AGENTS or not agent.prompt:
            raise UntranslatableError("it has only settings for one of OpenCode's own prompts")
        _require_no_secret(agent.prompt, item.place.path or "", self.environment)
        fields = _agent_fields(item, view)
        if isinstance(fields.get("permissions"), Map):
            problem = "OpenCode ignores its `permissions`, which were meant to limit it"
            raise UntranslatableError(problem, help="write `permission`")
        turns = (fields[key] for key in _TURN_KEYS if isinstance(fields.get(key), int))
        return PortableAgent(
            prompt_of(agent.prompt),
            shown(item.description or item.id),
            tools.read_abilities(agent.rules, is_v2=self._is_v2),
            # After its last step v1 asks the model to stop, but still runs what that calls.
            most_turns=next(turns, None) if self._is_v2 else None,
            left_out=fields_beyond(fields, _AGENT_KEYS),
        )

    def agent_files(self, name: str, agent: PortableAgent) -> list[NewFile]:
        if name in _BUILT_IN_AGENTS:
            raise UntranslatableError("a copy would change the host's built-in agent of this name")
        fields = {
            "description": agent.description,
            "mode": "subagent",
            "steps": agent.most_turns,
            "permission": tools.denials(agent, self._custom_tools(globally=self.globally)) or None,
        }
        return [new_file(self.path("agents", f"{name}.md"), markdown(fields, agent.prompt))]

    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer:
        refuse_fields(settings, ["oauth"])
        if "{file:" in str(settings):
            raise UntranslatableError("no other host fills in its `{file:}`")
        _refuse_tool_rules(name, view)
        url = servers.phrase(settings.get("url", ""), _REFERENCE)
        return PortableServer(
            tuple(servers.phrase(word, _REFERENCE) for word, _ in settings.listed("command")),
            servers.phrases(settings.section("environment"), _REFERENCE),
            servers.folder_of(settings),
            url,
            servers.phrases(settings.section("headers"), _REFERENCE),
            is_sse=servers.looks_like_sse(url),
            left_out=fields_beyond(settings, _SERVER_KEYS),
        )

    def server_entry(self, server: PortableServer) -> Json:
        servers.require_all_tools(server)
        if self._is_v2:
            servers.require_http(server)
        if server.url:
            headers = servers.each_value(server.headers, _spelled)
            return servers.filled(type="remote", url=_spelled(server.url), headers=headers)
        return servers.filled(
            type="local",
            command=list(map(_spelled, server.command)),
            environment=servers.each_value(server.variables, _spelled),
            cwd=server.folder,
        )

    def _custom_tools(self, *, globally: bool) -> Iterator[str]:
        """Only v1 loads them, but it also reads a copy that was made for v2."""
        environment = self.environment
        folders = [os.path.join(environment.top(globally), ".opencode")]
        if globally:
            folders.append(environment.xdg_folder("CONFIG", "opencode"))
            if extra := environment.variables.get("OPENCODE_CONFIG_DIR"):
                folders.append(environment.resolve(extra))
        return tool_names(ConfigReader(environment), folders)


def _placeholder(placeholder: Placeholder) -> str:
    return "$ARGUMENTS" if placeholder == ALL_ARGUMENTS else f"${placeholder.position}"


def _spelled(value: Phrase) -> str:
    parts = servers.without_defaults(value)
    return "".join(part if isinstance(part, str) else f"{{env:{part.name}}}" for part in parts)


def _config_at(item: Item, view: "View") -> Map:
    path = item.place.path or ""
    return as_map(parse_plain(view.environment.files.text(path), path))


def _agent_fields(item: Item, view: "View") -> Map:
    if item.files:
        return frontmatter.parse(view.environment.files.text(item.files[0])).fields
    config = _config_at(item, view)
    return config.section("agents").section(item.id) or config.section("agent").section(item.id)


def _require_no_secret(text: str, config: str, environment: Environment) -> None:
    """A text may come whole from a page that is no secret, but not from any other reference."""
    if shown(text) == text:
        return
    if found := re.fullmatch(_PROMPT_FILE, shown(text)):
        folder = os.path.dirname(config)
        path = environment.files.realpath(environment.resolve(found["name"], folder))
        is_outside = environment.leaves(environment.project_folder_of(config), path)
        if not (is_outside or private_files({folder: [path]}, None, environment)):
            return
    raise UntranslatableError("its text comes through `{env:}` or `{file:}`, and may hold a secret")


def _refuse_tool_rules(server: str, view: "View") -> None:
    """A rule that asks before every tool is left aside, since most hosts do that by themselves."""
    tools = f"{tool_prefix(server)}*"
    for rule in reversed(view.agent(view.default_agent).rules):
        action = shown(rule.action)
        if rule.effect == "allow" and rule.pattern == "*" and wildcard.matches(action, tools):
            return
        holds_back = rule.effect != "allow" and (action, rule.effect) != ("*", "ask")
        if holds_back and rule.level != "builtin" and wildcard.common_text(action, tools):
            raise servers.held_by_rule(rule.place)
