"""What Codex's items mean, and its form for those of other hosts."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from skillyard.formats.bundle import Bundle, File
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map
from skillyard.hosts.codex import layout
from skillyard.hosts.codex.skills import POLICY_FILE, why_hidden
from skillyard.hosts.shared.translating import instructions, servers
from skillyard.hosts.shared.translating.base import (
    BaseTranslator,
    fields_beyond,
    prompt_of,
    refuse_fields,
)
from skillyard.hosts.shared.translating.documents import new_file, quoted, toml
from skillyard.records.instructions import Source
from skillyard.records.items import Item, Json, Kind
from skillyard.records.portable import (
    EVERY_ABILITY,
    Phrase,
    PortableAgent,
    PortableServer,
    PortableText,
    Variable,
)
from skillyard.records.shelves import ValueShelf
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.view import View

_PROMPT = "developer_instructions"
_AGENT_KEYS = ("name", "description", _PROMPT, "sandbox_mode", "features", "web_search")
_LOCAL_KEYS = ("command", "args", "env", "env_vars", "cwd")
_REMOTE_KEYS = ("url", "http_headers", "env_http_headers", "bearer_token_env_var")
_SERVER_KEYS = (*_LOCAL_KEYS, *_REMOTE_KEYS, "enabled", "enabled_tools", "disabled_tools")
_BEARER = "Bearer "
_MANUAL_POLICY = b"policy:\n  allow_implicit_invocation: false\n"


class CodexTranslator(BaseTranslator):
    folder_files = (instructions.OVERRIDE_FILE, instructions.SHARED_FILE)

    def __init__(self, environment: Environment, *, globally: bool) -> None:
        in_project = os.path.join(environment.project, ".codex")
        folder = layout.user_folder(environment) if globally else in_project
        super().__init__(environment, folder, globally=globally)

    def trusting(self, environment: Environment) -> Environment:
        if self.globally:
            return environment
        config = f'[projects.{quoted(environment.project)}]\ntrust_level = "trusted"\n'
        return environment.with_file(layout.user_config(environment), config)

    def shelf(self, kind: Kind) -> ValueShelf | None:
        if kind != "mcp":
            return None
        return ValueShelf([self.path(layout.CONFIG_NAME)], ("mcp_servers",), (), blank="")

    def why_kept(self, source: Source) -> str | None:
        if source.named_by.path and source.named_by.path != source.location:
            return "it is Codex's own prompt or memory"
        return super().why_kept(source)

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        folder = self.folder if self.globally else lacking[0].folder
        return instructions.in_one_file(folder, [*present, *lacking])

    def read_agent(self, item: Item, view: "View") -> PortableAgent:
        """The host ignores some of these limits, but a copy keeps what its writer meant."""
        path = next(iter(item.files), None)
        fields = parse_placed_toml(view.environment.files.text(path), path) if path else Map()
        if not fields.get(_PROMPT):
            raise UntranslatableError(f"it has no `{_PROMPT}`")
        refuse_fields(fields, ["hooks", "default_permissions", "permissions"])
        abilities = EVERY_ABILITY
        if fields.get("sandbox_mode") == "read-only":
            abilities -= {"edit", "shell"}
        if fields.section("features").get("shell_tool") is False:
            abilities -= {"shell"}
        if fields.get("web_search") == "disabled":
            abilities -= {"web search", "fetch"}
        return PortableAgent(
            prompt_of(fields[_PROMPT]),
            item.description or "",
            abilities,
            left_out=fields_beyond(fields, _AGENT_KEYS),
        )

    def agent_files(self, name: str, agent: PortableAgent) -> list[NewFile]:
        if agent.is_limited:
            raise UntranslatableError("the host cannot limit a subagent's tools or sandbox")
        text = toml({"name": name, "description": agent.description}, _PROMPT, agent.prompt)
        return [new_file(self.path("agents", f"{name}.toml"), text)]

    def read_server(self, name: str, settings: Map, view: "View") -> PortableServer:
        refuse_fields(settings, ["oauth", "scopes", "oauth_resource", "bearer_token"])
        tools = settings.section("tools")
        modes = [tools.section(tool).get("approval_mode") for tool in tools]
        if "prompt" in [*modes, settings.get("default_tools_approval_mode")]:
            raise UntranslatableError("Codex asks before some of its tools, and a copy would not")
        server = servers.read_common(settings, servers.LITERAL)
        passed = {str(key): (Variable(str(key)),) for key, _ in settings.listed("env_vars")}
        headers = servers.phrases(settings.section("http_headers"), servers.LITERAL)
        for key, variable in settings.section("env_http_headers").items():
            headers[key] = (Variable(variable),)
        if token := settings.get("bearer_token_env_var"):
            headers["Authorization"] = (_BEARER, Variable(token))
        server = server._replace(
            variables={**passed, **server.variables},
            headers=headers,
            is_sse=False,
            left_out=fields_beyond(settings, _SERVER_KEYS),
        )
        lists = settings.get("enabled_tools"), settings.get("disabled_tools")
        return servers.with_tool_lists(server, *lists)

    def server_entry(self, server: PortableServer) -> Json:
        servers.require_http(server)
        entry = _remote_entry(server) if server.url else _local_entry(server)
        return entry | servers.tool_lists(server, "enabled_tools", "disabled_tools")

    def manual_only(self, files: Bundle) -> Bundle:
        own = files.get(POLICY_FILE, File(b""))
        if why_hidden(own.data):
            return files
        policy = own.data.rstrip() + b"\n" + _MANUAL_POLICY
        return {**files, POLICY_FILE: own._replace(content=policy.lstrip(b"\n"))}


def _local_entry(server: PortableServer) -> dict[str, Any]:
    """The host can pass a variable on, but only whole and under its own name."""
    passed = [key for key, value in server.variables.items() if value == (Variable(key),)]
    fixed = {key: value for key, value in server.variables.items() if key not in passed}
    entry = servers.common_entry(server._replace(variables=fixed), servers.literal)
    return entry | servers.filled(env_vars=passed)


def _remote_entry(server: PortableServer) -> dict[str, Any]:
    token = None
    from_variables = {}
    fixed: dict[str, Phrase] = {}
    for key, value in server.headers.items():
        match value:
            case (str(start), Variable(name, None)) if (key, start) == ("Authorization", _BEARER):
                token = name
            case (Variable(name, None),):
                from_variables[key] = name
            case _:
                fixed[key] = value
    return servers.filled(
        url=servers.literal(server.url),
        bearer_token_env_var=token,
        http_headers=servers.each_value(fixed, servers.literal),
        env_http_headers=from_variables,
    )
