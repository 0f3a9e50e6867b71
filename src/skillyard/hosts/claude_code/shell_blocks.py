"""Finds the shell blocks in a template of Claude Code's, and words what they print."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import SkillyardError
from skillyard.formats.template import SHELL_BLOCK

if TYPE_CHECKING:
    from skillyard.system.processes import Finished

_INLINE = rf"(?<!\S){SHELL_BLOCK}"
FENCED_SHELL_BLOCK = r"(?s)```!\s*+(.*?)\n?```"
_CODE_SPAN = r"`[^`\n]+`"
# For these programs, the status 1 is an answer and no failure.
_ANSWERS_BY_STATUS = r"(?:grep|rg|find|diff|test|\[|git\s+(?:diff|grep))(?!\S)"
_NO_OUTPUT = "(Bash completed with no output)"


class ShellBlock(NamedTuple):
    start: int
    end: int
    script: str


def shell_blocks(template: str) -> Iterator[ShellBlock]:
    """The blocks in their order. A block that is empty stays text."""
    inline = re.finditer(_INLINE, re.sub(_CODE_SPAN, _blanked, template))
    end = 0
    for found in sorted([*re.finditer(FENCED_SHELL_BLOCK, template), *inline], key=re.Match.start):
        script = found[1].strip()
        if script and found.start() >= end:
            end = found.end()
            yield ShellBlock(found.start(), end, script)


def output(script: str, finished: "Finished") -> str:
    if finished.status and not (finished.status == 1 and _answers_by_status(script)):
        message = f"!`{script}` failed, so Claude Code would send nothing: {finished.complaint}"
        help = "add `|| true` to a block that may fail"
        raise SkillyardError(message, code="shell_failed", help=help)
    return re.sub(r"\A\s*\n", "", finished.output).rstrip() or _NO_OUTPUT


def _blanked(span: re.Match[str]) -> str:
    """No block opens inside a code span. The host does not see one that follows `!` or a tick."""
    if span.string.endswith(("!", "`"), 0, span.start()):
        return span[0]
    return f"`{' ' * len(span[0].strip('`'))}`"


def _answers_by_status(script: str) -> bool:
    from skillyard.formats import shell

    commands = shell.parse(script).commands
    last = max(commands, key=lambda command: command.node.end_byte, default=None)
    return bool(last and re.match(_ANSWERS_BY_STATUS, last.text)) or script.startswith("[ ")
