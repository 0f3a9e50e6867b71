"""A skill's Markdown as HTML in which nothing runs, and which loads nothing from elsewhere."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markupsafe import Markup

from skillyard import limits
from skillyard.formats.printable import printable_block

_OUTSIDE_LINK = re.compile(r"(?i)https?://|mailto:")
# The page's own ids never start so, and a heading cannot take the place of one.
_HEADING_ID = "text-"
# The page has its own `h1`, and an `h2` above the text.
_TOP_LEVEL = 3
_LAST_LEVEL = 6
# Raw HTML is shown as it was typed, comments too: that is what the model reads.
_OPTIONS = {"html": False, "inline_definitions": True, "maxNesting": limits.NESTING}
_MARKDOWN = MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"])


class Targets(NamedTuple):
    """From a path as seen from the skill's top, to an address on the site. None if it has none."""

    page: Callable[[str], str | None]
    picture: Callable[[str], str | None]


def rendered(text: str, path: str, targets: Targets) -> Markup:
    """`path` is the place of this text among its skill's files."""
    text = printable_block(text)
    tokens = _MARKDOWN.parse(text)
    if any(token.level >= limits.NESTING - 1 for token in tokens):
        # The parser drops whatever comes after its limit.
        return Markup('<pre tabindex="0">{}</pre>').format(text)
    tokens = list(_with_unshown_text(tokens, text.split("\n")))
    _place_headings(tokens)
    links = _Links(posixpath.dirname(path), targets)
    for token in tokens:
        if token.children:
            token.children = list(links.made_safe(token.children))
        if style := token.attrs.pop("style", None):  # The page's policy allows no inline style.
            token.attrs["class"] = str(style).removeprefix("text-align:")
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    # These scroll sideways, so a keyboard must be able to reach them. Typed ones are escaped.
    return Markup(re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', html))


def _with_unshown_text(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[Token]:
    """Markdown shows no link definition, and no cell past a table's width. A model reads both."""
    row = ""
    cells = 0
    for token in tokens:
        if token.type == "tr_open" and token.map:
            row = lines[token.map[0]].lstrip(" \t>").removeprefix("|")
            cells = 0
        elif token.type in ("td_open", "th_open"):
            cells += 1
        elif token.type == "tr_close":
            extra = "|".join(escapedSplit(row)[cells:]).strip("| \t")
            yield from _block("td", extra) if extra else ()
        elif token.type == "definition" and token.map:
            yield from _block("p", "\n".join(lines[slice(*token.map)]), {"class": "soft"})
            continue
        yield token


def _block(tag: str, text: str, attributes: Mapping[str, str] = {}) -> list[Token]:
    opening = Token("added_open", tag, 1, dict(attributes))
    return [opening, _words(text), Token("added_close", tag, -1)]


def _words(text: str) -> Token:
    return Token("text", "", 0, content=printable_block(text))


def _place_headings(tokens: Sequence[Token]) -> None:
    """Give each an id as GitHub does, and a level that leaves no gap for a screen reader."""
    above: list[str] = []
    seen: Counter[str] = Counter()
    tag = ""
    for token, content in pairwise([*tokens, *tokens[-1:]]):
        if token.type == "heading_open":
            above = [*(outer for outer in above if outer < token.tag), token.tag]
            tag = f"h{min(_TOP_LEVEL + len(above) - 1, _LAST_LEVEL)}"
            words = "".join(child.content for child in content.children or ())
            slug = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            token.attrs["id"] = _HEADING_ID + (f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
        if token.type.startswith("heading_"):
            token.tag = tag


class _Links:
    def __init__(self, folder: str, targets: Targets) -> None:
        self._folder = folder
        self._targets = targets

    def made_safe(self, tokens: Sequence[Token]) -> Iterator[Token]:
        """A link that may not be followed becomes its words, with its target after them."""
        is_in_link = False
        target = ""
        for token in tokens:
            if token.type == "link_open":
                target = str(token.attrs["href"])
                address = self._address(target)
                is_in_link = address is not None
                if address is not None:
                    token.attrs["href"] = address
                    yield token
            elif token.type == "link_close":
                yield token if is_in_link else _words(f" ({unquote(target)})")
                is_in_link = False
            elif token.type == "image":
                yield from self._image(token, can_link=not is_in_link)
            elif token.type == "code_inline" and not is_in_link:
                # Skills name their files in backticks far more often than they link to them.
                yield from _linked(token, self._found(self._targets.page, token.content))
            else:
                yield token

    def _image(self, token: Token, *, can_link: bool) -> Iterator[Token]:
        source = str(token.attrs["src"])
        if address := self._found(self._targets.picture, unquote(source)):
            token.attrs["src"] = address
            yield token
            return
        words = _words(f"[image: {token.content or unquote(source)}]")
        yield from _linked(words, self._address(source) if can_link else None)

    def _address(self, target: str) -> str | None:
        if _OUTSIDE_LINK.match(target):
            return target
        path, _, heading = target.partition("#")
        page = self._found(self._targets.page, unquote(path.partition("?")[0])) if path else ""
        if page is None or not heading:
            return page or None
        if page and (line := re.match(r"L\d+\b", heading)):
            return f"{page}#{line[0]}"
        return f"{page}#{_HEADING_ID}{heading.lower()}"

    def _found(self, find: Callable[[str], str | None], path: str) -> str | None:
        """A text in a subfolder often gives a path as seen from the skill's top."""
        places = (posixpath.normpath(posixpath.join(base, path)) for base in (self._folder, ""))
        return next(filter(None, map(find, places)), None)


def _linked(token: Token, address: str | None) -> list[Token]:
    if address is None:
        return [token]
    return [Token("link_open", "a", 1, {"href": address}), token, Token("link_close", "a", -1)]
