"""An installed item that is one value in a JSON config: an MCP server, a rule or a package."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from skillyard.core.changes.change import Change
from skillyard.core.config.document import Lines
from skillyard.core.lock_keys import VALUE
from skillyard.core.permissions import STRICTNESS
from skillyard.errors import FileError, Place
from skillyard.features.share.slots import Folder
from skillyard.formats import jsonc_edits as edits
from skillyard.formats import wildcard
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.jsonc import JsonError, Member, Node
from skillyard.records.shelves import Route, ValueShelf

# A rule such as `"bash": "ask"`, once it has had to make room for patterns.
# The odd space tells it from the same rule as a user would write it.
_WIDENED = r'\{ "\*" : ("\w+") \}'


def route_of(shelf: ValueShelf, name: str) -> Route:
    """Where a value lies on its shelf. A rule's name, as in `bash/rm -rf /`, has two steps."""
    return tuple(name.split("/", 1)) if shelf.effect_of else (name,)


def as_files(value: Any) -> Bundle:
    text = json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False)
    return {VALUE: File(f"{text}\n".encode(errors="surrogatepass"))}


class Value(Folder):
    """Only its own span of the file is edited. What was made to hold it leaves with it.

    The containers down to `kept_depth` are known to be the user's.
    """

    def __init__(self, change: Change, shelf: ValueShelf, name: str, kept_depth: int = 0) -> None:
        self._shelf = shelf
        self._kept_depth = kept_depth
        self._route = (*shelf.route, *route_of(shelf, name))
        existing = [path for path in shelf.paths if change.read(path)] or [shelf.paths[-1]]
        holding = [path for path in existing if self._member(_parsed(change, path))]
        super().__init__(change, (holding or existing)[-1], VALUE)

    def locate(self, name: str) -> str:
        return self.path

    def read(self, names: Iterable[str]) -> Bundle:
        member = self._member(_parsed(self._change, self.path))
        return as_files(_plain(member.node)) if member else {}

    def write(self, changes: Mapping[str, File | None]) -> None:
        for file in changes.values():
            self._change.write_text(self.path, self.text_with(file))
            if self._change.read(self.path) is None:
                self._change.remove(self.path)

    def text_with(self, file: File | None) -> str | None:
        """The config with this value, or with None without it."""
        text = self._change.read_text(self.path) or ""
        text = text if text.strip("\ufeff \t\r\n") else self._shelf.blank
        if file:
            return self._with(text, json.loads(file.data))
        text = self._without(text)
        return None if text == self._shelf.blank else text

    def keep_in_trash(self, key: str, files: Bundle, what: str) -> None:
        super().keep_in_trash(quote(key, safe=""), files, what)

    def _route_in(self, root: Node) -> Route:
        """`"bash": "ask"` and `"bash": {"*": "ask"}` are one rule, whichever the file has."""
        if self._shelf.has_lists or not self._shelf.effect_of:
            return self._route
        route = self._route
        while route[-1] == "*" and len(route) > len(self._shelf.route):
            above = edits.find(root, route[:-1])
            if above and above.kind == "{":
                break
            if above:
                return route[:-1]
            route = route[:-1]
        node = edits.find(root, self._route)
        return (*self._route, "*") if node and node.kind == "{" else self._route

    def _member(self, root: Node | None) -> Member | None:
        if root is None:
            return None
        *way, last = self._route_in(root)
        parent = edits.find(root, way)
        if parent is None:
            return None
        if self._shelf.has_lists:
            return next((each for each in parent.members if each.node.value == last), None)
        return parent.member(last)

    def _with(self, text: str, value: Any) -> str:
        if member := self._member(edits.parse(text)):
            return edits.replace(text, member.node, _inline(value))
        *way, last = self._route_in(edits.parse(text))
        original = _parsed(self._change, self.path)
        was_there = bool(original and edits.find(original, way))
        for depth in range(1, len(way) + 1):
            is_list = self._shelf.has_lists and depth == len(way)
            text = self._with_container(text, way[:depth], "[]" if is_list else "{}", original)
        parent = edits.find(edits.parse(text), way)
        assert parent
        if self._shelf.has_lists:
            return edits.append(text, parent, _inline(value))
        snippet = _entry(text, parent, last, _inline(value), was_there=was_there)
        rules = parent.members if self._shelf.effect_of else ()
        if stricter := next((rule for rule in rules if _must_follow(rule, last, value)), None):
            return edits.insert_before(text, stricter, snippet)
        return edits.append(text, parent, snippet)

    def _with_container(self, text: str, way: list[str], empty: str, original: Node | None) -> str:
        root = edits.parse(text)
        node = edits.find(root, way)
        if node is None:
            parent = edits.find(root, way[:-1])
            assert parent
            was_there = bool(original and edits.find(original, way[:-1]))
            return edits.append(
                text, parent, _entry(text, parent, way[-1], empty, was_there=was_there)
            )
        if node.kind == empty[0]:
            return text
        if self._shelf.effect_of and empty == "{}" and node.value in STRICTNESS:
            return edits.replace(text, node, f'{{ "*" : {_inline(node.value)} }}')
        problem = f"`{'.'.join(way)}` is not of the form `{empty}`, so nothing can be added to it"
        raise FileError("field_type", problem, Lines(text, self.path).place(node.start))

    def _without(self, text: str) -> str:
        root = edits.parse(text)
        member = self._member(root)
        route = self._route_in(root)
        for depth in reversed(range(len(route))):
            way = route[:depth]
            parent = edits.find(root, way)
            if not (parent and member):
                break
            is_in_the_users = _is_marked(text, member)
            text = edits.remove(text, parent, member)
            root = edits.parse(text)
            left = edits.find(root, way)
            assert left
            rest = text[left.start : left.end]
            if widened := re.fullmatch(_WIDENED, rest):
                return edits.replace(text, left, widened[1])
            is_kept = is_in_the_users or depth <= self._kept_depth
            if is_kept or "".join(rest.split()) not in ("{}", "[]"):
                break
            holder = edits.find(root, way[:-1])
            member = holder.member(way[-1]) if holder else None
        return text


def _entry(text: str, parent: Node, key: str, value: str, *, was_there: bool) -> str:
    """A space before the colon marks an object that the user had left empty, so that it stays."""
    is_inner = text[: parent.start].rstrip().endswith(":")
    is_marked = any(_is_marked(text, member) for member in parent.members)
    colon = " : " if is_marked or (was_there and is_inner and not parent.members) else ": "
    return _inline(key) + colon + value


def _is_marked(text: str, member: Member) -> bool:
    return member.key is not None and text.startswith(" :", member.key.end)


def _must_follow(rule: Member, pattern: str, effect: Any) -> bool:
    """Whether a new rule would soften this one from behind, and is no exception to it."""
    own_pattern = str(rule.key.value) if rule.key else ""
    own_effect = rule.node.value if isinstance(rule.node.value, str) else "deny"
    if _strictness(own_effect) <= _strictness(effect) or wildcard.matches(own_pattern, pattern):
        return False
    return wildcard.common_text(own_pattern, pattern) is not None


def _strictness(effect: Any) -> int:
    return STRICTNESS.get(effect, 0)


def _parsed(change: Change, path: str) -> Node | None:
    text = change.read_text(path)
    if not (text and text.strip("\ufeff \t\r\n")):
        return None
    try:
        root = edits.parse(text)
    except JsonError as error:
        place = Lines(text, path).place(error.offset)
        raise FileError("json_invalid", str(error), place, "correct the syntax here") from None
    if root.kind != "{":
        raise FileError("field_type", "the settings are not a JSON object", Place(path, 1))
    return root


def _plain(node: Node) -> Any:
    if node.kind == "[":
        return [_plain(member.node) for member in node.members]
    if node.kind == "{":
        return {member.key.value: _plain(member.node) for member in node.members if member.key}
    return node.value


def _inline(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
