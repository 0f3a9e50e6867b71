"""JSON with comments and trailing commas, parsed to spans so that it can be edited in place."""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from skillyard import limits

_GAP = r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+"  # White space and comments.
_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
_KEYWORD = r"true\b|false\b|null\b"
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"  # -1.5e3
# After the gap comes a scalar, any other single character, or the end of the text.
_TOKEN = re.compile(
    rf"(?P<gap>{_GAP})(?:(?P<scalar>{_STRING}|{_KEYWORD}|{_NUMBER})|.|\Z)", re.DOTALL
)
_CLOSERS = {"{": "}", "[": "]"}
# How an error message names a token that does not belong.
_STRAY = {
    "": "the end of the file",
    '"': "a string that is never closed",
    "'": "a single quote",
    "/": "a stray `/` or a comment that is never closed",
    "\u201c": "a curly quote",
    "\u201d": "a curly quote",
    "\u00a0": "a non-breaking space",
    "\ufffd": "bytes that are not UTF-8",
    "\0": "a NUL byte, as in a file saved as UTF-16",
}


class JsonError(ValueError):
    """Bad syntax at an offset. The message never quotes the text, which may be a secret."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class TooDeepError(JsonError):
    """Nesting past the limit."""


class Node(NamedTuple):
    """A value and its span. `kind` is `{`, `[` or `scalar`."""

    kind: str
    start: int
    end: int
    value: Any = None
    members: tuple["Member", ...] = ()

    def member(self, key: str) -> "Member | None":
        """The member that counts for `key`: the last one."""
        last_first = reversed(self.members)
        found = (member for member in last_first if member.key and member.key.value == key)
        return next(found, None)


class Member(NamedTuple):
    """An array item, or an object's key and value. `comma` is the offset of the comma after it."""

    key: Node | None
    node: Node
    comma: int | None

    @property
    def start(self) -> int:
        return (self.key or self.node).start


@lru_cache(maxsize=4)  # One edit looks at the same text several times.
def parse(text: str) -> Node:
    """The syntax tree of `text`, which may open with a byte-order mark."""
    parser = _Parser(text)
    root = parser.value(depth=0)
    parser.expect("", "the end of the file")
    return root


def _scalar(token: str) -> Any:
    is_plain_string = token.startswith('"') and "\\" not in token and token.isprintable()
    return token[1:-1] if is_plain_string else json.loads(token)


class _Parser:
    """`text`, `start`, `end` and `is_scalar` describe the current token. At the end it is empty."""

    def __init__(self, text: str) -> None:
        start = 1 if text.startswith("\ufeff") else 0
        self._tokens = _TOKEN.finditer(text, start)
        self._advance()

    def _advance(self) -> None:
        token = next(self._tokens)
        self.start = token.end("gap")
        self.end = token.end()
        self.text = token.string[self.start : self.end]
        self.is_scalar = token["scalar"] is not None

    def _unexpected(self, wanted: str) -> JsonError:
        return JsonError(f"expected {wanted}, found {self._describe_token()}", self.start)

    def _describe_token(self) -> str:
        if self.is_scalar:
            return "a value"
        if self.text in _STRAY:
            return _STRAY[self.text]
        return f"`{self.text}`" if self.text in "{}[],:" else "other text"

    def expect(self, text: str, wanted: str) -> None:
        if self.text != text:
            raise self._unexpected(wanted)
        if text:
            self._advance()

    def value(self, depth: int) -> Node:
        if self.text in _CLOSERS:
            return self._container(depth + 1)
        if not self.is_scalar:
            raise self._unexpected("a value")
        try:
            node = Node("scalar", self.start, self.end, _scalar(self.text))
        except ValueError:
            problem = "a value has a raw tab or a bad escape (write a backslash as `\\\\`)"
            raise JsonError(problem, self.start) from None
        self._advance()
        return node

    def _container(self, depth: int) -> Node:
        if depth > limits.NESTING:
            raise TooDeepError(f"nested more than {limits.NESTING} levels deep", self.start)
        kind = self.text
        start = self.start
        closer = _CLOSERS[kind]
        members: list[Member] = []
        self._advance()
        while self.text != closer:
            key = self._key() if kind == "{" else None
            node = self.value(depth)
            comma = self.start if self.text == "," else None
            members.append(Member(key, node, comma))
            if self.text != closer:
                self.expect(",", f"`,` or `{closer}`")
        end = self.end
        self._advance()
        return Node(kind, start, end, members=tuple(members))

    def _key(self) -> Node:
        if not (self.is_scalar and self.text.startswith('"')):
            raise self._unexpected("a key in double quotes")
        key = self.value(depth=0)
        self.expect(":", "`:`")
        return key
