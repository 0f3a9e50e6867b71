"""Where things go for OpenCode, and its off switch: one exact permission rule."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.config import owned_rules, owned_switches
from skillyard.core.config.owned_rules import Slot, key_of, quoted
from skillyard.errors import Place, SkillyardError
from skillyard.formats import wildcard
from skillyard.formats.jsonc import Member
from skillyard.hosts.opencode.rules import (
    GLOBAL_SKILL_KEYS,
    LEADING_SKILL_KEY,
    OWN_SKILL_KEYS,
    PROJECT_SKILL_KEYS,
    SKILL_KEYS,
)
from skillyard.hosts.opencode.shelves import shelves
from skillyard.hosts.shared.editing import unswitched_kind
from skillyard.records.editing import Draft, Switch, SwitchRequest
from skillyard.records.items import Item, Kind
from skillyard.records.offers import Cause
from skillyard.records.rules import Agent, Effect
from skillyard.records.shelves import Shelves
from skillyard.system.environment import Environment

SCHEMA_LINE = '"$schema": "https://opencode.ai/config.json"'
_BLANK = f"{{\n  {SCHEMA_LINE}\n}}\n"
_RULE_KEYS = ("permission", "permissions")
_OFF: tuple[Effect, ...] = ("ask", "deny")
_FLAGS = {
    ("agent",): "disable",
    ("agents",): "disabled",
    ("mcp",): "enabled",
    ("mcp", "servers"): "disabled",
}
_VERSIONS = ("opencode-v1", "opencode-v2")


class OpenCodeEditor:
    """What the versions share. `global_files` and `project_names` come weakest first."""

    effects = _OFF
    restart_note: str | None = None

    def __init__(
        self,
        host_id: str,
        environment: Environment,
        global_files: Sequence[str],
        project_names: Sequence[str],
    ) -> None:
        self.environment = environment
        self.other_readers = [id for id in _VERSIONS if id != host_id]
        self._global_files = global_files
        self._project_names = project_names

    def folder(self, kind: Kind, *, globally: bool) -> str | None:
        if kind == "skill":
            return self.environment.skills_folder(globally)
        if kind == "instruction":
            return self._own_folder(globally) if globally else self.environment.project
        if kind in ("command", "agent", "plugin"):
            return os.path.join(self._own_folder(globally), f"{kind}s")
        return None

    def shelves(self, *, globally: bool) -> Shelves:
        return shelves(self._own_folder(globally), self.config_files(project=not globally), _BLANK)

    def _own_folder(self, globally: bool) -> str:
        if globally:
            return os.path.dirname(self._global_files[-1])
        return os.path.join(self.environment.project, ".opencode")

    def config_files(self, *, project: bool) -> list[str]:
        """A new file would be the last: for a project, `opencode.json` at its top."""
        if not project:
            return list(self._global_files)
        top = self.environment.project
        paths = []
        for folder in (os.path.join(top, ".opencode"), top):
            paths += [os.path.join(folder, name) for name in reversed(self._project_names)]
        return paths

    def team_files(self) -> list[str]:
        return self.config_files(project=True)

    def additions(self, drafts: Sequence[Draft], id: str, effect: Effect) -> Iterator[Draft]:
        if not wildcard.is_literal(id):
            message = f"a rule for `{id}` would be a pattern, and match other skills too"
            raise SkillyardError(message, code="id_is_pattern", help="rename it without `*` or `?`")
        existing = [draft for draft in drafts if draft.text is not None] or [drafts[-1]]
        # Files that already hold rules come first, and among equals the strongest.
        targets = sorted(existing, key=_holds_rules)
        targets.reverse()
        is_global = drafts[-1].path in self._global_files
        keys = GLOBAL_SKILL_KEYS if is_global else PROJECT_SKILL_KEYS
        if is_global and effect == "ask" and _has_only_other_skills_rules(existing, id):
            weakest = next(draft for draft in existing if _holds_rules(draft))
            yield owned_rules.put(weakest, id, _shared_slot(LEADING_SKILL_KEY, id, effect), _BLANK)
        for key in keys:
            for draft in targets:
                yield owned_rules.put(draft, id, _shared_slot(key, id, effect), _BLANK)
        # v2 puts its own list after the shared form. That list stops v1, so we never start one.
        for draft in targets:
            if "permissions" in owned_rules.top_keys(draft):
                yield owned_rules.put(draft, id, _native_slot(id, effect), _BLANK)

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        slots = [_native_slot(id, "deny"), *(_shared_slot(key, id, "deny") for key in SKILL_KEYS)]
        return owned_rules.take(draft, id, slots)

    def missing_switch(self, item: Item) -> Cause | None:
        if isinstance(item.record, Agent) and item.record.mode == "primary":
            return Cause("it is a primary agent, which the model is never offered")
        return unswitched_kind(item)

    def switch_files(self, *, project: bool) -> list[str]:
        return self.config_files(project=project)

    def switched(self, draft: Draft, switch: Switch) -> Draft:
        return owned_switches.put(draft, switch, _BLANK)

    def unswitched(self, draft: Draft, note_id: str) -> Draft:
        return owned_switches.take(draft, note_id)

    def usable_drafts(self, request: SwitchRequest) -> list[Draft]:
        """The config files that exist, the strongest first, or else a new one."""
        drafts = list(map(request.read, self.config_files(project=request.is_for_project)))
        return [draft for draft in reversed(drafts) if draft.text is not None] or [drafts[-1]]

    def redacted(self, draft: Draft) -> str | None:
        return owned_rules.redacted(draft, ["$schema", *_RULE_KEYS])


def flag(path: str, section: tuple[str, ...], request: SwitchRequest) -> Switch:
    """The switch in an item's own entry, which each spelling of a section names differently."""
    name = _FLAGS[section]
    value = request.turns_on if name == "enabled" else not request.turns_on
    return Switch(path, (*section, request.item.id, name), value)


def flags_in_entries(
    drafts: Sequence[Draft], sections: Sequence[tuple[str, ...]], request: SwitchRequest
) -> Iterator[Switch]:
    """A switch for each entry that the item already has."""
    for draft in drafts:
        for section in sections:
            if request.item.id in map(key_of, owned_rules.members_at(draft, *section)):
                yield flag(draft.path, section, request)


def _shared_slot(key: str, id: str, effect: Effect) -> Slot:
    """v1's spelling, which v2 reads too."""

    def holds(member: Member) -> bool:
        return key_of(member) == id and member.node.value in _OFF

    is_ours = key in OWN_SKILL_KEYS
    goes_first = key == LEADING_SKILL_KEY
    return Slot(("permission", key), id, f'"{effect}"', holds, is_ours, goes_first)


def _native_slot(id: str, effect: Effect) -> Slot:
    """v2's own spelling."""

    def holds(member: Member) -> bool:
        rule = {key_of(field): field.node.value for field in member.node.members}
        is_for_skill = rule.get("action") == "skill" and rule.get("resource") == id
        return is_for_skill and rule.get("effect") in _OFF

    rule = f'{{ "action": "skill", "resource": {quoted(id)}, "effect": "{effect}" }}'
    return Slot(("permissions",), None, rule, holds)


def _has_only_other_skills_rules(drafts: Sequence[Draft], id: str) -> bool:
    """Whether the user has rules for skills here, and none of them covers this one."""
    patterns: list[object] = []
    for draft in drafts:
        for member in owned_rules.members_at(draft, "permission"):
            action = str(key_of(member))
            if action not in OWN_SKILL_KEYS and wildcard.matches(action, "skill"):
                is_bare_effect = isinstance(member.node.value, str)
                patterns += ["*"] if is_bare_effect else map(key_of, member.node.members)
    return bool(patterns) and not any(wildcard.matches(str(pattern), id) for pattern in patterns)


def _holds_rules(draft: Draft) -> bool:
    return not owned_rules.top_keys(draft).isdisjoint(_RULE_KEYS)
