"""The source line that is shown under a finding, with its secrets hidden."""

import re
from collections.abc import Iterator
from functools import lru_cache

from skillyard.cli.console import Line, Styled, Unbroken
from skillyard.cli.reply import SEVERITY_STYLES
from skillyard.cli.widths import cut_to, width_of
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.printable import printable
from skillyard.formats.secrets import masked
from skillyard.system.files import DISK

# Of a long line, only a stretch around the finding is shown.
_CHARACTERS_BEFORE = 60
_CHARACTERS_SHOWN = 110
_MARGIN = "      | "

_JSON_KEY = r'"(?:[^"\\]|\\.)*"\s*:'  # "git push:*":
_TOML_KEY = r'^\s*(?:\[[^=,]*\]\s*$|[\w."-]+\s*=)'  # [mcp_servers.db] or command =
_KEY = f"{_JSON_KEY}|{_TOML_KEY}"
_STRING = r'"(?:[^"\\]|\\.)*"?'  # "a \"value\"", which may lack its closing quote
_BARE_WORD = r'[^\s"{}\[\],:]+'  # true
_CONFIG_WORD = f"(?P<key>{_KEY})|{_STRING}|{_BARE_WORD}"
_HARMLESS_VALUES = "allow ask deny true false null"


def excerpt_lines(finding: Diagnostic, screen: int | None) -> Iterator[Line]:
    """The finding's line with its number, and a caret under its column."""
    source = _source_line(finding)
    if not source:
        return
    number = Styled(f"{finding.line:>5} | ", "dim")
    if not finding.column:
        yield [number, cut_to(printable(source), _CHARACTERS_SHOWN)]
        return
    start = max(finding.column - _CHARACTERS_BEFORE, 0)
    shown = printable(source[start : start + _CHARACTERS_SHOWN])
    # A wrapped line would lose its caret, so a narrow terminal gets a shorter stretch.
    if screen and len(_MARGIN) + width_of(shown) > screen:
        room = screen - len(_MARGIN)
        start = max(finding.column - room // 4, 0)
        shown = cut_to(printable(source[start : start + _CHARACTERS_SHOWN]), room)
    before = printable(source[start : finding.column - 1])
    caret = Styled("^", SEVERITY_STYLES[finding.severity])
    yield Unbroken([number, shown])
    yield Unbroken([Styled(_MARGIN, "dim"), " " * width_of(before), caret])


def _source_line(finding: Diagnostic) -> str | None:
    if finding.evidence is not None:
        return finding.evidence
    if not (finding.path and finding.line):
        return None
    try:
        line = masked(_lines_of(finding.path)[finding.line - 1].rstrip())
    except (FileError, IndexError):
        return None
    if finding.path.lower().endswith(".md"):
        return line
    return _without_values(line, finding.message)


@lru_cache(maxsize=1)  # One file's findings come together.
def _lines_of(path: str) -> list[str]:
    return DISK.text(path).split("\n")


def _without_values(line: str, message: str) -> str:
    """A config's line, with every word hidden that is neither a key nor in the message."""
    public = f"{message} {_HARMLESS_VALUES}"

    def hide(match: re.Match[str]) -> str:
        word = match.group()
        if match["key"] or word.strip('"') in public:
            return word
        return re.sub(r'[^"]', "*", word)

    without_comment, _, _ = line.partition(" // ")
    return re.sub(_CONFIG_WORD, hide, without_comment)
