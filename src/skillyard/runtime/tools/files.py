"""The file tools, with the names and arguments that plugins look for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from skillyard import limits
from skillyard.core import markup
from skillyard.errors import FileError, SkillyardError, UsageError
from skillyard.records.commands import Attachment
from skillyard.runtime.tools.tool import Call, Tool, boolean, number, text
from skillyard.system.files import DISK
from skillyard.system.paths import ancestors, is_within
from skillyard.system.writing import read_exactly, swap_text

_LINES = 2000
_LINE_CHARS = 2000
# The rest of a tool's output is left for the tags, the path and the footer.
_FRAME_CHARS = 1000
_PATH = text("The file's path: absolute, or from the working folder.")


def _permitted_path(call: Call, action: str) -> str:
    path = call.path("filePath")
    call.require(call.access.file(action, path))
    return path


def numbered(path: str, offset: int = 1, limit: int = _LINES) -> str:
    """A file's lines with their numbers, or a folder's names."""
    if os.path.isdir(path):
        kind = "directory"
        rows = _folder_rows(path)
    else:
        kind = "file"
        rows = _file_rows(path)
    start = max(offset, 1) - 1
    shown = _as_many_as_fit(islice(rows, start, start + max(limit, 1)))
    end = start + len(shown)
    if end < len(rows):
        footer = f"(More follows: use offset={end + 1}.)"
    else:
        footer = f"(End: {len(rows)} in all.)"
    content = markup.as_text("\n".join(shown))
    head = f"<path>{markup.as_value(path)}</path>\n<type>{kind}</type>"
    return f"{head}\n<content>\n{content}\n\n{footer}\n</content>"


def _folder_rows(path: str) -> list[str]:
    return sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in os.scandir(path))


def _file_rows(path: str) -> list[str]:
    data = DISK.read(path)
    if b"\0" in data[:8192]:
        raise FileError("binary_file", f"{path} is a binary file")
    content = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    lines = content.removesuffix("\n").split("\n")
    return [f"{position}: {line[:_LINE_CHARS]}" for position, line in enumerate(lines, start=1)]


def _as_many_as_fit(rows: Iterable[str]) -> list[str]:
    room = limits.TOOL_OUTPUT_CHARS - _FRAME_CHARS
    shown = []
    for row in rows:
        room -= len(row) + 1
        if room < 0:
            break
        shown.append(row)
    return shown


def attached(attachments: Iterable[Attachment]) -> Iterator[str]:
    """The text for each `@file` of a command. A binary file has none, nor has an empty range."""
    for path, first_line, last_line in attachments:
        count = _LINES if last_line is None else last_line - first_line + 1
        if count > 0:
            with suppress(FileError):
                yield numbered(path, first_line, count)


def _read(call: Call) -> str:
    path = _permitted_path(call, "read")
    content = numbered(path, call.arguments.get("offset", 1), call.arguments.get("limit", _LINES))
    return "\n\n".join([content, *_nested_instructions(call, path)])


def _nested_instructions(call: Call, path: str) -> list[str]:
    """Instruction files between a file and the working folder, the first time that they apply."""
    view = call.workspace.view
    cwd = call.workspace.environment.cwd
    if path == cwd or not is_within(path, cwd):
        return []
    in_prompt, _ = view.instructions
    sent = {file.source.location for file in in_prompt} | call.memory.instructions
    *folders, _ = ancestors(os.path.dirname(path), cwd)  # The last is the working folder itself.
    reminders = []
    for folder in folders:
        found = _first_file(folder, view.nested_instruction_names)
        if found and found != path and found not in sent and call.may_read(found):
            call.memory.instructions.add(found)
            block = markup.as_text(f"Instructions from: {found}\n{DISK.text(found)}")
            reminders.append(f"<system-reminder>\n{block}\n</system-reminder>")
    return reminders


def _first_file(folder: str, names: Iterable[str]) -> str | None:
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            return path
    return None


def _write(call: Call) -> str:
    path = _permitted_path(call, "edit")
    swap_text(path, read_exactly(path), call.arguments["content"])
    return "Wrote the file."


def _edit(call: Call) -> str:
    path = _permitted_path(call, "edit")
    old = call.arguments["oldString"]
    new = call.arguments["newString"]
    on_disk = read_exactly(path)
    content = on_disk or ""  # With an empty `oldString`, an edit creates a missing file.
    if content and not old:
        raise UsageError("`oldString` is empty; use `write` to replace a whole file")
    if "\r\n" in content:  # A model sees and writes plain newlines.
        old = _with_crlf(old)
        new = _with_crlf(new)
    count = content.count(old)
    if count == 0 or (count > 1 and not call.arguments.get("replaceAll")):
        message = f"`oldString` occurs {count} times in {path}, and must occur once"
        raise SkillyardError(message, code="no_match")
    swap_text(path, on_disk, content.replace(old, new))
    return "Edited the file."


def _with_crlf(content: str) -> str:
    return content.replace("\r\n", "\n").replace("\n", "\r\n")


READ = Tool(
    name="read",
    description="Read a file, with line numbers, or list a folder.",
    properties={
        "filePath": _PATH,
        "offset": number("The first line, from 1."),
        "limit": number("How many lines."),
    },
    required=("filePath",),
    answer=_read,
)
WRITE = Tool(
    name="write",
    description="Create a file, or replace all of its content.",
    properties={"filePath": _PATH, "content": text("The whole new content.")},
    required=("filePath", "content"),
    answer=_write,
    is_read_only=False,
    action="edit",
)
EDIT = Tool(
    name="edit",
    description="Replace exact text in a file.",
    properties={
        "filePath": _PATH,
        "oldString": text("The text to replace. It must occur exactly once."),
        "newString": text("The text to put in its place."),
        "replaceAll": boolean("Replace every occurrence."),
    },
    required=("filePath", "oldString", "newString"),
    answer=_edit,
    is_read_only=False,
)
