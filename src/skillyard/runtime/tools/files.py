"""The file tools, named and shaped as in OpenCode v1 so that its plugins work."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from skillyard import limits
from skillyard.core import markup
from skillyard.errors import FileError, SkillyardError, UsageError
from skillyard.runtime.tools.tool import Call, Tool, number, text
from skillyard.system.files import read_bytes, read_text
from skillyard.system.paths import ancestors, is_within
from skillyard.system.writing import read_exactly, swap_text

_LINES, _LINE_CHARS = 2000, 2000
_PATH = text("The file's path: absolute, or from the working folder.")


def _permitted_path(call: Call, action: str) -> str:
    path = call.path("filePath")
    call.require(call.access.file(action, path))
    return path


def numbered(path: str, offset: int = 1, limit: int = _LINES) -> str:
    """A file's lines with their numbers, or a folder's names."""
    if os.path.isdir(path):
        kind, rows = "directory", sorted(e.name + "/" * e.is_dir() for e in os.scandir(path))
    elif b"\0" in (data := read_bytes(path))[:8192]:
        raise FileError("binary_file", f"{path} is a binary file")
    else:
        lines = (
            data.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")
        )
        kind, rows = "file", [f"{n}: {line[:_LINE_CHARS]}" for n, line in enumerate(lines, start=1)]
    start, shown, room = max(offset, 1) - 1, [], limits.TOOL_OUTPUT_CHARS - 1000
    for row in islice(rows, start, start + max(limit, 1)):
        if (room := room - len(row) - 1) < 0:
            break
        shown.append(row)
    end = start + len(shown)
    footer = (
        f"(More follows: use offset={end + 1}.)"
        if end < len(rows)
        else f"(End: {len(rows)} in all.)"
    )
    content = markup.as_text("\n".join(shown))
    head = f"<path>{markup.as_value(path)}</path>\n<type>{kind}</type>"
    return f"{head}\n<content>\n{content}\n\n{footer}\n</content>"


def attached(paths: Iterable[str]) -> Iterator[str]:
    """The text for each `@file` of a command. A binary file has none."""
    for path in paths:
        with suppress(FileError):
            yield numbered(path)


def _read(call: Call) -> str:
    path = _permitted_path(call, "read")
    content = numbered(path, call.arguments.get("offset", 1), call.arguments.get("limit", _LINES))
    return "\n\n".join([content, *_nested_instructions(call, path)])


def _nested_instructions(call: Call, path: str) -> list[str]:
    """Instruction files between a file and the working folder, the first time that they apply."""
    view, cwd = call.workspace.view, call.workspace.environment.cwd
    sent = {file.source.location for file in view.instructions[0]} | call.memory.instructions
    reminders = []
    for folder in (
        ancestors(os.path.dirname(path), cwd)[:-1] if is_within(path, cwd) and path != cwd else ()
    ):
        names = (os.path.join(folder, name) for name in view.nested_instruction_names)
        found = next(filter(os.path.isfile, names), path)
        if found != path and found not in sent and call.may_read(found):
            call.memory.instructions.add(found)
            block = markup.as_text(f"Instructions from: {found}\n{read_text(found)}")
            reminders.append(f"<system-reminder>\n{block}\n</system-reminder>")
    return reminders


def _write(call: Call) -> str:
    path = _permitted_path(call, "edit")
    swap_text(path, read_exactly(path), call.arguments["content"])
    return "Wrote the file."


def _edit(call: Call) -> str:
    path, old, new = (
        _permitted_path(call, "edit"),
        call.arguments["oldString"],
        call.arguments["newString"],
    )
    current = read_exactly(path)
    if not old and current:
        raise UsageError("`oldString` is empty; use `write` to replace a whole file")
    if "\r\n" in (current or ""):  # A model sees and writes plain newlines.
        old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
    count = (current or "").count(old)
    if count != 1 and not (count and call.arguments.get("replaceAll")):
        raise SkillyardError(
            f"`oldString` occurs {count} times in {path}, and must occur once", code="no_match"
        )
    swap_text(path, current, (current or "").replace(old, new))
    return "Edited the file."


READ = Tool(
    "read",
    "Read a file, with line numbers, or list a folder.",
    {
        "filePath": _PATH,
        "offset": number("The first line, from 1."),
        "limit": number("How many lines."),
    },
    ("filePath",),
    _read,
)
WRITE = Tool(
    "write",
    "Create a file, or replace all of its content.",
    {"filePath": _PATH, "content": text("The whole new content.")},
    ("filePath", "content"),
    _write,
    is_read_only=False,
    action="edit",
)
EDIT = Tool(
    "edit",
    "Replace exact text in a file.",
    {
        "filePath": _PATH,
        "oldString": text("The text to replace. It must occur exactly once."),
        "newString": text("The text to put in its place."),
        "replaceAll": {"type": "boolean", "description": "Replace every occurrence."},
    },
    ("filePath", "oldString", "newString"),
    _edit,
    is_read_only=False,
)
