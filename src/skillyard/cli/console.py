"""The terminal. Everything shown passes through here, so no file can smuggle in an escape code."""

import os
import sys
from _thread import allocate_lock  # `threading` is slow to import, and has the same lock.
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from skillyard.cli import streams
from skillyard.cli.widths import cut_to, width_of
from skillyard.formats.printable import printable, printable_block
from skillyard.system.environment import Environment, process_variables

_STYLE_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_PIPE_COLUMNS = 100
_GAP = "  "
# One very long name should not push every other row off the screen.
_WIDEST_COLUMN = 52
_NARROWEST_CUT = 12
_NARROWEST_WRAP = 20
_BAR_WIDTH = 30
_MOST_BAR_UPDATES = 200


class Styled(NamedTuple):
    text: str
    style: str = ""


class Block(NamedTuple):
    """Text that keeps its own lines and its paths, such as a skill's body."""

    text: str


class _TableRow(NamedTuple):
    """Cells and padding that are already as they will be shown."""

    parts: list[str | Styled]


# A list holds the parts of one line.
Line = str | Styled | Block | _TableRow | list[str | Styled]


class Console:
    def __init__(self) -> None:
        self._asking = allocate_lock()
        self._abbreviations: list[tuple[str, str]] = []

    def locate(self, environment: Environment) -> None:
        """Show paths relative to this working folder and this home."""
        self._abbreviations = []
        for folder, abbreviation in [(environment.cwd, ""), (environment.home, f"~{os.sep}")]:
            is_root = os.path.dirname(folder) == folder
            if not is_root:
                self._abbreviations.append((folder + os.sep, abbreviation))

    def short(self, text: str) -> str:
        """The text with its paths abbreviated and its control characters spelt out."""
        for folder, abbreviation in self._abbreviations:
            if folder in text:
                # Only a path that starts a word counts. The added space makes the first one do so.
                text = f" {text}".replace(f" {folder}", f" {abbreviation}").removeprefix(" ")
        return printable(text)

    @property
    def is_interactive(self) -> bool:
        return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()

    @property
    def columns(self) -> int:
        if not sys.stdout.isatty():
            return _PIPE_COLUMNS
        return os.get_terminal_size().columns or _PIPE_COLUMNS

    def show(self, lines: Iterable[Line]) -> None:
        """Print the result."""
        _write(self._render(lines, sys.stdout), sys.stdout)

    def stream(self, text: str) -> None:
        """Print a piece of the result as it arrives, without ending the line."""
        _write(printable_block(text), sys.stdout)

    def tell(self, lines: Iterable[Line]) -> None:
        """Print notes and errors, which are no part of the result."""
        _write_aside(self._render(lines, sys.stderr))

    def note(self, line: Line) -> None:
        self.tell([line])

    def progress(self, done: int, total: int) -> None:
        """Draw a bar on a terminal, and wipe it when the work is done."""
        step = total // _MOST_BAR_UPDATES + 1
        is_due = done == total or done % step == 0
        if not (is_due and sys.stderr.isatty()):
            return
        bar = ""
        if done < total:
            filled = "#" * (_BAR_WIDTH * done // total)
            bar = f"[{filled:{_BAR_WIDTH}}] {done:,}/{total:,}"
        _write_aside(f"\r{bar:50}\r")

    def confirm(self, question: str) -> bool:
        with self._asking:  # Test cases run in several threads, and each may ask.
            _write_aside(f"{self.short(question)} [y/N] ")
            return sys.stdin.readline().strip().lower() in ("y", "yes")

    def table(
        self,
        rows: Sequence[Sequence[str | Styled]],
        right: Sequence[int] = (),
        *,
        fit: bool = False,
    ) -> list[Line]:
        """Aligned rows. The columns numbered in `right` are set flush right.

        A long last cell is wrapped on a terminal. With `fit`, it is cut to the room that is left.
        """
        cells = [list(map(self._cell, row)) for row in rows]
        widths = [_column_width(column) for column in zip(*cells, strict=True)]
        indent = sum(width + len(_GAP) for width in widths[:-1])
        room = self.columns - indent
        # A pipe gets each row on one line.
        may_wrap = sys.stdout.isatty() and room >= _NARROWEST_WRAP
        lines: list[Line] = []
        for *others, last in cells:
            pieces = [last.text]
            if fit:
                pieces = [cut_to(last.text, max(room, _NARROWEST_CUT))]
            elif may_wrap and len(last.text) > room:
                pieces = _wrapped(last.text, room)
            lines.append(_aligned([*others, Styled(pieces[0], last.style)], widths, right))
            for piece in pieces[1:]:
                lines.append(Styled(" " * indent + piece, last.style))
        return lines

    def diff(self, text: str) -> list[Line]:
        return [
            Styled(line.expandtabs(4), _DIFF_STYLES.get(line[:1], "")) for line in text.splitlines()
        ]

    def _cell(self, cell: str | Styled) -> Styled:
        """A cell as it will be shown, so that it can be measured."""
        if isinstance(cell, str):
            return Styled(self.short(cell))
        text = self.short(cell.text)
        return cell if text is cell.text else Styled(text, cell.style)

    def _render(self, lines: Iterable[Line], stream: TextIO) -> str:
        in_colour = _takes_colour(stream)
        return "".join(f"{self._render_line(line, in_colour)}\n" for line in lines)

    def _render_line(self, line: Line, in_colour: bool) -> str:
        if isinstance(line, Block):
            return printable_block(line.text).removesuffix("\n")
        if isinstance(line, _TableRow):
            parts = line.parts
        else:
            parts = list(map(self._cell, line if isinstance(line, list) else [line]))
        return "".join([_rendered(part, in_colour) for part in parts]).rstrip(" ")


def _rendered(part: str | Styled, in_colour: bool) -> str:
    if isinstance(part, str):
        return part
    if in_colour and part.style and part.text:
        return f"\x1b[{_STYLE_CODES[part.style]}m{part.text}\x1b[0m"
    return part.text


def _takes_colour(stream: TextIO) -> bool:
    variables = process_variables()
    return stream.isatty() and not variables.get("NO_COLOR") and variables.get("TERM") != "dumb"


def _write(text: str, stream: TextIO) -> None:
    stream.write(text)
    stream.flush()


def _write_aside(text: str) -> None:
    """Write to standard error. A note that cannot be written is no reason to stop the work."""
    try:
        _write(text, sys.stderr)
    except OSError:
        streams.discard(sys.stderr)


def _column_width(column: Iterable[Styled]) -> int:
    widest = max(width_of(cell.text) for cell in column)
    return min(widest, _WIDEST_COLUMN)


def _wrapped(text: str, width: int) -> list[str]:
    from textwrap import wrap

    return wrap(text, width, break_on_hyphens=False) or [""]


def _aligned(row: Sequence[Styled], widths: Sequence[int], right: Sequence[int]) -> Line:
    parts: list[str | Styled] = []
    for number, cell in enumerate(row):
        padding = " " * (widths[number] - width_of(cell.text))
        if number in right:
            parts += [padding, cell, _GAP]
        else:
            parts += [cell, padding + _GAP]
    return _TableRow(parts)
