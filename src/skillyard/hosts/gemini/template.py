"""How Gemini CLI fills in a command: first `@{path}`, then `!{command}` and `{{args}}`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.templates import Argument, Call, Piece, Script, Trap
from skillyard.errors import SkillyardError
from skillyard.hosts.gemini.config import Config

SHELL = "!"
FILE = "@"
_ARGUMENTS = "{{args}}"
_SHOWN_CHARS = 40


class Injection(NamedTuple):
    start: int
    end: int
    content: str
    is_closed: bool = True


def injections(text: str, sign: str) -> Iterator[Injection]:
    """Each `!{...}` or `@{...}`, in which braces may nest. The last may be open."""
    start = 0
    depth = 0
    for brace in re.finditer(rf"{sign}?\{{|\}}", text):
        if depth:
            depth += -1 if brace[0] == "}" else 1
            if depth == 0:
                yield Injection(start, brace.end(), text[start + 2 : brace.start()])
        elif brace[0].startswith(sign):
            start = brace.start()
            depth = 1
    if depth:
        yield Injection(start, len(text), text[start + 2 :], is_closed=False)


def fill(call: Call, config: Config) -> list[Piece]:
    if call.command.skill:
        # The host activates the skill, and then sends this.
        request = " ".join(call.arguments.split()) or f"Use the skill {call.command.skill}"
        return [f"{call.load_skill().text}\n\n{request}"]
    template = call.command.template
    if trap := next(traps(template), None):
        message = f"`/{call.name}` fails in Gemini CLI: {trap.problem}"
        raise SkillyardError(message, code=trap.code, help=trap.help)
    arguments = " ".join(call.arguments.split())
    pieces: list[Piece] = []
    for text, file in _split(template, FILE):
        pieces += _with_scripts(text, arguments)
        if file:
            from skillyard.hosts.gemini.inclusion import included

            content = included(file.content.strip(), call, config)
            written = template[file.start : file.end]
            pieces.append(written.replace(_ARGUMENTS, arguments) if content is None else content)
    if arguments and _ARGUMENTS not in template:
        pieces.append(f"\n\n/{call.name} {call.arguments.rstrip()}")
    return pieces


def traps(template: str) -> Iterator[Trap]:
    """Files go in first, so the `@{u}` in `!{git log @{u}}` leaves that block open."""
    found = [(template, file) for file in injections(template, FILE)]
    for text, _ in _split(template, FILE):
        found += ((text, block) for block in injections(text, SHELL))
    for text, injection in found:
        if not injection.is_closed:
            opening = text[injection.start :].partition("\n")[0][:_SHOWN_CHARS].strip()
            help = "balance its braces, and keep `@{` out of shell blocks"
            yield Trap("unclosed_block", opening, f"`{opening}` is never closed", help)


def _split(text: str, sign: str) -> Iterator[tuple[str, Injection | None]]:
    """Each stretch of text, with the injection that follows it."""
    end = 0
    for injection in injections(text, sign):
        yield text[end : injection.start], injection
        end = injection.end
    yield text[end:], None


def _with_scripts(text: str, arguments: str) -> Iterator[Piece]:
    for prose, block in _split(text, SHELL):
        yield prose.replace(_ARGUMENTS, arguments)
        if block and block.content.strip():
            yield _script(block.content.strip(), arguments)


def _script(block: str, arguments: str) -> Script:
    """The arguments are one word, and without any there is none."""
    first, *rest = block.split(_ARGUMENTS)
    parts: list[str | Argument] = [first]
    for text in rest:
        parts += [Argument(arguments, is_one_word=bool(arguments)), text]
    return Script(tuple(parts))
