"""How pi fills in a prompt template. It runs no shell, and attaches no file."""

import re
from collections.abc import Iterator, Sequence

from skillyard.core.templates import Trap
from skillyard.hosts.shared.code_samples import MOVE_IT, placeholder_in_code

_PLACEHOLDER = r"""(?xa)
    \$\{ (?P<target>\d+|ARGUMENTS|@) :- (?P<default>[^}]*) \}   # ${1:-main}
    | \$\{@: (?P<start>\d+) (?: : (?P<count>\d+) )? \}          # ${@:2} or ${@:2:3}
    | \$ (?P<plain>ARGUMENTS|@|\d+)                             # $1
"""
# A quote counts only at the start of a word, and only if it is closed.
_WORD = r"""(?xs)
    (?P<quote>["']) (?P<quoted> (?: \\(?P=quote) | (?!(?P=quote)). )*+ ) (?P=quote) (?P<rest>\S*)
    | \S+
"""
_SHELL_BLOCK = r"(?<!\S)!`[^`\n]+`"
_MOST_DIGITS = 9


def filled(template: str, arguments: str) -> str:
    """Arguments that the template has no place for are lost."""
    words = list(map(_unquoted, re.finditer(_WORD, arguments)))
    return re.sub(_PLACEHOLDER, lambda found: _value(found, words), template)


def _unquoted(word: re.Match[str]) -> str:
    quote = word["quote"]
    return word["quoted"].replace(f"\\{quote}", quote) + word["rest"] if quote else word[0]


def _value(found: re.Match[str], words: Sequence[str]) -> str:
    if found["start"]:
        rest = words[max(_number(found["start"]) - 1, 0) :]
        return " ".join(rest[: _number(found["count"])] if found["count"] else rest)
    target = found["target"] or found["plain"]
    if target.isdigit():
        words = words[_number(target) - 1 : _number(target)] if _number(target) else []
    return " ".join(words) or found["default"] or ""


def _number(digits: str) -> int:
    """Python refuses to convert thousands of digits, and no list of words is that long."""
    return int(digits.lstrip("0")[:_MOST_DIGITS] or "0")


def traps(template: str) -> Iterator[Trap]:
    for block in re.findall(_SHELL_BLOCK, template):
        problem = f"{block} stays text: pi runs nothing in a prompt template"
        yield Trap("bare_shell", block, problem, "ask the model to run it")
    yield from placeholder_in_code(template, re.finditer(r"\$[0-9]+", template), MOVE_IT)
