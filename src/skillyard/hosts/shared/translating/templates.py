"""A command's template as parts. The host's own rules fill it in, so none is written twice."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NoReturn

from skillyard.core.templates import Argument, Call, Piece, Script
from skillyard.errors import SkillyardError
from skillyard.records.commands import Command
from skillyard.records.portable import (
    ALL_ARGUMENTS,
    Placeholder,
    PortableCommand,
    ShellBlock,
    TemplatePart,
)
from skillyard.records.translating import UntranslatableError
from skillyard.system.privacy import private_name

if TYPE_CHECKING:
    from skillyard.core.view import View

# Noncharacters, which no text has. Each stands for one typed word, and shows where that goes.
_WORDS = [chr(0xFDD0 + index) for index in range(20)]
# What a host puts after this is only the arguments that found no place.
_END = "\ufdef"
_REST = "|".join(" ".join(_WORDS[first:]) for first in range(len(_WORDS) - 1))
_PLACEHOLDER = f"({_REST}|[{''.join(_WORDS)}])"
_APPENDIX = "\n\n"


def read_command(name: str, command: Command, view: "View") -> PortableCommand:
    """All that the hosts' commands have in common."""
    policy = view.setup.commands
    marked = command._replace(template=command.template.replace("\r\n", "\n") + f"\n{_END}")
    call = Call(name, " ".join(_WORDS), marked, view, _reads_nothing, _loads_nothing, [])
    try:
        pieces = policy.fill(call)
    except SkillyardError as error:
        raise UntranslatableError(error.message, help=error.help) from None
    environment = view.environment
    paths = {
        mention.removeprefix("@"): path
        for mention, path in policy.mentions(command.template).items()
    }
    return PortableCommand(
        _trimmed(list(_parts(pieces))),
        command.description,
        command.hint,
        attached=tuple(name for name, path in paths.items() if environment.files.is_file(path)),
        private_mentions=tuple(filter(is_private_mention, paths)),
    )


def is_private_mention(name: str) -> bool:
    steps = name.split("/")
    return steps[0] in ("", "~", "..") or any(map(private_name, steps))


def written(
    command: PortableCommand,
    placeholder: Callable[[Placeholder], str],
    block: Callable[[str], str] | None = None,
    text: Callable[[str], str] = str,
) -> str:
    """The template in a host's syntax. A host without `block` runs no shell."""

    def spelled(part: TemplatePart) -> str:
        if isinstance(part, Placeholder):
            return placeholder(part)
        if isinstance(part, str):
            return text(part)
        if block is None:
            raise UntranslatableError("the host runs no shell block in a command")
        return block("".join(map(spelled, part.parts)))

    return "".join(map(spelled, command.template))


def from_zero(placeholder: Placeholder) -> str:
    """For a host in which `$0` is the first word."""
    return (
        "$ARGUMENTS" if placeholder == ALL_ARGUMENTS else f"$ARGUMENTS[{placeholder.position - 1}]"
    )


def escaped(text: str) -> str:
    """For a host in which a backslash keeps `$1` as it is."""
    return re.sub(r"\$(?=[0-9]|ARGUMENTS)", r"\\$", text)


def _parts(pieces: Iterable[Piece]) -> Iterator[TemplatePart]:
    prose = ""
    for piece in pieces:
        if isinstance(piece, Script):
            yield from _split(prose)
            prose = ""
            is_quoted = any(isinstance(part, Argument) and part.is_one_word for part in piece.parts)
            yield ShellBlock(tuple(_split(piece.pasted().strip())), is_quoted)
        else:
            prose += piece
    yield from _split(prose.partition(_END)[0])


def _split(text: str) -> Iterator[str | Placeholder]:
    for index, part in enumerate(re.split(_PLACEHOLDER, text)):
        if index % 2:
            yield Placeholder(_WORDS.index(part[0]) + 1, takes_rest=len(part) > 1)
        elif part:
            yield part


def _trimmed(parts: list[TemplatePart]) -> tuple[TemplatePart, ...]:
    """Without space at the ends. Arguments in a last paragraph are what most hosts add unasked."""
    if parts and isinstance(parts[0], str):
        parts[0] = parts[0].lstrip()
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    trimmed = tuple(part for part in parts if part != "")
    match trimmed:
        case (str(text), last) if last == ALL_ARGUMENTS and text.endswith(_APPENDIX):
            return (text.rstrip(),)
    return trimmed


def _reads_nothing(path: str) -> bool:
    return False


def _loads_nothing() -> NoReturn:
    raise UntranslatableError("it is a skill there, and no template")
