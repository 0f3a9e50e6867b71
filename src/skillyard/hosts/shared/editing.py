"""The editor and connector of a host with a plain off switch, and no plugin API that we use."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from skillyard.records.editing import Connection, Draft
from skillyard.records.items import NOUNS, Item, Kind
from skillyard.records.offers import Cause
from skillyard.records.rules import Effect
from skillyard.records.skills import SkillFile
from skillyard.system.environment import Environment
from skillyard.system.extras import require_extra

SERVER_NAME = "skillyard"
# No skill has this id, so the note on the MCP server cannot clash with the note on a rule.
SERVER_NOTE = "/server"


def unswitched_kind(item: Item, hook_help: str | None = None) -> Cause | None:
    """Why an item has no switch, if it is of a kind that has none in any host."""
    if item.kind == "hook":
        return Cause("Skillyard does not switch a single hook", help=hook_help)
    if item.kind in ("command", "instruction") and not isinstance(item.record, SkillFile):
        help = f"take it out at {item.place}" if item.place.path and not item.plugin else None
        return Cause(f"Skillyard does not switch {NOUNS[item.kind]}s there", help=help)
    return None


class OnOffEditor(ABC):
    effects: Sequence[Effect] = ("deny",)
    other_readers: Sequence[str] = ()
    restart_note: str | None = "start a new conversation for this to take effect"
    # What the host itself has for hooks.
    hook_help: str | None = None

    def __init__(self, environment: Environment) -> None:
        self.environment = environment

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        return self.environment.skills_folder(globally) if kind == "skill" else None

    @abstractmethod
    def config_files(self, *, project: bool) -> list[str]: ...

    def team_files(self) -> list[str]:
        return self.config_files(project=True)

    def missing_switch(self, item: Item) -> Cause | None:
        return unswitched_kind(item, self.hook_help)


class ServerConnector(ABC):
    """Connects a host by naming Skillyard's MCP server in its config."""

    owns_file = False
    can_replace_catalog = False

    def __init__(self, path: str) -> None:
        self.path = path

    def connected(self, draft: Draft, connection: Connection) -> Draft:
        require_extra("mcp", "mcp")
        program, *arguments = connection.server
        return self._with_server(self.disconnected(draft), program, arguments)

    @abstractmethod
    def disconnected(self, draft: Draft) -> Draft: ...

    @abstractmethod
    def _with_server(self, draft: Draft, program: str, arguments: list[str]) -> Draft: ...
