"""Reads a folder of Gemini CLI's commands. Only the files that changed are parsed again."""

import os
import re
from functools import partial
from typing import Any, NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.shared.remembering import remembered
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

_SUFFIX = ".toml"
_MOST_SEGMENT_CHARS = 50
# TOML allows space at the end of any line, and nobody writes this.
_MARKED_LINE_END = "\t \t  \t \n"
# By path. The cache holds built-in types only.
_Parsed = dict[str, tuple[Any, ...]]


class CommandFile(NamedTuple):
    """`line` is that of the prompt, or of the fault for which the host drops the file."""

    prompt: str = ""
    description: str | None = None
    line: int | None = None
    # The text of each shell block, and its line.
    blocks: tuple[tuple[str, int | None], ...] = ()
    fault: str | None = None
    help: str | None = None
    # Whether it may have a shell block that we could not read.
    is_opaque: bool = False


def command_files(folder: str, reader: ConfigReader) -> dict[str, CommandFile]:
    """Each TOML file at any depth, by its path."""
    files = reader.environment.files
    if not (reader.exists(folder) and files.is_folder(folder)):
        return {}
    parsed = remembered(reader, "gemini commands", [folder], partial(_scan, folder, files))
    return {path: CommandFile(*fields) for path, fields in parsed.items()}


def name_of(path: str, folder: str) -> str:
    """`git/push.toml` is `git:push`."""
    segments = path.removeprefix(folder + os.sep).removesuffix(_SUFFIX).split(os.sep)
    return ":".join(map(_tidy, segments))


def _tidy(segment: str) -> str:
    # To the host, a character beyond U+FFFF is two.
    tidy = re.sub(r"[^a-zA-Z0-9_.-]", lambda odd: "__" if odd[0] > "\uffff" else "_", segment)
    return f"{tidy[: _MOST_SEGMENT_CHARS - 3]}..." if len(tidy) > _MOST_SEGMENT_CHARS else tidy


def _scan(folder: str, files: Files, stamps: Stamps, earlier: _Parsed | None) -> _Parsed:
    from skillyard.system.walk import files_below

    parsed = {}
    for path in files_below(folder, files, stamps=stamps, skip=frozenset()):
        if earlier and path in earlier and stamps.is_unchanged(path):
            parsed[path] = earlier[path]
        elif path.endswith(_SUFFIX):
            parsed[path] = tuple(_read(path, files, stamps))
    return parsed


def _read(path: str, files: Files, stamps: Stamps) -> CommandFile:
    from skillyard.formats.toml import parse_placed_toml

    text = None
    try:
        text = files.read(path, stamps=stamps).decode(errors="replace")
        fields = parse_placed_toml(text, path)
    except FileError as error:
        # An escape can spell a `!` too.
        is_opaque = text is None or "!" in text or "\\" in text
        return CommandFile(
            line=error.place.line, fault=error.message, help=error.help, is_opaque=is_opaque
        )
    file = CommandFile()
    if isinstance(prompt := fields.get("prompt"), str):
        line = fields.place("prompt").line
        blocks = tuple((script, _line_of(script, text) or line) for script in _scripts(prompt))
        file = CommandFile(_with_line_ends(prompt, text), None, line, blocks)
    if fault := _fault(text, fields):
        return file._replace(line=fault.place.line, fault=fault.message, help=fault.help)
    return file._replace(description=fields.get("description"))


def _with_line_ends(prompt: str, text: str) -> str:
    """The host keeps the CRLF in a string, which tomllib turns into LF."""
    from skillyard.formats.toml import parse_toml

    if "\r\n" not in text:
        return prompt
    marked: str = parse_toml(text.replace("\r\n", _MARKED_LINE_END), "")["prompt"]
    # A line end right after the opening quotes is no part of the string.
    return marked.removeprefix(_MARKED_LINE_END).replace(_MARKED_LINE_END, "\r\n")


def _fault(text: str, fields: Map) -> FileError | None:
    if text.startswith("\ufeff"):
        problem = "it starts with a byte order mark"
        return FileError("toml_invalid", problem, Place(line=1), "save it as UTF-8 without one")
    if "prompt" not in fields:
        return FileError("toml_invalid", "it has no `prompt`", help='add `prompt = "..."`')
    for key in ("prompt", "description"):
        if not isinstance(fields.get(key, ""), str):
            problem = f"`{key}` is not a string"
            return FileError("toml_invalid", problem, fields.place(key), "put it in quotes")
    return None


def _scripts(prompt: str) -> list[str]:
    from skillyard.hosts.gemini.template import SHELL, injections

    return [found.content for found in injections(prompt, SHELL) if found.is_closed]


def _line_of(script: str, text: str) -> int | None:
    offset = text.find(f"!{{{script}}}")
    return text.count("\n", 0, offset) + 1 if offset >= 0 else None
