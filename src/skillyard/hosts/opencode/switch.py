"""OpenCode's off switch: one exact permission rule, in a shape that every reader accepts."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.config import owned_rules
from skillyard.core.config.owned_rules import Slot, quoted
from skillyard.errors import Place, SkillyardError
from skillyard.formats import jsonc_edits, wildcard
from skillyard.formats.jsonc import Member, Node
from skillyard.hosts.opencode.common import OUR_PLUGIN
from skillyard.records.control import Connection, Draft, History
from skillyard.records.rules import Effect
from skillyard.system.environment import Environment

SCHEMA_LINE = '"$schema": "https://opencode.ai/config.json"'
_BLANK = f"{{\n  {SCHEMA_LINE}\n}}\n"
RULE_KEYS = ("permission", "permissions")
_OFF = ("deny", "ask")
# `skill *` matches the action `skill` and no other. As a key of its own it can go last, which
# helps where a later `"*"` would beat `skill`, or where adding to `skill` would undo other rules.
_V1_KEYS = ("skill", "skill *")


class OpenCodeSwitch:
    """What both versions share. Each adds its files, and its way of asking the real host."""

    readers: Sequence[str] = ("opencode-v1", "opencode-v2")
    restart_note: str | None = None
    v1_host = "opencode-v1"

    def global_folder(self, environment: Environment) -> str:
        raise NotImplementedError

    def connection_file(self, environment: Environment) -> str:
        return os.path.join(self.global_folder(environment), OUR_PLUGIN)

    def connection(self, draft: Draft, link: Connection | None) -> Draft:
        from skillyard.hosts.opencode.connection import plugin_draft

        return plugin_draft(draft, self.v1_host, link)

    def history(self, environment: Environment) -> History:
        from skillyard.hosts.opencode.history import read_history

        name = environment.variables.get("OPENCODE_DB") or "opencode.db"
        return read_history(environment.xdg_folder("DATA", self.v1_host.partition("-")[0], name))

    def slots(
        self,
        draft: Draft,
        drafts: Sequence[Draft],
        id: str,
        effect: Effect,
        environment: Environment,
    ) -> list[Slot]:
        return v1_slots(id, effect)

    def additions(
        self, drafts: Sequence[Draft], id: str, effect: Effect, environment: Environment
    ) -> Iterator[Draft]:
        if not wildcard.is_literal(id):
            message = f"a rule for `{id}` would be a pattern, and match other skills too"
            raise SkillyardError(message, code="id_is_pattern", help="rename it without `*` or `?`")
        existing = [draft for draft in drafts if draft.text is not None] or [drafts[-1]]
        # The strongest file comes first, and among the files those that already hold rules.
        targets = sorted(existing, key=lambda draft: not keys_of(draft).isdisjoint(RULE_KEYS))[::-1]
        options = [
            (d, slot) for d in targets for slot in self.slots(d, drafts, id, effect, environment)
        ]
        for draft, slot in sorted(options, key=lambda option: option[1].keys[-1] == _V1_KEYS[1]):
            yield owned_rules.put(draft, id, slot, _BLANK)

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        return owned_rules.take(draft, id, [native_slot(id, "deny"), *v1_slots(id, "deny")])

    def redacted(self, draft: Draft) -> str | None:
        if not draft.text or "{" not in draft.text or draft.path.endswith(OUR_PLUGIN):
            return draft.text
        return jsonc_edits.redacted(draft.text, ["$schema", *RULE_KEYS], owned_rules.MARKER)


def keys_of(draft: Draft) -> set[str]:
    members = jsonc_edits.parse(draft.text).members if draft.text and "{" in draft.text else ()
    return {member.key.value for member in members if member.key}


def project_files(environment: Environment, names: Sequence[str]) -> list[str]:
    """A new file would be the last: `opencode.json` at the top of the project."""
    folders = [os.path.join(environment.project, ".opencode"), environment.project]
    return [os.path.join(folder, name) for folder in folders for name in reversed(names)]


def v1_slots(id: str, effect: Effect) -> list[Slot]:
    def holds(member: Member) -> bool:
        return member.key is not None and member.key.value == id and member.node.value in _OFF

    return [Slot(("permission", key), id, f'"{effect}"', holds) for key in _V1_KEYS]


def native_slot(id: str, effect: Effect) -> Slot:
    def holds(member: Member) -> bool:
        action, resource, effect = (
            _field(member.node, k) for k in ("action", "resource", "effect")
        )
        return (action, resource) == ("skill", id) and effect in _OFF

    rule = f'{{ "action": "skill", "resource": {quoted(id)}, "effect": "{effect}" }}'
    return Slot(("permissions",), None, rule, holds)


def _field(node: Node, key: str) -> object:
    member = node.member(key)
    return member.node.value if member else None
