"""Puts one rule into a JSON config and takes it out again, leaving the text as it was.

What cannot be worked out from the text goes into a note, which the caller stores:

- `rules`: for each id, the keys of its container, its text, and any value that it displaced.
- `scaffolds`: what was made or reshaped to hold the rules.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from skillyard.core.config import scaffolds
from skillyard.errors import FileError, Place
from skillyard.formats import jsonc_edits as edits
from skillyard.formats.jsonc import JsonError, Member, Node
from skillyard.records.editing import Draft

MARKER = " // skill_management"


class Slot(NamedTuple):
    """One place for a rule: `value` under `key`, or with no key as an array's item."""

    keys: tuple[str, ...]
    key: str | None
    value: str
    # Whether a member of the container is such a rule.
    holds: Callable[[Member], bool]
    # Whether only Skillyard writes to this container, so that a rule there needs no note or mark.
    is_ours: bool = False
    # Whether the container is made before its siblings, so that they outrank it.
    goes_first: bool = False


class _Found(NamedTuple):
    slot: Slot
    container: Node
    member: Member


def quoted(text: str) -> str:
    """A JSON string that no `{env:}` or `{file:}` substitution can reach into."""
    return json.dumps(text, ensure_ascii=False).replace("{", "\\u007b")


def key_of(member: Member) -> object:
    return member.key.value if member.key else None


def top_keys(draft: Draft) -> set[object]:
    return set(map(key_of, members_at(draft)))


def members_at(draft: Draft, *keys: str) -> Sequence[Member]:
    container = None if _is_blank(draft) else edits.find(_parsed(draft), keys)
    return container.members if container else ()


def redacted(draft: Draft, public_keys: Sequence[str]) -> str | None:
    """The text with every comment hidden, and every string outside these keys and our switches."""
    if not draft.text or "{" not in draft.text:
        return draft.text
    switches = (rule for rule in draft.note.get("rules", {}).values() if "action" in rule)
    shown = {string for rule in switches for string in edits.strings_in(rule["value"])}
    return edits.redacted(draft.text, public_keys, MARKER, shown)


def put(draft: Draft, id: str, slot: Slot, blank: str, *, may_mark: bool = True) -> Draft:
    """The draft with the rule added. `blank` is the text to start a new file from."""
    made = list(draft.note.get("scaffolds", []))
    if _is_blank(draft):
        made.append(scaffolds.whole_file(draft.text, blank))
        before = blank
        takes_comments = draft.path.endswith(".jsonc")
    else:
        _parsed(draft)
        before = draft.text or ""
        takes_comments = not edits.is_strict(before)
    text, container = _with_container(before, slot, draft.path)
    rule: dict[str, Any] = {"keys": list(slot.keys), "value": slot.value}
    taken = None if slot.key is None else container.member(slot.key)
    if taken:
        rule["displaced"] = text_of(taken, text)
        text = edits.replace(text, taken.node, slot.value)
    else:
        snippet = slot.value if slot.key is None else f"{quoted(slot.key)}: {slot.value}"
        comment = MARKER if may_mark and takes_comments else ""
        text = edits.append(text, container, snippet, comment)
        made += scaffolds.needed(before, text, slot.keys, MARKER)
    rules = {**draft.note.get("rules", {}), id: rule}
    return Draft(draft.path, text, {"rules": rules, "scaffolds": made})


def take(draft: Draft, id: str, slots: Sequence[Slot]) -> list[tuple[Place, Draft]]:
    """Each rule for `id` that may be ours, with the draft that lacks it. One, if all is well."""
    if _is_blank(draft):
        return []
    text = draft.text or ""
    rules = dict(draft.note.get("rules", {}))
    noted = rules.pop(id, {})
    # The surest sign decides: our key or mark, then the noted text, then the noted container.
    found = _rules_in(_parsed(draft), slots)
    marked = [
        rule
        for rule in found
        if rule.slot.is_ours or edits.comment_after(text, rule.member, MARKER)
    ]
    in_place = [rule for rule in found if list(rule.slot.keys) == noted.get("keys")]
    as_written = [rule for rule in in_place if text_of(rule.member, text) == noted.get("value")]
    results = []
    for slot, container, member in marked or as_written or in_place:
        if "displaced" in noted and not marked:
            without = edits.replace(text, member.node, noted["displaced"])
        else:
            without = edits.remove(text, container, member, MARKER)
        restored, standing = scaffolds.dismantled(without, draft.note.get("scaffolds", []))
        if slot.is_ours and restored:
            restored = scaffolds.without_if_empty(restored, slot.keys)
        note = {"rules": rules, "scaffolds": standing} if rules else {}
        results.append((_place_of(member, text, draft.path), Draft(draft.path, restored, note)))
    return results


def _is_blank(draft: Draft) -> bool:
    return not (draft.text or "").strip("\ufeff \t\r\n")


def _parsed(draft: Draft) -> Node:
    try:
        return edits.parse(draft.text or "")
    except JsonError as error:
        problem = f"this file cannot be edited safely: as written, {error}"
        raise FileError("not_editable", problem, Place(draft.path), "edit it by hand") from None


def _rules_in(root: Node, slots: Sequence[Slot]) -> list[_Found]:
    found = []
    for slot in slots:
        if container := edits.find(root, slot.keys):
            members = filter(slot.holds, container.members)
            found += [_Found(slot, container, member) for member in members]
    return found


def text_of(member: Member, text: str) -> str:
    return text[member.node.start : member.node.end]


def _place_of(member: Member, text: str, path: str) -> Place:
    return Place(path, text.count("\n", 0, member.start) + 1)


def _with_container(text: str, slot: Slot, path: str) -> tuple[str, Node]:
    """Make the objects on the way to the slot. A bare effect becomes `{"*": effect}`."""
    node = edits.parse(text)
    for depth, key in enumerate(slot.keys, start=1):
        is_array = slot.key is None and depth == len(slot.keys)
        opener = "[" if is_array else "{"
        empty = "[]" if is_array else "{}"
        member = node.member(key)
        if member is None:
            add = edits.prepend if slot.goes_first and depth == len(slot.keys) else edits.append
            text = add(text, node, f"{quoted(key)}: {empty}")
        elif isinstance(member.node.value, str) and not is_array:
            text = edits.replace(text, member.node, f'{{"*": {text_of(member, text)}}}')
        elif member.node.kind != opener:
            place = _place_of(member, text, path)
            raise FileError("field_type", f"`{key}` cannot hold a rule", place, "correct its value")
        node = edits.find(edits.parse(text), slot.keys[:depth]) or node
    return text, node
