"""The parts of a Markdown file that are read differently: code, comments, prose and links."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

_FENCE = re.compile(
    r"(?m)^[ \t>]*(?:[-*] |\d+\. )?(`{3,}(?=[^`\n]*$)|~{3,})[ \t]*([\w+#-]*)[^\n]*\n?"
)
_LINK_TARGET = re.compile(r"\]\(\s*<?([^)\s>]+)|\]:[ \t]+<?([^\s>]+)")


class Region(NamedTuple):
    """`language` is None for prose, and empty for a code block that names none."""

    language: str | None
    text: str
    line: int


def regions(text: str) -> Iterator[Region]:
    start, line, opening = 0, 1, None
    for fence in _FENCE.finditer(text):
        if opening is None or (not fence[2] and fence[1].startswith(opening[1])):
            yield Region(opening and opening[2].lower(), text[start : fence.start()], line)
            line += text.count("\n", start, fence.end())
            start, opening = fence.end(), None if opening else fence
    yield Region(opening and opening[2].lower(), text[start:], line)


def likely_links(text: str) -> set[str]:
    """A quick superset of the relative links, to tell whether a real parse is worth its time."""
    return set(
        filter(
            None, (_as_path(inline or defined) for inline, defined in _LINK_TARGET.findall(text))
        )
    )


def relative_links(text: str) -> Iterator[tuple[str, int]]:
    """Each link to a relative path, outside code, with its line."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    for block in MarkdownIt().parse(text):
        for token in block.children or ():
            if (
                path := _as_path(str(token.attrs.get("href") or token.attrs.get("src") or ""))
            ) and block.map:
                numbers = (n for n in range(*block.map) if path in unquote(lines[n]))
                yield path, next(numbers, block.map[0]) + 1


def _as_path(target: str) -> str | None:
    path = unquote(re.split("[#?]", target)[0])
    is_elsewhere = re.match(r"[a-zA-Z][\w+.-]*:|[/~]", path) or re.search(
        r"[{}$<*\0]|\.\.\.$", path
    )
    return path if path and not is_elsewhere and re.search("[./]", path) else None
