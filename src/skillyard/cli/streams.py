"""The standard streams, any of which may be closed, full or opened the wrong way."""

import io
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from skillyard.errors import UsageError


def prepare() -> None:
    """Make both output streams safe to write any text to."""
    sys.stdout = _for_any_text(sys.stdout)
    sys.stderr = _for_any_text(sys.stderr)


def _for_any_text(stream: TextIO | None) -> TextIO:
    if stream is None:  # It was closed, so nobody wants what is written there.
        return io.StringIO()
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream


def is_terminal(stream: TextIO | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        # `isatty` is also true of NUL, which has no width and answers no question.
        binary = getattr(stream, "buffer", None)
        return type(getattr(binary, "raw", binary)).__name__ == "_WindowsConsoleIO"
    return True


def discard(stream: TextIO) -> None:
    """Send a failed stream to the null device, or Python would complain of it again at exit."""
    if isinstance(stream, io.TextIOWrapper):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def require_input(help: str) -> None:
    """Fail unless standard input can be read. `help` says what to do instead."""
    if sys.stdin is None:
        raise UsageError("standard input is closed", code="input_unreadable", help=help)
    if sys.platform != "win32":
        # A parent may hand on a non-blocking pipe, on which a pause would look like the end.
        os.set_blocking(sys.stdin.fileno(), True)


def require_output(help: str) -> None:
    """Fail if standard output was closed, for a command that is pointless without it."""
    if sys.__stdout__ is None:
        raise UsageError("standard output is closed", code="output_closed", help=help)


def input_lines(help: str) -> Iterator[str]:
    """Each line of standard input, as it arrives. `help` is for when there is no such input."""
    require_input(help)
    try:
        for line in sys.stdin.buffer:
            yield line.decode("utf-8-sig", errors="replace")
    except OSError as error:
        message = f"standard input cannot be read: {error.strerror}"
        raise UsageError(message, code="input_unreadable", help=help) from None
