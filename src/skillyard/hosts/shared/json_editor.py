"""An off switch and an MCP server, for a host whose settings are JSON."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence

from skillyard.core.config import owned_rules, owned_switches
from skillyard.core.config.owned_rules import Slot
from skillyard.errors import Place
from skillyard.hosts.shared.editing import SERVER_NAME, SERVER_NOTE, OnOffEditor, ServerConnector
from skillyard.records.editing import Draft, Switch
from skillyard.records.rules import Effect

_BLANK = "{}\n"


class JsonEditor(OnOffEditor):
    # The settings that hold no secret, and so may be shown in a diff.
    public_keys: Sequence[str] = ()

    @abstractmethod
    def slot(self, id: str) -> Slot:
        """Where the rule that switches a skill off goes."""

    def additions(self, drafts: Sequence[Draft], id: str, effect: Effect) -> Iterator[Draft]:
        for draft in drafts:
            yield owned_rules.put(draft, id, self.slot(id), _BLANK, may_mark=False)

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        return owned_rules.take(draft, id, [self.slot(id)])

    def switched(self, draft: Draft, switch: Switch) -> Draft:
        return owned_switches.put(draft, switch, _BLANK)

    def unswitched(self, draft: Draft, note_id: str) -> Draft:
        return owned_switches.take(draft, note_id)

    def redacted(self, draft: Draft) -> str | None:
        return owned_rules.redacted(draft, self.public_keys)


class JsonConnector(ServerConnector):
    # What this host's entry needs besides the command.
    more_settings: Sequence[tuple[str, object]] = ()

    def disconnected(self, draft: Draft) -> Draft:
        removals = owned_rules.take(draft, SERVER_NOTE, [_server_slot(None)])
        return next((without for _, without in removals), draft)

    def redacted(self, draft: Draft) -> str | None:
        return owned_rules.redacted(draft, ())

    def _with_server(self, draft: Draft, program: str, arguments: list[str]) -> Draft:
        slot = _server_slot({"command": program, "args": arguments, **dict(self.more_settings)})
        return owned_rules.put(draft, SERVER_NOTE, slot, _BLANK, may_mark=False)


def list_slot(keys: tuple[str, ...], entry: str, *, ensure_ascii: bool = True) -> Slot:
    """A rule that is one string in the list at `keys`."""
    value = json.dumps(entry, ensure_ascii=ensure_ascii)
    return Slot(keys, None, value, lambda member: bool(member.node.value == entry))


def _server_slot(server: object) -> Slot:
    return Slot(
        ("mcpServers",),
        SERVER_NAME,
        json.dumps(server),
        holds=lambda member: owned_rules.key_of(member) == SERVER_NAME,
    )
