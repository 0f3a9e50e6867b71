"""Makes one switch's edit in a JSON config, and undoes it from the note alone."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from skillyard.core.config import owned_rules, scaffolds
from skillyard.core.config.owned_rules import Slot, key_of, members_at, quoted, text_of
from skillyard.formats import jsonc_edits as edits
from skillyard.formats.jsonc import Member, Node
from skillyard.records.editing import Draft, Switch


def put(draft: Draft, switch: Switch, blank: str) -> Draft:
    """`blank` is the text to start a new file from."""
    if switch.action == "set":
        slot = _slot(switch.keys[:-1], switch.keys[-1], _as_text(switch.value))
    else:
        slot = _slot(switch.keys, None, _as_text(switch.value))
    is_there = any(map(slot.holds, members_at(draft, *slot.keys)))
    if switch.action == "remove":
        return _without_entry(draft, switch.note_id, slot) if is_there else draft
    if switch.action == "set" and is_there:
        return draft
    new = owned_rules.put(draft, switch.note_id, slot, blank, may_mark=False)
    return new.with_facts(switch.note_id, {"action": switch.action, "key": slot.key})


def take(draft: Draft, note_id: str) -> Draft:
    noted = draft.note["rules"][note_id]
    slot = _slot(noted["keys"], noted.get("key"), noted["value"])
    if noted["action"] == "remove":
        return _with_entry_back(draft, slot, noted).without_note(note_id)
    removals = owned_rules.take(draft, note_id, [slot])
    if not removals:
        return draft.without_note(note_id)
    # Of equal entries in a list, ours was added last.
    _, without = removals[-1]
    return _without_empty_parents(without, slot.keys, draft.note["scaffolds"])


def _slot(keys: Sequence[str], key: str | None, value: str) -> Slot:
    def holds(member: Member) -> bool:
        return key_of(member) == key and _plain(member.node) == json.loads(value)

    return Slot(tuple(keys), key, value, holds)


def _plain(node: Node) -> object:
    if node.kind == "{":
        return {key_of(member): _plain(member.node) for member in node.members}
    if node.kind == "[":
        return [_plain(member.node) for member in node.members]
    return node.value


def _as_text(value: object) -> str:
    if isinstance(value, Mapping):
        fields = ", ".join(f"{quoted(key)}: {_as_text(field)}" for key, field in value.items())
        return f"{{ {fields} }}"
    return quoted(value) if isinstance(value, str) else json.dumps(value)


def _without_empty_parents(
    draft: Draft, keys: Sequence[str], made: Sequence[scaffolds.Scaffold]
) -> Draft:
    """After a formatter has run, no scaffold reads as it did. An empty entry can stop a host."""
    text = draft.text
    for depth in range(len(keys), 0, -1):
        parent = list(keys[:depth])
        if text and any(each["keys"] == parent and each["was"] is None for each in made):
            text = scaffolds.without_if_empty(text, parent)
    return draft._replace(text=text)


def _without_entry(draft: Draft, note_id: str, slot: Slot) -> Draft:
    new = draft
    while member := next(filter(slot.holds, members_at(new, *slot.keys)), None):
        new = new._replace(text=edits.remove(new.text or "", _list(new, slot).node, member))
    facts = {
        "keys": list(slot.keys),
        "value": slot.value,
        "action": "remove",
        "displaced": text_of(_list(draft, slot), draft.text or ""),
        "left": text_of(_list(new, slot), new.text or ""),
    }
    return new._replace(note={"scaffolds": [], **new.note}).with_facts(note_id, facts)


def _with_entry_back(draft: Draft, slot: Slot, noted: Mapping[str, Any]) -> Draft:
    text = draft.text or ""
    if slot.keys[-1] not in map(key_of, members_at(draft, *slot.keys[:-1])):
        return draft
    entries = _list(draft, slot)
    if text_of(entries, text) == noted["left"]:
        return draft._replace(text=edits.replace(text, entries.node, noted["displaced"]))
    if entries.node.kind != "[" or any(map(slot.holds, entries.node.members)):
        return draft
    return draft._replace(text=edits.append(text, entries.node, slot.value))


def _list(draft: Draft, slot: Slot) -> Member:
    """The member whose value is the slot's list."""
    members = {key_of(member): member for member in members_at(draft, *slot.keys[:-1])}
    return members[slot.keys[-1]]
