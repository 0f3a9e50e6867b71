"""Puts arguments into a shell block as data, never as shell."""

import re
import shlex
from itertools import pairwise
from typing import NamedTuple

from skillyard.errors import DeniedError
from skillyard.formats.template import Arguments

_VARIABLE = "SKILLYARD_ARGUMENT_"
_PLAIN_WORDS = r"[\w@%+=:,./^~ -]*"
_EVALUATES = {"let", "declare", "typeset", "local", "source", ".", "ssh", "watch", "alias"}
_CODE_OPTIONS = {"-c", "-e", "-E", "-p", "-r", "--eval"}
_INTERPRETERS = r"python[\d.]*|node|perl|ruby|php|bun|deno"


class Block(NamedTuple):
    """`script` runs with `variables` set. `shown` is the same with the values written in."""

    script: str
    variables: dict[str, str]
    shown: str


def bind(text: str, arguments: Arguments) -> Block:
    script, shown, variables = "", "", {}
    literal_parts = arguments.pattern.split(text)
    for literal, name in zip(literal_parts[::2], literal_parts[1::2], strict=False):
        script, shown = script + literal, shown + literal
        value = variables[_VARIABLE + name] = arguments.value(name)
        quote = _open_quote(script)
        if not quote and re.fullmatch(_PLAIN_WORDS, value):
            script, shown = f"{script}${{{_VARIABLE}{name}}}", shown + value
        else:
            script += f'{quote}"${{{_VARIABLE}{name}}}"{quote}'
            shown += f"{quote}{shlex.quote(value)}{quote}"
    return Block(script + literal_parts[-1], variables, shown + literal_parts[-1])


def require_inert(block: Block) -> None:
    """Refuse a block that would itself run an argument, as `eval $1` does."""
    if any(value.strip("0123456789 ") for value in block.variables.values()) and runs_arguments(
        block.script
    ):
        message = f"this shell block would run an argument as code: {block.shown}"
        raise DeniedError(message, code="argument_as_code", help="pass it to a program as a word")


def runs_arguments(script: str) -> bool:
    from skillyard.formats import shell

    parsed = shell.parse(script)
    in_arithmetic = rf"(?:\(\(|\$\[|\$\{{\w+[\[:]|\[\[)[^\])]*{_VARIABLE}"
    if not parsed.is_whole or re.search(in_arithmetic, script):
        return True
    for command in parsed.commands:
        program, *rest = command.bare or ("",)
        code = [after for flag, after in pairwise(rest) if flag in _CODE_OPTIONS]
        reads_code = program in shell.SHELLS and all(word.startswith("-") for word in rest)
        as_code = [
            program,
            command.inner_script or "",
            *(code if re.fullmatch(_INTERPRETERS, program) else ()),
        ]
        as_code += rest if program in _EVALUATES else rest[:1] if program in ("awk", "gawk") else []
        is_indirect = reads_code or command.is_computed
        if is_indirect or any(_VARIABLE in word for word in as_code):
            return True
    return False


def _open_quote(script: str) -> str:
    """The quote that is open at the end of `script`. Each `$(` starts afresh."""
    quotes = [""]
    for token in re.findall(r"""(?s)\$\(|\\[^']|[()'"]""", script):
        if token in ("'", '"') and quotes[-1] in ("", token):
            quotes[-1] = "" if quotes[-1] else token
        elif (token == "$(" and quotes[-1] != "'") or (token == "(" and not quotes[-1]):
            quotes.append("")
        elif token == ")" and not quotes[-1] and len(quotes) > 1:
            quotes.pop()
    return quotes[-1]
