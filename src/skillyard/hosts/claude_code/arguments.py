"""How Claude Code splits what follows a command's name, and which placeholders take it."""

import re
from collections.abc import Iterator

from skillyard.core.templates import Argument
from skillyard.formats.loose_yaml import scalar_text
from skillyard.formats.template import position
from skillyard.formats.tree import Map

_SPACE = r" \t\r\n"
_TOKENS = (
    rf"(?P<space>[{_SPACE}]+)",
    r"\\\n",  # A line that goes on.
    r"\\(?P<escaped>[^A-Za-z0-9_])",
    r"'(?P<single>[^']*)'",
    r'"(?P<double>(?:\\.|[^"\\])*+)"',  # Backslashes stay in it.
    r"(?P<plain>.)",
)
_WORD_END = r"(?![A-Za-z0-9_])"
_ODD_BACKSLASHES = r"(?<!\\)(?:\\\\)*+\\"
_INDEXED = r"ARGUMENTS\[(?P<index>[0-9]+)\]"
# `$2`, but not `$02`, `$2k` or `$2.50`.
_NUMBERED = rf"(?P<number>0|[1-9][0-9]*){_WORD_END}(?!\.[0-9])"
_FIELD_SEPARATOR = r"""-F *(?:'[^'$\n]*'|"[^"$\n]*"|[^\s'"$]+) +"""
_PRINTS_FIELDS = r"'\{ *print *\$[0-9]+(?:[ ,]*\$[0-9]+)* *\}'"
# The host spares awk -F: '{print $1, $2}', and no awk program that does any more.
_AWK = rf"(?<![A-Za-z0-9_])[gmn]?awk +(?:{_FIELD_SEPARATOR})?{_PRINTS_FIELDS}"


class Arguments:
    """`are_used` says whether any placeholder has taken an argument so far."""

    def __init__(self, typed: str, fields: Map) -> None:
        self.typed = typed.strip()
        self.are_used = False
        self._words = words(self.typed)
        self._names = _names(fields)
        longest_first = sorted(self._names, key=len, reverse=True)
        named = rf"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\[){_WORD_END}"
        escape = rf"{_ODD_BACKSLASHES}\$(?=[0-9]|ARGUMENTS|{named})"
        placeholder = rf"\$(?:(?P<name>{named})|{_INDEXED}|{_NUMBERED}|ARGUMENTS)"
        self._placeholder = rf"(?P<spared>{escape}|{_AWK})|{placeholder}"

    def split(self, text: str) -> Iterator[str | Argument]:
        """The text, with an argument in place of each placeholder that has one."""
        end = 0
        for found in re.finditer(self._placeholder, text):
            yield text[end : found.start()]
            end = found.end()
            value = self._value(found)
            if value is None:
                yield "$" if found[0] == r"\$" else found[0]
            else:
                self.are_used = True
                yield Argument(value)
        yield text[end:]

    def numbered(self, text: str) -> Iterator[re.Match[str]]:
        """Each `$1` and the like that a few words would replace. `$500` is left as it is."""
        placeholders = re.finditer(self._placeholder, text)
        return (found for found in placeholders if len(found["number"] or "") == 1)

    def _value(self, found: re.Match[str]) -> str | None:
        """A name without a word is empty, but a position without one stays as it is written."""
        if found["spared"]:
            return None
        if found["name"]:
            return self._word(self._names.index(found["name"])) or ""
        if digits := found["index"] or found["number"]:
            return self._word(position(digits))
        return self.typed

    def _word(self, index: int) -> str | None:
        return self._words[index] if index < len(self._words) else None


def takes_arguments(text: str) -> bool:
    """Whether the host would put something in this text, given a few words."""
    return any(isinstance(part, Argument) for part in Arguments("word " * 10, Map()).split(text))


def words(typed: str) -> list[str]:
    """Quotes and backslashes group words much as in a shell, and nothing else is special."""
    found: list[list[str]] = []
    is_between_words = True
    for token in re.finditer("|".join(_TOKENS), typed, re.DOTALL):
        if token["space"]:
            is_between_words = True
        elif is_between_words and token["plain"] in ("'", '"'):
            found.append([typed[token.start() :]])  # It opens a word, and is never closed.
            break
        elif token.lastgroup:
            if is_between_words:
                found.append([])
            found[-1].append(token[token.lastgroup])
            is_between_words = False
    return list(map("".join, found))


def defused(value: str) -> str:
    """An argument as the host puts it in prose, where it must not open a shell block."""
    spaced = value.replace("`!", "` !").replace("!`", "! `")
    return re.sub(r"(?<!\S)!", r"\\!", spaced)


def _names(fields: Map) -> list[str]:
    declared = fields.get("arguments")
    names = declared if isinstance(declared, list) else (scalar_text(declared) or "").split()
    return [name for name in names if isinstance(name, str) and name.strip() and not name.isdigit()]
