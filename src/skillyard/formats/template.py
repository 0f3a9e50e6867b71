"""A command's template: its placeholders and shell blocks, and how arguments fill them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SHELL_BLOCK = r"!`([^`]+)`"  # !`git status`
FILE_MENTION = r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)"  # @src/main.py
BARE_SHELL_LINE = r"(?m)^[ \t]*!(?=[a-z./])([^`\r\n]+)"  # !git status, without the backticks
# [Image 1], "two words", 'two words' or word
_WORD = r"""(?i)\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+"""
_MAX_POSITION_DIGITS = 9  # `int` refuses a very long run of digits.


class Piece(NamedTuple):
    text: str
    is_shell: bool


def pieces(template: str) -> Iterator[Piece]:
    """Prose and shell blocks in turn. Split before filling, so that no argument can open one."""
    for index, text in enumerate(re.split(SHELL_BLOCK, template)):
        yield Piece(text, is_shell=index % 2 == 1)


class Arguments:
    """What each placeholder of one template stands for, given the text that the user typed."""

    def __init__(self, typed: str, template: str, position_pattern: str) -> None:
        self.typed = typed
        self.pattern = re.compile(rf"\$(ARGUMENTS|{position_pattern})")
        self._words = [_unquoted(word) for word in re.findall(_WORD, typed)]
        names = self.pattern.findall(template)
        self._last_position = max((_position(name) for name in names if name.isdigit()), default=0)
        # A template without placeholders gets the arguments at its end.
        self.appendix = f"\n\n{typed}" if typed.strip() and not names else ""

    def value(self, name: str) -> str:
        """The text for `$ARGUMENTS`, or for `$1` and so on. The highest takes all that are left."""
        if name == "ARGUMENTS":
            return self.typed
        position = _position(name)
        index = position - 1
        if position == self._last_position:
            return " ".join(self._words[index:])
        if position == 0:
            return "undefined"  # This is what JavaScript prints for an array's index -1.
        return self._words[index] if index < len(self._words) else ""

    def fill(self, text: str) -> str:
        return self.pattern.sub(lambda found: self.value(found[1]), text)


def _unquoted(word: str) -> str:
    return word[1:-1] if word.startswith(("'", '"')) else word


def _position(digits: str) -> int:
    return int(digits[:_MAX_POSITION_DIGITS])
