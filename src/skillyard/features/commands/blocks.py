"""Puts arguments into a shell block as data, never as shell."""

import re
import shlex
from itertools import pairwise
from typing import NamedTuple

from skillyard.core.templates import Script
from skillyard.errors import DeniedError

_VARIABLE = "SKILLYARD_ARGUMENT_"
_PLAIN_WORDS = r"[\w@%+=:,./^~ -]*"  # main..HEAD src/app.py

# Programs that may evaluate any word that they are given.
_EVALUATES = {"let", "declare", "typeset", "local", "source", ".", "ssh", "watch", "alias"}
# Programs that take code after one of these options.
_INTERPRETERS = r"python[\d.]*|node|perl|ruby|php|bun|deno"
_CODE_OPTIONS = {"-c", "-e", "-E", "-p", "-r", "--eval"}

# After each of these the shell may evaluate text as arithmetic, which can run commands.
_ARITHMETIC_OPENERS = (
    r"\(\(",  # $((n + 1))
    r"\$\[",  # $[n + 1]
    r"\$\{\w+[\[:]",  # ${list[n]} or ${text:n}
    r"\[\[",  # [[ n -gt 1 ]]
)
_IN_ARITHMETIC = rf"(?:{'|'.join(_ARITHMETIC_OPENERS)})[^\])]*{_VARIABLE}"
# `$(`, an escaped character, a bracket or a quote.
_QUOTING_TOKEN = r"""(?s)\$\(|\\[^']|[()'"]"""


class Block(NamedTuple):
    """`script` runs with `variables` set. `shown` is the same with the values written in."""

    script: str
    variables: dict[str, str]
    shown: str
    source: Script


def bind(block: Script) -> Block:
    """Each argument becomes a variable, so that the shell never parses it."""
    script = ""
    shown = ""
    variables: dict[str, str] = {}
    for part in block.parts:
        if isinstance(part, str):
            script += part
            shown += part
            continue
        name = str(len(variables))
        value = part.value
        variables[_VARIABLE + name] = value
        reference = "${" + _VARIABLE + name + "}"
        quote = _open_quote(script)
        if not (quote or part.is_one_word) and re.fullmatch(_PLAIN_WORDS, value):
            script += reference  # Unquoted, so that it splits into words as it would if typed.
            shown += value
        else:
            # Close the open quote, give the value as one word, and open the quote again.
            script += f'{quote}"{reference}"{quote}'
            shown += f"{quote}{shlex.quote(value)}{quote}"
    return Block(script, variables, shown, block)


def require_inert(block: Block) -> None:
    """Refuse a block that would itself run an argument, as `eval $1` does."""
    only_numbers = all(re.fullmatch("[0-9 ]*", value) for value in block.variables.values())
    if not only_numbers and runs_arguments(block.script):
        message = f"this shell block would run an argument as code: {block.shown}"
        raise DeniedError(message, code="argument_as_code", help="pass it to a program as a word")


def runs_arguments(script: str) -> bool:
    """Whether a bound script may run an argument as code. In doubt, the answer is yes."""
    from skillyard.formats import shell

    parsed = shell.parse(script)
    if not parsed.is_whole or re.search(_IN_ARITHMETIC, script):
        return True
    for command in parsed.commands:
        program, *words = command.bare or ("",)
        # As in `echo $1 | sh`: a shell with no script reads its code from its input.
        reads_code = program in shell.SHELLS and all(word.startswith("-") for word in words)
        if reads_code or command.is_computed:
            return True
        code = [program, command.inner_script or "", *_words_run_as_code(program, words)]
        if any(_VARIABLE in word for word in code):
            return True
    return False


def _words_run_as_code(program: str, words: list[str]) -> list[str]:
    if program in _EVALUATES:
        return words
    if program in ("awk", "gawk"):
        return words[:1]
    if re.fullmatch(_INTERPRETERS, program):
        return [word for option, word in pairwise(words) if option in _CODE_OPTIONS]
    return []


def _open_quote(script: str) -> str:
    """The quote that is open at the end of `script`, or "". Each `$(` starts afresh."""
    quote = ""
    outer_quotes = []  # The quote that was open outside each bracket that is still open.
    for token in re.findall(_QUOTING_TOKEN, script):
        if token == quote:
            quote = ""
        elif token in ("'", '"') and not quote:
            quote = token
        elif (token == "$(" and quote != "'") or (token == "(" and not quote):
            outer_quotes.append(quote)
            quote = ""
        elif token == ")" and not quote and outer_quotes:
            quote = outer_quotes.pop()
    return quote
