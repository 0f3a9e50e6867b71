"""How a host's files are edited: where a thing goes, how it is switched, and how it connects."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from skillyard.errors import Place
from skillyard.records.items import Item, Json, Kind
from skillyard.records.offers import Cause
from skillyard.records.rules import Effect

if TYPE_CHECKING:
    from skillyard.records.shelves import Shelves


class Draft(NamedTuple):
    """A config file's text, None if absent, and our note on the rules that we put into it."""

    path: str
    text: str | None
    note: Mapping[str, Any]

    def with_facts(self, id: str, facts: Mapping[str, Any]) -> "Draft":
        """The draft with more in its note on the rule `id`."""
        rules = dict(self.note.get("rules", {}))
        rules[id] = {**rules.get(id, {}), **facts}
        return self._replace(note={**self.note, "rules": rules})

    def without_note(self, id: str) -> "Draft":
        rules = {key: facts for key, facts in self.note["rules"].items() if key != id}
        return self._replace(note={**self.note, "rules": rules} if rules else {})


class Switch(NamedTuple):
    """One edit that turns a plugin, a subagent or an MCP server off or on.

    It sets the value at `keys`, or it adds `value` to the list there, or removes it.
    """

    path: str
    keys: tuple[str, ...]
    value: Json
    action: Literal["set", "add", "remove"] = "set"
    # The one project that it is for, if it lies in a file of the user's.
    folder: str | None = None
    # What the user should know about it.
    warning: str | None = None

    @property
    def note_id(self) -> str:
        """Its name in a draft's note. No skill's id starts with a slash."""
        place = self.keys if self.action == "set" else (*self.keys, self.value)
        return f"/{json.dumps(place, ensure_ascii=False)}"


class SwitchRequest(NamedTuple):
    """`read` gives a config file as the change has it so far."""

    item: Item
    turns_on: bool
    is_for_project: bool
    read: Callable[[str], Draft]


class Editor(Protocol):
    """It works out new text, and never writes."""

    @property
    def effects(self) -> Sequence[Effect]:
        """What the host's switch can do, the mildest first."""

    @property
    def other_readers(self) -> Sequence[str]:
        """The ids of the other hosts that read these same files."""

    @property
    def restart_note(self) -> str | None:
        """What the user must do before a running host picks a change up."""

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        """Where a new item of this kind goes. None if Skillyard cannot write one for this host."""

    def shelves(self, *, globally: bool) -> "Shelves":
        """Where the parts of a set-up go."""

    def config_files(self, *, project: bool) -> list[str]:
        """The files that may take a rule, whether or not they exist."""

    def team_files(self) -> list[str]:
        """Those of a project's files that take a rule and are committed, so colleagues get it."""

    def additions(self, drafts: Sequence[Draft], id: str, effect: Effect) -> Iterator[Draft]:
        """Ways to add a rule for the skill `id`, the most usual first."""

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        """Each rule for `id` that may be ours, with the draft that lacks it."""

    def missing_switch(self, item: Item) -> Cause | None:
        """Why the host cannot switch this item, if it cannot, and what it has instead."""

    def switch_files(self, *, project: bool) -> list[str]:
        """The files that `switches` may name."""

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        """Ways to switch a plugin, a subagent or an MCP server, the most usual first."""

    def switched(self, draft: Draft, switch: Switch) -> Draft:
        """The draft with this edit and a note on it, or as it is if there is nothing to edit."""

    def unswitched(self, draft: Draft, note_id: str) -> Draft:
        """The draft without this note, and without its edit if that is still there."""

    def redacted(self, draft: Draft) -> str | None:
        """The text without anything that may be a secret."""


class Connection(NamedTuple):
    """What a connected host needs: how to run Skillyard or its server, and the tools to offer."""

    command: Sequence[str]
    tools: Sequence[Mapping[str, Any]]
    server: Sequence[str]
    is_searching: bool = False


class Connector(Protocol):
    """Lets a host call Skillyard's tools. Like an editor, it never writes."""

    @property
    def path(self) -> str:
        """The file that holds the connection."""

    @property
    def owns_file(self) -> bool:
        """Whether that file is ours alone, as opposed to one of the host's configs."""

    @property
    def can_replace_catalog(self) -> bool: ...

    def connected(self, draft: Draft, connection: Connection) -> Draft: ...

    def disconnected(self, draft: Draft) -> Draft: ...

    def redacted(self, draft: Draft) -> str | None:
        """The text without anything that may be a secret."""
