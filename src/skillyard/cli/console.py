"""The terminal. Everything shown passes through here, so no file can smuggle in an escape code."""

import io
import os
import sys
from _thread import allocate_lock
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from skillyard.formats.printable import printable, printable_block
from skillyard.system.environment import Environment, process_variables

_LEAST_ROOM = 20
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


class Styled(NamedTuple):
    text: str
    style: str = ""


class Block(NamedTuple):
    """Text that keeps its own lines and its paths, such as a skill's body."""

    text: str


Line = str | Styled | Block | list[str | Styled]


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(int(wcswidth(text)), 0)


def _cut(text: str, room: int) -> str:
    if width_of(text) <= room:
        return text
    text = text[: room - 3]
    while width_of(text) > room - 3:
        text = text[:-1]
    return f"{text}..."


class Console:
    def __init__(self) -> None:
        self._asking = allocate_lock()
        self._abbreviations: list[tuple[str, str]] = []
        sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    def locate(self, environment: Environment) -> None:
        """Show paths from this working folder and this home."""
        shorter = [(environment.cwd, ""), (environment.home, f"~{os.sep}")]
        self._abbreviations = [(f + os.sep, s) for f, s in shorter if os.path.dirname(f) != f]

    def short(self, text: str) -> str:
        for folder, abbreviation in self._abbreviations:
            if folder in text:
                text = f" {text}".replace(f" {folder}", f" {abbreviation}")[1:]
        return printable(text)

    @property
    def is_interactive(self) -> bool:
        return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()

    @property
    def columns(self) -> int:
        return (sys.stdout.isatty() and os.get_terminal_size().columns) or 100

    def show(self, lines: Iterable[Line]) -> None:
        self._write(lines, sys.stdout)

    def tell(self, lines: Iterable[Line]) -> None:
        """Notes, progress and errors, which are no part of the result."""
        self._write(lines, sys.stderr)

    def stream(self, text: str) -> None:
        sys.stdout.write(printable_block(text))
        sys.stdout.flush()

    def progress(self, done: int, total: int) -> None:
        """A bar on a terminal, wiped when the work is done."""
        if sys.stderr.isatty() and (done == total or done % (total // 200 + 1) == 0):
            bar = f"[{'#' * (30 * done // total):30}] {done:,}/{total:,}" if done < total else ""
            sys.stderr.write(f"\r{bar:50}\r")
            sys.stderr.flush()

    def confirm(self, question: str) -> bool:
        with self._asking:
            sys.stderr.write(f"{self.short(question)} [y/N] ")
            sys.stderr.flush()
            return sys.stdin.readline().strip().lower() in ("y", "yes")

    def table(
        self,
        rows: Sequence[Sequence[str | Styled]],
        right: Sequence[int] = (),
        *,
        fit: bool = False,
    ) -> list[Line]:
        """Aligned rows. The columns numbered in `right` are set flush right.

        With `fit`, the last column is prose that is cut to the room that is left.
        """
        cells = [[c if isinstance(c, Styled) else Styled(c) for c in row] for row in rows]
        texts = [[self.short(cell.text) for cell in row] for row in cells]
        # One very long name should not push every other row off the screen.
        widths = [min(max(map(width_of, column)), 44) for column in zip(*texts, strict=True)]
        indent = sum(widths[:-1]) + 2 * len(widths[:-1])
        if fit:
            texts = [[*row[:-1], _cut(row[-1], max(self.columns - indent, 12))] for row in texts]
        # A pipe gets each row on one line.
        room = self.columns - indent if sys.stdout.isatty() else 0
        lines: list[Line] = []
        for row, row_texts in zip(cells, texts, strict=True):
            line: list[str | Styled] = []
            more: list[str] = []
            if room >= _LEAST_ROOM and len(row_texts[-1]) > room:
                from textwrap import wrap

                row_texts[-1], *more = wrap(row_texts[-1], room, break_on_hyphens=False) or [""]
            for index, text in enumerate(row_texts):
                cell, gap = Styled(text, row[index].style), " " * (widths[index] - width_of(text))
                line += [gap, cell, "  "] if index in right else [cell, f"{gap}  "]
            lines.append(line)
            lines += (Styled(" " * indent + text, row[-1].style) for text in more)
        return lines

    def diff(self, text: str) -> list[Line]:
        styles = {"+": "green", "-": "red", "@": "cyan"}
        return [Styled(line.expandtabs(4), styles.get(line[:1], "")) for line in text.splitlines()]

    def _write(self, lines: Iterable[Line], stream: TextIO) -> None:
        variables = process_variables()
        colour = (
            stream.isatty() and not variables.get("NO_COLOR") and variables.get("TERM") != "dumb"
        )
        stream.write("".join(f"{self._render(line, colour)}\n" for line in lines))
        stream.flush()

    def _render(self, line: Line, colour: bool) -> str:
        if isinstance(line, Block):
            return printable_block(line.text).removesuffix("\n")
        parts = line if isinstance(line, list) else [line]
        return "".join(self._paint(part, colour) for part in parts).rstrip(" ")

    def _paint(self, part: str | Styled, colour: bool) -> str:
        if isinstance(part, str):
            return self.short(part)
        text = self.short(part.text)
        return (
            f"\x1b[{_STYLES[part.style]}m{text}\x1b[0m" if colour and part.style and text else text
        )
