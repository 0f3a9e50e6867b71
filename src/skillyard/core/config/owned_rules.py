"""Puts one rule into a JSON config and takes it out again, leaving the text as it was.

What cannot be worked out from the text goes into a note, which the caller stores:

- `rules`: for each id, the keys of its container, its text, and any value that it displaced.
- `scaffolds`: each value that was made or reshaped to hold a rule, as it `was` and as it is `left`
  once the rules are gone. It is put back only if it reads just like that, so no edit is lost.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats import jsonc_edits as edits
from skillyard.formats.jsonc import Member, Node
from skillyard.records.control import Draft

MARKER = " // skill_management"


class Slot(NamedTuple):
    """One place for a rule: `value` under `key`, or with no key as an array's item."""

    keys: tuple[str, ...]
    key: str | None
    value: str
    holds: Callable[[Member], bool]


def quoted(text: str) -> str:
    """A JSON string that no `{env:}` or `{file:}` substitution can reach into."""
    return json.dumps(text, ensure_ascii=False).replace("{", "\\u007b")


def put(draft: Draft, id: str, slot: Slot, blank: str, *, may_mark: bool = True) -> Draft:
    """The draft with the rule added. `blank` is the text to start a new file from."""
    text, scaffolds = draft.text or "", list(draft.note.get("scaffolds", []))
    is_new = not text.strip("\ufeff \t\r\n")
    marker = (
        MARKER
        if may_mark and (draft.path.endswith(".jsonc") if is_new else not edits.is_strict(text))
        else ""
    )
    if is_new:
        scaffolds.append({"keys": None, "was": draft.text, "left": blank})
        text = blank
    before = text
    text, container = _with_container(text, slot, draft.path)
    rule: dict[str, Any] = {"keys": list(slot.keys), "value": slot.value}
    if slot.key is not None and (taken := container.member(slot.key)):
        rule["displaced"] = text[taken.node.start : taken.node.end]
        text = edits.replace(text, taken.node, slot.value)
    else:
        snippet = slot.value if slot.key is None else f"{quoted(slot.key)}: {slot.value}"
        text = edits.append(text, container, snippet, marker)
        scaffolds += _scaffolds(before, text, slot.keys)
    rules = {**draft.note.get("rules", {}), id: rule}
    return Draft(draft.path, text, {"rules": rules, "scaffolds": scaffolds})


def take(draft: Draft, id: str, slots: Sequence[Slot]) -> list[tuple[Place, Draft]]:
    """Each rule for `id` that may be ours, with the draft that lacks it. One, if all is well."""
    text, rules = draft.text or "", dict(draft.note.get("rules", {}))
    if not text.strip("\ufeff \t\r\n"):
        return []
    root, noted = edits.parse(text), rules.pop(id, {})
    found = [
        (slot, container, member)
        for slot in slots
        if (container := edits.find(root, slot.keys))
        for member in filter(slot.holds, container.members)
    ]
    marked = [item for item in found if edits.comment_after(text, item[2], MARKER)]
    in_place = [item for item in found if list(item[0].keys) == noted.get("keys")]
    as_written = [
        i for i in in_place if text[i[2].node.start : i[2].node.end] == noted.get("value")
    ]
    results = []
    for _, container, member in marked or as_written or in_place:
        if "displaced" in noted and not marked:
            without = edits.replace(text, member.node, noted["displaced"])
        else:
            without = edits.remove(text, container, member, MARKER)
        restored, scaffolds = _dismantled(without, draft.note.get("scaffolds", []))
        note = {"rules": rules, "scaffolds": scaffolds} if rules else {}
        place = Place(draft.path, text.count("\n", 0, member.start) + 1)
        results.append((place, Draft(draft.path, restored, note)))
    return results


def _with_container(text: str, slot: Slot, path: str) -> tuple[str, Node]:
    """Make the objects on the way to the slot. A bare effect becomes `{"*": effect}`."""
    node = edits.parse(text)
    for depth, key in enumerate(slot.keys, start=1):
        empty = "[]" if slot.key is None and depth == len(slot.keys) else "{}"
        member = node.member(key)
        if member is None:
            text = edits.append(text, node, f"{quoted(key)}: {empty}")
        elif isinstance(member.node.value, str) and empty == "{}":
            effect = text[member.node.start : member.node.end]
            text = edits.replace(text, member.node, f'{{"*": {effect}}}')
        elif member.node.kind != empty[0]:
            place = Place(path, text.count("\n", 0, member.start) + 1)
            raise FileError("field_type", f"`{key}` cannot hold a rule", place, "correct its value")
        node = edits.find(edits.parse(text), slot.keys[:depth]) or node
    return text, node


def _scaffolds(before: str, after: str, keys: Sequence[str]) -> list[dict[str, Any]]:
    """Try taking the new rule out, and note each value that does not come back by itself."""
    container = edits.find(edits.parse(after), keys)
    assert container
    text: str | None = edits.remove(after, container, container.members[-1], MARKER)
    scaffolds: list[dict[str, Any]] = []
    for depth in range(len(keys), -1, -1):
        if text is None or text == before:
            break
        was, left = _value_text(before, keys[:depth]), _value_text(text, keys[:depth])
        if was != left:
            scaffolds.insert(0, {"keys": list(keys[:depth]), "was": was, "left": left})
            text = _dismantled(text, scaffolds[:1])[0]
    return scaffolds


def _value_text(text: str, keys: Sequence[str]) -> str | None:
    node = edits.find(edits.parse(text), keys)
    return text[node.start : node.end] if node else None


def _dismantled(text: str, scaffolds: list[Any]) -> tuple[str | None, list[Any]]:
    """Put back every scaffold that is empty again, newest first. Also gives those still in use."""
    standing: list[Any] = []
    for scaffold in reversed(scaffolds):
        keys, was = scaffold["keys"], scaffold["was"]
        if keys is None and text == scaffold["left"]:
            return was, []
        if keys is None or _value_text(text, keys) != scaffold["left"]:
            standing.insert(0, scaffold)
            continue
        root = edits.parse(text)
        node, parent = edits.find(root, keys), edits.find(root, keys[:-1])
        assert node and parent
        if was is None:
            text = edits.remove(text, parent, next(m for m in parent.members if m.node is node))
        else:
            text = edits.replace(text, node, was)
    return text, standing
