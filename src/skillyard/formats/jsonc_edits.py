"""Edits to JSONC that touch only their own span. `remove` undoes `append`, in any order."""

import re
from collections.abc import Collection, Sequence

from skillyard.formats import jsonc
from skillyard.formats.jsonc import Member, Node

Span = tuple[int, int]

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_STRING_OR_COMMENT = f"(?s)(?P<string>{_STRING})|{_COMMENT}"
_REFERENCE = r"\{(?:env|file):[^}]+\}"  # {env:PORT}
_TRAILING_COMMA = r",\s*[\]}]"
_COLON = re.compile(r"\s*:")


def parse(text: str) -> Node:
    """The syntax tree. A `{env:X}` that stands for a whole value counts as a string."""
    if "{env:" in text or "{file:" in text:
        # Strings and comments are matched too, so that references inside them are passed over.
        text = re.sub(f"{_STRING_OR_COMMENT}|(?P<reference>{_REFERENCE})", _quote_reference, text)
    return jsonc.parse(text)


def _quote_reference(found: re.Match[str]) -> str:
    """A string of the same length as the reference, which keeps every offset as it is."""
    if not found["reference"]:
        return found[0]
    filler = "?" * (len(found["reference"]) - 2)
    return f'"{filler}"'


def find(root: Node, keys: Sequence[str]) -> Node | None:
    node = root
    for key in keys:
        member = node.member(key)
        if not member:
            return None
        node = member.node
    return node


def replace(text: str, node: Node, new: str) -> str:
    return text[: node.start] + new + text[node.end :]


def is_strict(text: str) -> bool:
    """Whether a plain JSON parser would take it: it has no comment and no trailing comma."""
    outline = re.sub(_STRING_OR_COMMENT, lambda found: '"' if found["string"] else "/", text)
    return "/" not in outline and not re.search(_TRAILING_COMMA, outline)


def has_comment(text: str) -> bool:
    return any(not found["string"] for found in re.finditer(_STRING_OR_COMMENT, text))


def append(text: str, container: Node, snippet: str, comment: str = "") -> str:
    """Add a last member in the style of its neighbours. With a comment it gets its own line."""
    last = container.members[-1] if container.members else None
    is_first_in_multiline_file = last is None and "\n" in text.strip()
    if comment or is_first_in_multiline_file or _starts_line(text, container.end - 1):
        return _append_line(text, container, last, snippet, comment)
    if last:
        return _insert(text, last.node.end, f", {snippet}")
    return _insert(text, container.start + 1, snippet)


def prepend(text: str, container: Node, snippet: str) -> str:
    """Add a first member, on a line of its own if the one that was first has one."""
    if not container.members:
        return append(text, container, snippet)
    return insert_before(text, container.members[0], snippet)


def insert_before(text: str, member: Member, snippet: str) -> str:
    start = member.start
    gap = text[_previous_line_end(text, start) : start] if _starts_line(text, start) else " "
    return _insert(text, start, f"{snippet},{gap}")


def _append_line(
    text: str, container: Node, last: Member | None, snippet: str, comment: str
) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    trailing_comma = "," if last and last.comma else ""
    line = newline + _member_indent(text, container, last) + snippet + trailing_comma + comment
    closer = container.end - 1
    if _starts_line(text, closer):
        text = _insert(text, _previous_line_end(text, closer), line)
    else:
        text = _insert(text, closer, line + newline + _indent_at(text, container.start))
    if last and not last.comma:
        text = _insert(text, last.node.end, ",")
    return text


def _member_indent(text: str, container: Node, last: Member | None) -> str:
    if last and "\n" in text[container.start : last.start]:
        return _indent_at(text, last.start)
    return _indent_at(text, container.start) + _indent_unit(text)


def remove(text: str, container: Node, member: Member, comment: str = "") -> str:
    """Delete a member with one comma, this comment if it follows, and its line if that is all."""
    spans = [(member.start, member.node.end)]
    comment_span = comment_after(text, member, comment)
    if comment_span:
        spans.append(comment_span)
    if comma_span := _comma_to_remove(text, container, member, has_comment=bool(comment_span)):
        spans.append(comma_span)
    if _leaves_empty_line(text, member, spans):
        spans.append((_previous_line_end(text, member.start), member.start))
    return _without(text, spans)


def _comma_to_remove(
    text: str, container: Node, member: Member, *, has_comment: bool
) -> Span | None:
    """The comma just before the member on its line, else its own, else the previous member's."""
    index = container.members.index(member)
    previous_comma = container.members[index - 1].comma if index > 0 else None
    if previous_comma and not text[previous_comma + 1 : member.start].strip(" \t"):
        return previous_comma, member.start
    comma = member.comma or previous_comma
    if not comma:
        return None
    if index == 0 and text.startswith(", ", comma) and not has_comment:
        return comma, comma + 2  # `[1, 2]` becomes `[2]`, without the space.
    return comma, comma + 1


def _leaves_empty_line(text: str, member: Member, spans: list[Span]) -> bool:
    kept_before = _without(text[: member.start], spans)
    kept_after = _without(text, spans)[len(kept_before) :]
    return _starts_line(text, member.start) and kept_after.startswith(("\n", "\r\n"))


def comment_after(text: str, member: Member, comment: str) -> Span | None:
    """The span of this very comment, if it ends the member's line. Its spacing may differ."""
    if not comment:
        return None
    words = r"[ \t]*".join(map(re.escape, comment.split()))
    pattern = re.compile(rf"(?:[ \t]*,)?(?P<comment>[ \t]*{words}[ \t]*)(?=\r?\n)")
    found = pattern.match(text, member.node.end)
    return found.span("comment") if found else None


def redacted(text: str, public: Sequence[str], comment: str, shown: Collection[str] = ()) -> str:
    """`text` with its comments and string values hidden.

    What stays is `comment`, the values of the `public` keys, and the quoted strings in `shown`.
    """
    members = parse(text).members
    public_values = [member.node for member in members if member.key and member.key.value in public]

    def hide(found: re.Match[str]) -> str:
        if found["string"]:
            is_key = _COLON.match(text, found.end())
            is_public = any(node.start <= found.start() < node.end for node in public_values)
            return found[0] if is_key or is_public or found[0] in shown else '"..."'
        if found[0].strip() == comment.strip():
            return found[0]
        return "// ..." if found[0].startswith("//") else "/* ... */"

    return re.sub(_STRING_OR_COMMENT, hide, text)


def strings_in(text: str) -> list[str]:
    """Each string, with its quotes."""
    return re.findall(_STRING, text)


def _insert(text: str, offset: int, new: str) -> str:
    return text[:offset] + new + text[offset:]


def _without(text: str, spans: list[Span]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def _line_before(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 : offset]


def _starts_line(text: str, offset: int) -> bool:
    return not _line_before(text, offset).strip()


def _previous_line_end(text: str, offset: int) -> int:
    """Where the line break before `offset` starts."""
    line_feed = text.rfind("\n", 0, offset)
    return line_feed - 1 if text.endswith("\r", 0, line_feed) else line_feed


def _indent_at(text: str, offset: int) -> str:
    line = _line_before(text, offset)
    return line.removesuffix(line.lstrip(" \t"))


def _indent_unit(text: str) -> str:
    """The indent of the first key that has one, or else two spaces."""
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "
