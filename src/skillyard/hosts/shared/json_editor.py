"""An off switch and an MCP server, for a host whose settings are JSON."""

import json
from collections.abc import Iterator, Sequence

from skillyard.core.config import owned_rules
from skillyard.core.config.owned_rules import Slot
from skillyard.errors import FileError, Place
from skillyard.formats import jsonc_edits
from skillyard.formats.jsonc import JsonError
from skillyard.hosts.shared.reading import RESTART_NOTE, SERVER_NOTE
from skillyard.records.control import Connection, Draft
from skillyard.records.rules import Effect
from skillyard.system.environment import Environment

_BLANK = "{}\n"
_SERVER = "skillyard"


class JsonSwitch:
    readers: Sequence[str] = ()
    restart_note: str | None = RESTART_NOTE
    public_keys: Sequence[str] = ()

    def slot(self, id: str) -> Slot:
        raise NotImplementedError

    def additions(
        self, drafts: Sequence[Draft], id: str, effect: Effect, environment: Environment
    ) -> Iterator[Draft]:
        return (owned_rules.put(d, id, self.slot(id), _BLANK, may_mark=False) for d in drafts)

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        return owned_rules.take(draft, id, [self.slot(id)])

    def redacted(self, draft: Draft) -> str | None:
        has_values = draft.text and "{" in draft.text
        return (
            jsonc_edits.redacted(draft.text or "", self.public_keys, owned_rules.MARKER)
            if has_values
            else draft.text
        )

    def connection(self, draft: Draft, link: Connection | None) -> Draft:
        server = {"command": link.server[0], "args": link.server[1:]} if link else None
        slot = Slot(
            ("mcpServers",),
            _SERVER,
            json.dumps(server),
            lambda m: bool(m.key and m.key.value == _SERVER),
        )
        try:
            bare = next(
                (without for _, without in owned_rules.take(draft, SERVER_NOTE, [slot])), draft
            )
            return (
                owned_rules.put(bare, SERVER_NOTE, slot, _BLANK, may_mark=False) if link else bare
            )
        except JsonError as error:
            problem = f"this file cannot be edited safely: {error}"
            raise FileError("not_editable", problem, Place(draft.path)) from None
