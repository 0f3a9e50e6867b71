"""A command's template: its placeholders and shell blocks, and how arguments fill them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SHELL_BLOCK = r"!`([^`]+)`"
FILE_MENTION = r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)"
BARE_SHELL_LINE = r"(?m)^[ \t]*!(?=[a-z./])([^`\r\n]+)"
_WORD = r"""(?i)\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+"""


class Piece(NamedTuple):
    text: str
    is_shell: bool


def pieces(template: str) -> Iterator[Piece]:
    """Blocks are found before arguments go in, so that no argument can open one."""
    for index, text in enumerate(re.split(SHELL_BLOCK, template)):
        yield Piece(text, is_shell=index % 2 == 1)


class Arguments:
    """What each placeholder of one template stands for."""

    def __init__(self, typed: str, template: str, position_pattern: str) -> None:
        self.typed = typed
        self.pattern = re.compile(rf"\$(ARGUMENTS|{position_pattern})")
        self._words = [
            word.strip(word[0]) if word[0] in "'\"" else word for word in re.findall(_WORD, typed)
        ]
        names = self.pattern.findall(template)
        self._highest = max((int(name[:9]) for name in names if name.isdigit()), default=0)
        self.appendix = f"\n\n{typed}" if typed.strip() and not names else ""

    def value(self, name: str) -> str:
        if name == "ARGUMENTS":
            return self.typed
        position = int(name[:9])
        if position == self._highest:
            return " ".join(self._words[position - 1 :])
        if position == 0:
            return "undefined"  # v1 looks up index -1, and prints what JavaScript gives.
        return self._words[position - 1] if position <= len(self._words) else ""

    def fill(self, text: str) -> str:
        return self.pattern.sub(lambda found: self.value(found[1]), text)
