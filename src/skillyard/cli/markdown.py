"""Markdown for a pull request. Whatever a project wrote goes into code spans, and so stays text."""

import os
import re
from collections.abc import Iterator, Sequence

from skillyard.formats.printable import printable
from skillyard.system.environment import Environment

# A comment holds 65,536 characters, and a job summary 1 MiB.
_MOST_ROWS = 100
_MOST_CHARS = 400


class Markdown:
    def __init__(self, environment: Environment) -> None:
        folders = {environment.worktree or environment.cwd: "", environment.home: f"~{os.sep}"}
        self._abbreviations = {
            folder + os.sep: short for folder, short in folders.items() if os.path.basename(folder)
        }

    def code(self, text: str) -> str:
        """Escaping is not enough: GitHub would still make links of addresses, and notify @names."""
        for folder, short in self._abbreviations.items():
            text = text.replace(folder, short)
        text = printable(text).strip()
        if len(text) > _MOST_CHARS:
            text = f"{text[:_MOST_CHARS]}..."
        if "`" not in text:
            return f"`{text}`" if text else ""
        fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
        return f"{fence} {text} {fence}"

    def cell(self, text: str) -> str:
        # Parsers disagree on a backslash before an escaped bar, so one is kept apart from it.
        return self.code(text).replace("\\|", "\\ |").replace("|", "\\|")


def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The cells are Markdown already."""
    if not rows:
        return
    for cells in (titles, ["---"] * len(titles), *rows[:_MOST_ROWS]):
        yield f"| {' | '.join(cells)} |"
    yield ""
    if len(rows) > _MOST_ROWS:
        yield f"{len(rows) - _MOST_ROWS:,} more rows are left out. The command prints them all."
        yield ""
