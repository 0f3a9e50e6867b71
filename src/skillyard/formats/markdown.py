"""Splits Markdown into prose and code blocks, and finds its relative links."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_QUOTE_OR_LIST_MARKER = r"[ \t>]*(?:[-*] |\d+\. )?"
# Backticks that are followed by another on the same line are inline code.
_FENCE_MARKS = r"`{3,}(?=[^`\n]*$)|~{3,}"
_FENCE = re.compile(
    rf"(?m)^{_QUOTE_OR_LIST_MARKER}(?P<marks>{_FENCE_MARKS})[ \t]*(?P<language>[\w+#-]*)[^\n]*\n?"
)
_INLINE_LINK = r"\]\(\s*<?([^)\s>]+)"  # [text](target)
_LINK_DEFINITION = r"\]:[ \t]+<?([^\s>]+)"  # [label]: target
_LINK_TARGET = re.compile(f"{_INLINE_LINK}|{_LINK_DEFINITION}")
_URL_OR_ABSOLUTE = r"[a-zA-Z][\w+.-]*:|[/~]"
_PLACEHOLDER = r"[{}$<*\0]|\.\.\.$"  # {name}.md, docs/*.md, docs/...


class Region(NamedTuple):
    """`language` is None for prose, and empty for a code block that names none."""

    language: str | None
    text: str
    line: int


def regions(text: str) -> Iterator[Region]:
    """Prose and fenced code in turn, without the fences."""
    start = 0
    line = 1
    opening = None
    for fence in _FENCE.finditer(text):
        if opening and not _closes(fence, opening):
            continue
        yield Region(_language(opening), text[start : fence.start()], line)
        line += text.count("\n", start, fence.end())
        start = fence.end()
        opening = None if opening else fence
    yield Region(_language(opening), text[start:], line)


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    return not fence["language"] and fence["marks"].startswith(opening["marks"])


def _language(opening: re.Match[str] | None) -> str | None:
    return opening["language"].lower() if opening else None


def likely_links(text: str) -> set[str]:
    """A quick superset of the relative links, to tell whether a real parse is worth its time."""
    paths = (_as_path(inline or defined) for inline, defined in _LINK_TARGET.findall(text))
    return {path for path in paths if path}


def relative_links(text: str) -> Iterator[tuple[str, int]]:
    """Each link or image with a relative path, outside code, and its line."""
    lines = re.split(r"\r\n?|\n", text)
    block_parser, inline_parser = _parsers()
    definitions: dict[str, object] = {}
    # Most blocks have no link, and reading the inside of each would take half of the time.
    for block in block_parser.parse(text, definitions):
        if not (block.map and block.type == "inline" and "]" in block.content):
            continue
        [inline] = inline_parser.parseInline(block.content, definitions)
        for token in inline.children or ():
            target = token.attrs.get("href") or token.attrs.get("src") or ""
            if path := _as_path(str(target)):
                yield path, _line_of(path, lines, rows=range(*block.map))


@cache
def _parsers() -> "tuple[MarkdownIt, MarkdownIt]":
    """For blocks, and for what is inside one. Each is large, and slow to import and to build."""
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline"), MarkdownIt()


def _line_of(path: str, lines: list[str], rows: range) -> int:
    """The parser tells only which rows a link's block covers, so look for the path in those."""
    for row in rows:
        if path in unquote(lines[row]):
            return row + 1
    return rows.start + 1


def _as_path(target: str) -> str | None:
    """The relative path that a link's target names, if it names one."""
    path = unquote(re.split("[#?]", target)[0])
    if re.match(_URL_OR_ABSOLUTE, path) or re.search(_PLACEHOLDER, path):
        return None
    # A bare word, as in [text](url), is nearly always an example.
    return path if "." in path or "/" in path else None
