"""Codex's off switch, and its connection."""

from collections.abc import Iterator, Sequence

from skillyard.errors import FileError, Place, SkillyardError
from skillyard.hosts.codex import edits
from skillyard.hosts.codex.layout import user_config
from skillyard.hosts.shared.editing import SERVER_NAME, SERVER_NOTE, OnOffEditor, ServerConnector
from skillyard.records.editing import Draft
from skillyard.records.rules import Effect
from skillyard.system.environment import Environment


class CodexEditor(OnOffEditor):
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


def _rule(id: str) -> str:
    return edits.table("[[skills.config]]", f"name = {edits.quoted(id)}", "enabled = false")
