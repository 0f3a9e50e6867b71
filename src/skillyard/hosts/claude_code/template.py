"""How Claude Code fills in a command or a skill, when the user types it or a model loads it."""

import os
import re
from collections.abc import Iterable, Iterator

from skillyard.core.templates import Argument, Call, Piece, Script, Trap
from skillyard.errors import Place, SkillyardError
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.arguments import Arguments, defused, takes_arguments
from skillyard.hosts.claude_code.command_files import fields_at, template_of
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.manifest import Bundle
from skillyard.hosts.claude_code.shell_blocks import shell_blocks
from skillyard.hosts.claude_code.variables import Variables
from skillyard.hosts.shared.code_samples import ESCAPE_IT, placeholder_in_code
from skillyard.hosts.shared.traps import argument_in_shell, bare_shell
from skillyard.records.commands import Attachment
from skillyard.records.items import Run
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment

_BEFORE_MENTION = r"(?<![^\s\u3002\u3001\uff1f\uff01])"  # Space, or the end of a CJK phrase.
_QUOTED_PATH = r'"(?P<quoted>[^"]+)"'  # "my notes.md"
_PLAIN_PATH = r"(?P<plain>\S*[A-Za-z0-9_])"  # src/main.py#L10, without the punctuation after it
_LINE_RANGE = r"#L(?P<first>[0-9]{1,15})(?:-(?P<last>[0-9]{1,15}))?"  # #L10 or #L10-20
# Any other fragment is ignored, such as #usage or #L10-L20.
_TARGET = rf"(?P<name>[^#]+)(?:{_LINE_RANGE})?(?:#[^#]*)?"
_FENCED_CODE = r"(?s)```.*?```"


def fill(call: Call, config: Config, bundle: Bundle | None) -> list[Piece]:
    if call.command.skill is None:
        message = f"`/{call.name}` is a workflow or part of a manifest; Skillyard expands neither"
        raise SkillyardError(message, code="unsupported", help=f"read {call.command.place}")
    template = call.command.template
    path = call.command.place.path or ""
    fields = fields_at(path, call.view.environment.files)
    arguments = Arguments(call.arguments, fields)
    variables = Variables(call.command.place, config, fields, bundle)
    pieces: list[Piece] = []
    if os.path.basename(path) == SKILL_FILE:
        pieces.append(f"Base directory for this skill: {os.path.dirname(path)}\n\n")
    end = 0
    for block in shell_blocks(template):
        pieces.append(_prose(arguments.split(template[end : block.start]), variables))
        pieces.append(_script(arguments.split(block.script), variables))
        end = block.end
    pieces.append(_prose(arguments.split(template[end:]), variables))
    if arguments.typed and not arguments.are_used:
        pieces.append(f"\n\nARGUMENTS: {defused(arguments.typed)}")
    call.notes.extend(variables.notes)
    return pieces


def as_loaded(body: str, path: str, config: Config, bundle: Bundle | None) -> str:
    """A body as a model gets it when it passes no arguments. Shell blocks stay as text."""
    fields = fields_at(path, config.layout.environment.files)
    variables = Variables(Place(path), config, fields, bundle)
    return _prose(Arguments("", fields).split(body), variables)


def mentions(text: str, environment: Environment) -> dict[str, str]:
    found = {}
    for mention in re.finditer(rf"{_BEFORE_MENTION}@(?:{_QUOTED_PATH}|{_PLAIN_PATH})", text):
        if target := re.fullmatch(_TARGET, mention["quoted"] or mention["plain"]):
            found[mention[0]] = environment.resolve(target["name"])
    return found


def attachment(mention: str, path: str) -> Attachment:
    """A range that starts at 0 is the whole file, and one that ends at 0 has no end."""
    target = re.fullmatch(_TARGET, mention.removesuffix('"'))
    if target is None or not int(target["first"] or 0):
        return Attachment(path)
    last = int(target["last"] or target["first"])
    return Attachment(path, int(target["first"]), last or None)


def further_runs(
    data: bytes, path: str, known: Iterable[str], folders: tuple[str, ...], environment: Environment
) -> Iterator[Run]:
    """What typing a file's name would run or attach, besides the `known` shell blocks.

    Those are found without regard to code spans, because the trust list holds their digests.
    """
    if b"!" not in data and b"@" not in data:
        return
    template = template_of(data)
    covered = {script.strip() for script in known}
    for block in shell_blocks(template):
        if block.script not in covered:
            yield Run("shell block", block.script, Place(path), block.script, block.script, folders)
    project_folder = environment.project_folder_of(path, ".")
    for file in mentions(template, environment).values():
        if environment.files.exists(file) and environment.leaves(project_folder, file):
            yield Run("outside file", environment.files.realpath(file), Place(path))


def traps(template: str) -> Iterator[Trap]:
    # Fenced code has such lines for other reasons, as in a .gitignore or a notebook.
    yield from bare_shell(re.sub(_FENCED_CODE, "", template))
    for block in shell_blocks(template):
        if takes_arguments(block.script):
            yield argument_in_shell(template[block.start : block.end])
    in_blocks = {at for block in shell_blocks(template) for at in range(block.start, block.end)}
    numbered = Arguments("", Map()).numbered(template)
    in_text = (found for found in numbered if found.start() not in in_blocks)
    yield from placeholder_in_code(template, in_text, ESCAPE_IT)


def _prose(parts: Iterable[str | Argument], variables: Variables) -> str:
    return "".join(
        variables.in_prose(part) if isinstance(part, str) else defused(part.value) for part in parts
    )


def _script(parts: Iterable[str | Argument], variables: Variables) -> Script:
    filled: list[str | Argument] = []
    for part in parts:
        filled += variables.in_script(part) if isinstance(part, str) else [part]
    return Script(tuple(filled))
