"""The terminal. Everything shown passes through here, so no file can smuggle in an escape code."""

import os
import sys
from _thread import allocate_lock  # `threading` is slow to import, and has the same lock.
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from skillyard.cli import streams
from skillyard.cli.layout import GAP, NARROWEST_CUT, broken, squeezed
from skillyard.cli.layout import Styled as Styled
from skillyard.cli.widths import cut_to, padded, widest
from skillyard.formats.printable import printable, printable_block
from skillyard.system.environment import Environment, process_variables

_STYLE_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_PIPE_COLUMNS = 100
# One very long name should not push every other row off the screen.
_WIDEST_COLUMN = 64
_BAR_WIDTH = 30
_MOST_BAR_UPDATES = 200


class Block(NamedTuple):
    """Text that keeps its own lines and its paths, such as a skill's body."""

    text: str


class Unbroken(NamedTuple):
    """A line that is never wrapped, because its columns mean something, as in a diff."""

    parts: Sequence[str | Styled]


class _TableRow(NamedTuple):
    """Cells that are already padded and as they will be shown, and the style of each."""

    texts: Sequence[str]
    styles: Sequence[str]


# A list holds the parts of one line.
Line = str | Styled | Block | Unbroken | _TableRow | list[str | Styled]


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
                text = text.replace(f"({folder}", f"({abbreviation}")
        return printable(text)

    @property
    def is_interactive(self) -> bool:
        return streams.is_terminal(sys.stdin) and streams.is_terminal(sys.stderr)

    @property
    def has_screen(self) -> bool:
        """Whether there is a terminal on which a list can be drawn and redrawn."""
        is_dumb = os.name != "nt" and process_variables().get("TERM", "dumb") == "dumb"
        return self.is_interactive and not is_dumb

    @property
    def columns(self) -> int:
        return self.screen_columns or _PIPE_COLUMNS

    @property
    def screen_columns(self) -> int | None:
        """The width of the terminal that shows the result. A pipe has none."""
        return _columns_of(sys.stdout)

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
        if not (is_due and streams.is_terminal(sys.stderr)):
            return
        bar = ""
        if done < total:
            filled = "#" * (_BAR_WIDTH * done // total)
            bar = f"[{filled:{_BAR_WIDTH}}] {done:,}/{total:,}"
        _write_aside(f"\r{bar:50}\r")

    def confirm(self, question: str) -> bool:
        with self._asking:  # Test cases run in several threads, and each may ask.
            asked = self._render([f"{question} [y/N]"], sys.stderr).removesuffix("\n")
            _write_aside(f"{asked} ")
            return sys.stdin.readline().strip().lower() in ("y", "yes")

    def table(
        self,
        rows: Sequence[Sequence[str | Styled]],
        right: Sequence[int] = (),
        *,
        fit: bool = False,
    ) -> list[Line]:
        """Aligned rows. The columns numbered in `right` are set flush right.

        On a terminal it fits the screen. With `fit`, a long last cell is cut instead of wrapped.
        """
        if not rows:
            return []
        columns = list(zip(*rows, strict=True))
        texts = [
            self._shown([c if isinstance(c, str) else c.text for c in cells]) for cells in columns
        ]
        styles = [["" if isinstance(c, str) else c.style for c in cells] for cells in columns]
        screen = self.screen_columns
        last = len(columns) - 1
        if screen and sum(map(widest, texts)) + last * len(GAP) > screen:
            return [[*line] for line in squeezed(texts, styles, right, screen, fit=fit)]
        widths = [widest(column) for column in texts]
        if not screen:
            widths = [min(width, _WIDEST_COLUMN) for width in widths]
        for number, width in enumerate(widths):
            if number in right or number != last:
                texts[number] = padded(texts[number], width, flush_right=number in right)
        if fit and not screen:
            room = _PIPE_COLUMNS - sum(widths[:last]) - last * len(GAP)
            texts[last] = [cut_to(text, max(room, NARROWEST_CUT)) for text in texts[last]]
        return list(map(_TableRow, zip(*texts, strict=True), zip(*styles, strict=True)))

    def diff(self, text: str) -> list[Line]:
        return [
            Unbroken([Styled(line.expandtabs(4), _DIFF_STYLES.get(line[:1], ""))])
            for line in text.splitlines()
        ]

    def _shown(self, texts: list[str]) -> list[str]:
        """The texts as `short` gives them. Most columns need no change, which one look tells."""
        together = " ".join(texts)
        return texts if self.short(together) == together else list(map(self.short, texts))

    def _render(self, lines: Iterable[Line], stream: TextIO) -> str:
        in_colour = _takes_colour(stream)
        screen = _columns_of(stream)
        return "".join(f"{self._render_line(line, in_colour, screen)}\n" for line in lines)

    def _render_line(self, line: Line, in_colour: bool, screen: int | None) -> str:
        if isinstance(line, Block):
            return printable_block(line.text).removesuffix("\n")
        if isinstance(line, _TableRow):
            texts = map(_coloured, line.texts, line.styles) if in_colour else line.texts
            return GAP.join(texts).rstrip(" ")
        if isinstance(line, Unbroken):
            return _joined(map(self._shown_part, line.parts), in_colour)
        parts = list(map(self._shown_part, line if isinstance(line, list) else [line]))
        if screen is None:  # A pipe gets each line whole, for grep.
            return _joined(parts, in_colour)
        return "\n".join(_joined(piece, in_colour) for piece in broken(parts, screen))

    def _shown_part(self, part: str | Styled) -> Styled:
        if isinstance(part, str):
            return Styled(self.short(part))
        return Styled(self.short(part.text), part.style)


def _columns_of(stream: TextIO) -> int | None:
    if not streams.is_terminal(stream):
        return None
    return os.get_terminal_size(stream.fileno()).columns or _PIPE_COLUMNS


def _joined(parts: Iterable[Styled], in_colour: bool) -> str:
    texts = (_coloured(part.text, part.style) if in_colour else part.text for part in parts)
    return "".join(texts).rstrip(" ")


def _coloured(text: str, style: str) -> str:
    """Padding stays outside the colour, so that a line's end can be trimmed."""
    word = text.strip(" ")
    if not (style and word):
        return text
    return text.replace(word, f"\x1b[{_STYLE_CODES[style]}m{word}\x1b[0m", 1)


def _takes_colour(stream: TextIO) -> bool:
    variables = process_variables()
    return (
        streams.is_terminal(stream)
        and not variables.get("NO_COLOR")
        and variables.get("TERM") != "dumb"
    )


def _write(text: str, stream: TextIO) -> None:
    stream.write(text)
    stream.flush()


def _write_aside(text: str) -> None:
    """Write to standard error. A note that cannot be written is no reason to stop the work."""
    try:
        _write(text, sys.stderr)
    except OSError:
        streams.discard(sys.stderr)
