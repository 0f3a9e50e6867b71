"""How Copilot CLI fills in a command or a skill that the user types. It runs no shell block."""

import re
from collections.abc import Iterator

from skillyard.core.templates import Trap
from skillyard.formats.template import SHELL_BLOCK, position
from skillyard.hosts.shared.code_samples import ESCAPE_IT, placeholder_in_code

_ALL = r"ARGUMENTS(?![A-Za-z0-9_])"
_ONE = r"ARGUMENTS\[(?P<index>[0-9]+)\]|(?P<number>[0-9]+)"
_PLACEHOLDER = rf"(?P<escape>\\)?\$(?:{_ONE}|{_ALL})"
_QUOTED = r""""([^"]*)"?|'([^']*)'?"""
_WORD = rf"(?:{_QUOTED}|\S)+"


def fill(template: str, arguments: str) -> str:
    """Positions count from 0, and one without a word is empty."""
    typed = arguments.strip()
    words = [_unquoted(word[0]) for word in re.finditer(_WORD, typed)]

    def value(found: re.Match[str]) -> str:
        if found["escape"]:
            return found[0][1:]
        digits = found["index"] or found["number"]
        if digits is None:
            return typed
        index = position(digits)
        return words[index] if index < len(words) else ""

    text = re.sub(_PLACEHOLDER, value, template)
    takes_arguments = any(not found["escape"] for found in re.finditer(_PLACEHOLDER, template))
    return f"{text}\n\nARGUMENTS: {typed}" if typed and not takes_arguments else text


def traps(template: str) -> Iterator[Trap]:
    for block in re.finditer(rf"(?<!\S){SHELL_BLOCK}", template):
        problem = "this block stays text: the host runs no shell in a command"
        yield Trap("bare_shell", block[0], problem, "ask the model to run it")
    placeholders = re.finditer(_PLACEHOLDER, template)
    numbered = (found for found in placeholders if found["number"] and not found["escape"])
    yield from placeholder_in_code(template, numbered, ESCAPE_IT)


def _unquoted(word: str) -> str:
    return re.sub(_QUOTED, r"\1\2", word)
