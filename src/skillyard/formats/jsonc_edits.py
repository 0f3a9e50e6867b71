"""Edits to JSONC that touch only their own span. `remove` undoes `append`, in any order."""

import re
from collections.abc import Sequence

from skillyard.formats import jsonc
from skillyard.formats.jsonc import Member, Node

_STRING_OR_COMMENT = r'(?s)"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*.*?\*/'
_REFERENCE = r"\{(?:env|file):[^}]+\}"


def parse(text: str) -> Node:
    """The syntax tree. A `{env:X}` that stands for a whole value counts as a string."""

    def as_string(found: re.Match[str]) -> str:
        return f'"{"?" * (len(found[0]) - 2)}"' if found[0].startswith("{") else found[0]

    is_templated = "{env:" in text or "{file:" in text
    return jsonc.parse(
        re.sub(f"{_STRING_OR_COMMENT}|{_REFERENCE}", as_string, text) if is_templated else text
    )


def find(root: Node, keys: Sequence[str]) -> Node | None:
    for key in keys:
        if not (member := root.member(key)):
            return None
        root = member.node
    return root


def replace(text: str, node: Node, new: str) -> str:
    return text[: node.start] + new + text[node.end :]


def is_strict(text: str) -> bool:
    """Whether a plain JSON parser would take it."""
    bare = re.sub(_STRING_OR_COMMENT, lambda found: found[0][0], text)
    return "/" not in bare and not re.search(r",\s*[\]}]", bare)


def append(text: str, container: Node, snippet: str, comment: str = "") -> str:
    """Add a last member in the style of its neighbours. With a comment it gets its own line."""
    last = container.members[-1] if container.members else None
    closer = container.end - 1
    gap = text[text.rfind("\n", 0, closer) + 1 : closer]
    closes_on_own_line = not gap.strip()
    if not (closes_on_own_line or comment or (last is None and "\n" in text.strip())):
        at = last.node.end if last else container.start + 1
        return f"{text[:at]}{', ' if last else ''}{snippet}{text[at:]}"
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = _indent_at(text, container.start)
    is_lined_up = last and "\n" in text[container.start : last.start]
    indent = _indent_at(text, last.start) if last and is_lined_up else outer + _indent_unit(text)
    line = newline + indent + snippet + ("," if last and last.comma else "") + comment
    if closes_on_own_line:
        at = len(text[: closer - len(gap) - 1].removesuffix("\r"))
    else:
        at, line = closer, line + newline + outer
    text = text[:at] + line + text[at:]
    return f"{text[: last.node.end]},{text[last.node.end :]}" if last and not last.comma else text


def remove(text: str, container: Node, member: Member, comment: str = "") -> str:
    """Delete a member with one comma, this comment if it follows, and its line if that is all."""
    index = container.members.index(member)
    before = container.members[index - 1].comma if index else None
    start, end = member.start, member.node.end
    spans = [(start, end), *([found] if (found := comment_after(text, member, comment)) else [])]
    if before and not text[before + 1 : start].strip(" \t"):
        spans.append((before, start))
    elif comma := member.comma or before:
        is_inline_first = not index and text[comma + 1 : comma + 2] == " " and not found
        spans.append((comma, comma + 1 + is_inline_first))
    line_start = text.rfind("\n", 0, start)
    rest = _without(text, spans)[len(_without(text[:start], spans)) :]
    if not text[line_start + 1 : start].strip() and re.match(r"\r?\n", rest):
        spans.append((line_start - text.endswith("\r", 0, line_start), start))
    return _without(text, spans)


def comment_after(text: str, member: Member, comment: str) -> tuple[int, int] | None:
    """The span of this very comment, if it ends the member's line."""
    words = r"[ \t]*".join(map(re.escape, comment.split()))
    found = re.compile(rf"(?:[ \t]*,)?([ \t]*{words}[ \t]*)(?=\r?\n)").match(text, member.node.end)
    return found.span(1) if found and comment else None


def redacted(text: str, public: Sequence[str], comment: str) -> str:
    """`text` without its comments and string values, apart from those under the `public` keys."""
    root = parse(text)
    kept = [m.node for m in root.members if m.key and m.key.value in public]

    def hide(found: re.Match[str]) -> str:
        if not found[0].startswith('"'):
            hidden = "// ..." if found[0].startswith("//") else "/* ... */"
            return found[0] if found[0].strip() == comment.strip() else hidden
        is_key = re.compile(r"\s*:").match(text, found.end())
        return (
            found[0] if is_key or any(n.start <= found.start() < n.end for n in kept) else '"..."'
        )

    return re.sub(_STRING_OR_COMMENT, hide, text)


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "
