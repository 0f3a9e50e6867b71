"""Where lines and tables break, so that they fit a terminal."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.cli.widths import cut_to, widest, width_of

GAP = "  "
NARROWEST_CUT = 12
_NARROWEST_WRAP = 20
_HANGING_INDENT = "  "
_NOTE_INDENT = 4
# A command is pasted into a shell, where a line break would run half of it.
_COMMAND = r"`skillyard [^`]*`\S*|skillyard [a-z][^;`]*(?:;|$)"  # skillyard sync --kind mcp
_QUOTED = r"[^\s`]*`[^`]*`\S*"  # (`mcp add`),
_UNIT = rf"(?P<command>{_COMMAND})|{_QUOTED}|\S+"
_NARROWEST_COLUMN = 5


class Styled(NamedTuple):
    text: str
    style: str = ""


def broken(parts: list[Styled], screen: int) -> Iterator[list[Styled]]:
    """One line as several that fit the screen, the later ones indented."""
    text = "".join(part.text for part in parts)
    if width_of(text) <= screen:
        yield parts
        return
    indent = " " * (len(text) - len(text.lstrip(" "))) + _HANGING_INDENT
    for start, end in _line_spans(text, screen, screen - len(indent)):
        piece = [Styled(indent)] if start else []
        offset = 0
        for part in parts:
            within = part.text[max(start - offset, 0) : max(end - offset, 0)]
            piece.append(Styled(within, part.style))
            offset += len(part.text)
        yield piece


def squeezed(
    texts: list[list[str]], styles: list[list[str]], right: Sequence[int], screen: int, *, fit: bool
) -> list[list[Styled]]:
    """A table that is wider than the screen. A cell that outgrows its column may end a line."""
    *others, last = texts
    # Notes can go below their rows, so they claim only the room of their title.
    claimed = widest(last)
    if claimed > NARROWEST_CUT and len(others) not in right:
        claimed = min(claimed, _NARROWEST_WRAP if fit else width_of(last[0]), _NARROWEST_WRAP)
    widths = _narrowed(others, right, screen - claimed - len(others) * len(GAP))
    start_of_last = sum(widths) + len(others) * len(GAP)
    lines: list[list[Styled]] = []
    for *cells, final in zip(*map(_cells, texts, styles), strict=True):
        starts = _starts([*cells, final], [*widths, claimed], right)
        if fit:
            room = max(screen - start_of_last, NARROWEST_CUT)
            final = final._replace(text=_cut_between_words(final.text, room))
        placed = list(zip(starts[:-1], cells, strict=True))
        lines += _rows_of([*placed, *_wrapped_cell(final, starts[-1], screen)])
    return lines


def _cells(texts: list[str], styles: list[str]) -> list[Styled]:
    return list(map(Styled, texts, styles))


def _starts(cells: list[Styled], widths: list[int], right: Sequence[int]) -> list[int]:
    """The screen column at which each cell begins."""
    starts = []
    offset = 0
    for number, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        starts.append(offset + width - width_of(cell.text) if number in right else offset)
        offset += width + len(GAP)
    return starts


def _wrapped_cell(cell: Styled, start: int, screen: int) -> list[tuple[int, Styled]]:
    """Its lines: in its own column, or below the row if that column is too narrow."""
    room = screen - start
    texts = _wrapped(cell.text, room)
    if widest(texts) > room or (len(texts) > 1 and room < _NARROWEST_WRAP):
        start = _NOTE_INDENT
        texts = _wrapped(cell.text, screen - start)
    return [(start, Styled(text, cell.style)) for text in texts]


def _rows_of(placed: list[tuple[int, Styled]]) -> list[list[Styled]]:
    """Each text at its screen column, on a new line if the one before it is in the way."""
    lines: list[list[Styled]] = [[]]
    end = 0
    for start, cell in placed:
        if not cell.text:
            continue
        if end and start < end + len(GAP):
            lines.append([])
            end = 0
        lines[-1] += [Styled(" " * (start - end)), cell]
        end = start + width_of(cell.text)
    return lines


def _cut_between_words(text: str, width: int) -> str:
    cut = cut_to(text, width)
    if cut == text or " " not in cut:
        return cut
    whole_words, _, _ = cut.rpartition(" ")
    return f"{whole_words} ..."


def _line_spans(text: str, first_width: int, width: int) -> list[tuple[int, int]]:
    """The start and end of each line. A word that is too long, such as a path, stays whole."""
    spans = []
    line_start = 0
    line_end = 0
    room = first_width
    for start, end in _units(text, width):
        if line_end > line_start and width_of(text[line_start:end]) > room:
            spans.append((line_start, line_end))
            line_start = start
            room = width
        line_end = end
    return [*spans, (line_start, line_end)]


def _wrapped(text: str, width: int) -> list[str]:
    return [text[start:end] for start, end in _line_spans(text, width, width)]


def _units(text: str, width: int) -> list[tuple[int, int]]:
    """What stays on one line: a command, a quotation that fits, or a word."""
    units = []
    for unit in re.finditer(_UNIT, text):
        if unit["command"] or width_of(unit.group()) <= width:
            units.append(unit.span())
        else:
            units += (word.span() for word in re.compile(r"\S+").finditer(text, *unit.span()))
    return units


def _narrowed(columns: Sequence[Sequence[str]], fixed: Sequence[int], room: int) -> list[int]:
    """Widths for these columns that add up to `room` at most, if that can be done.

    The widest gives way first, and never one whose number is in `fixed`.
    """
    sizes = [{width_of(text) for text in column} for column in columns]
    widths = [max(column) for column in sizes]
    flexible = [number for number in range(len(columns)) if number not in fixed]
    while flexible and sum(widths) > room:
        number = max(flexible, key=widths.__getitem__)
        limit = max(widths[number] - (sum(widths) - room), _NARROWEST_COLUMN)
        if limit >= widths[number]:
            break
        # A few long cells need lines of their own anyway, so the column shrinks to the others.
        widths[number] = max((size for size in sizes[number] if size <= limit), default=limit)
        widths[number] = max(widths[number], _NARROWEST_COLUMN)
    return widths
