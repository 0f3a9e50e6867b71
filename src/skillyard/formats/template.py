"""What the Markdown templates of several hosts have in common."""

import re
from collections.abc import Iterator

SHELL_BLOCK = r"!`([^`]+)`"  # !`git status`
_BARE_SHELL_LINE = r"(?m)^[ \t]*!(?=[a-z./])([^`\r\n]+)"  # !git status, without the backticks
_MAX_POSITION_DIGITS = 9  # `int` refuses a very long run of digits.


def bare_shell_lines(template: str) -> Iterator[str]:
    """The commands that follow a `!` at the start of a line."""
    return (script.strip() for script in re.findall(_BARE_SHELL_LINE, template))


def position(digits: str) -> int:
    """The number of a placeholder such as `$2`."""
    return int(digits[:_MAX_POSITION_DIGITS])
