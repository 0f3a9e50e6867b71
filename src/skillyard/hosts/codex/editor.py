"""Codex's off switch, and its connection."""

import os
from collections.abc import Iterator, Sequence

from skillyard.errors import FileError, Place, SkillyardError
from skillyard.formats.toml import parse_toml
from skillyard.hosts.codex import edits
from skillyard.hosts.codex.layout import CONFIG_NAME, user_config
from skillyard.hosts.shared.editing import SERVER_NAME, SERVER_NOTE, OnOffEditor, ServerConnector
from skillyard.records.editing import Draft, Switch, SwitchRequest
from skillyard.records.items import Item
from skillyard.records.offers import Cause
from skillyard.records.rules import Effect
from skillyard.records.shelves import Shelves
from skillyard.system.environment import Environment


class CodexEditor(OnOffEditor):
    hook_help = '`enabled = false` under its `[hooks.state."KEY"]` in config.toml turns it off'

    def shelves(self, *, globally: bool) -> Shelves:
        own = os.path.join(os.path.dirname(user_config(self.environment)), "AGENTS.md")
        return Shelves(
            "codex",
            ".codex",
            other_folders=("agents", "rules"),
            instructions=own if globally else None,
        )

    def config_files(self, *, project: bool) -> list[str]:
        if project:
            message = "Codex ignores a project's rules, so a project cannot switch a skill off"
            raise SkillyardError(message, code="unsupported", help="leave out --project")
        return [user_config(self.environment)]

    def additions(self, drafts: Sequence[Draft], id: str, effect: Effect) -> Iterator[Draft]:
        for draft in drafts:
            try:
                new = edits.put(draft, id, _rule(id))
            except FileError:
                new = edits.put_inline(draft, id)
            yield new

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        return edits.take(draft, id, _rule(id))

    def missing_switch(self, item: Item) -> Cause | None:
        if item.kind != "agent":
            return super().missing_switch(item)
        help = "`enabled = false` under `[agents]` turns every subagent off"
        return Cause("it offers every subagent that it finds", help=help)

    def switch_files(self, *, project: bool) -> list[str]:
        if project:
            return [os.path.join(self.environment.project, ".codex", CONFIG_NAME)]
        return [user_config(self.environment)]

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        [path] = self.switch_files(project=request.is_for_project)
        item = request.item
        if item.kind == "plugin":
            yield Switch(path, ("plugins", item.id, "enabled"), request.turns_on)
        elif item.plugin:
            keys = ("plugins", item.plugin, "mcp_servers", item.id, "enabled")
            yield Switch(path, keys, request.turns_on)
        else:
            yield from _server_switches(request, path)

    def switched(self, draft: Draft, switch: Switch) -> Draft:
        return edits.put_switch(draft, switch)

    def unswitched(self, draft: Draft, note_id: str) -> Draft:
        return edits.take_switch(draft, note_id)

    def redacted(self, draft: Draft) -> str | None:
        return edits.redacted(draft)


class CodexConnector(ServerConnector):
    def __init__(self, environment: Environment) -> None:
        super().__init__(user_config(environment))

    def disconnected(self, draft: Draft) -> Draft:
        return next((without for _, without in edits.take(draft, SERVER_NOTE)), draft)

    def redacted(self, draft: Draft) -> str | None:
        return edits.redacted(draft)

    def _with_server(self, draft: Draft, program: str, arguments: list[str]) -> Draft:
        # Codex passes few variables on to a server unless they are named.
        settings = {"command": program, "args": arguments, "env_vars": ["CODEX_HOME"]}
        lines = (f"{key} = {edits.quoted(value)}" for key, value in settings.items())
        return edits.put(draft, SERVER_NOTE, edits.table(f"[mcp_servers.{SERVER_NAME}]", *lines))


def _server_switches(request: SwitchRequest, path: str) -> Iterator[Switch]:
    """A server's table with nothing but `enabled` stops the host, unless a layer completes it."""
    id = request.item.id
    switch = Switch(path, ("mcp_servers", id, "enabled"), request.turns_on)
    config = parse_toml(request.read(path).text or "", path)
    if id in config.get("mcp_servers", {}):
        yield switch
    elif request.is_for_project:
        warning = f"with this file, Codex does not start for anyone who has no server `{id}`"
        yield switch._replace(warning=warning)


def _rule(id: str) -> str:
    return edits.table("[[skills.config]]", f"name = {edits.quoted(id)}", "enabled = false")
