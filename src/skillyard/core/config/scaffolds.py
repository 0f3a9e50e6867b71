"""Scaffolds: the values in a JSON config that were made or reshaped only to hold our rules.

Each has its `keys`, which are None for the whole file, the text that it `was`, and the text that is
`left` once the rules are gone. It is put back only if it reads just like that, so no edit is lost.
"""

from collections.abc import Sequence
from typing import TypedDict

from skillyard.formats import jsonc_edits as edits


class Scaffold(TypedDict):
    keys: list[str] | None
    was: str | None
    left: str | None


def whole_file(was: str | None, blank: str) -> Scaffold:
    return Scaffold(keys=None, was=was, left=blank)


def needed(before: str, after: str, keys: Sequence[str], marker: str) -> list[Scaffold]:
    """Try taking the newest rule out, and note each value that does not come back by itself."""
    container = edits.find(edits.parse(after), keys)
    assert container
    text = edits.remove(after, container, container.members[-1], marker)
    scaffolds: list[Scaffold] = []
    for depth in reversed(range(len(keys) + 1)):
        if text == before:
            break
        way = list(keys[:depth])
        scaffold = Scaffold(keys=way, was=_value_text(before, way), left=_value_text(text, way))
        if scaffold["was"] != scaffold["left"]:
            scaffolds.insert(0, scaffold)
            text = _put_back(text, way, scaffold["was"])
    return scaffolds


def dismantled(text: str, scaffolds: Sequence[Scaffold]) -> tuple[str | None, list[Scaffold]]:
    """Put back every scaffold that is empty again, newest first. Also gives those still in use."""
    standing: list[Scaffold] = []
    for scaffold in reversed(scaffolds):
        keys = scaffold["keys"]
        if keys is None and text == scaffold["left"]:
            return scaffold["was"], []
        if keys is not None and _value_text(text, keys) == scaffold["left"]:
            text = _put_back(text, keys, scaffold["was"])
        else:
            standing.insert(0, scaffold)
    return text, standing


def without_if_empty(text: str, keys: Sequence[str]) -> str:
    """For a container of ours that no note describes, as in a colleague's clone."""
    is_empty = "".join((_value_text(text, keys) or "").split()) == "{}"
    return _put_back(text, keys, None) if is_empty else text


def _put_back(text: str, keys: Sequence[str], was: str | None) -> str:
    root = edits.parse(text)
    node = edits.find(root, keys)
    parent = edits.find(root, keys[:-1])
    assert node and parent
    if was is not None:
        return edits.replace(text, node, was)
    member = next(member for member in parent.members if member.node is node)
    return edits.remove(text, parent, member)


def _value_text(text: str, keys: Sequence[str]) -> str | None:
    node = edits.find(edits.parse(text), keys)
    return text[node.start : node.end] if node else None
