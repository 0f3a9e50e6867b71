"""Gemini CLI's custom commands."""

import os
import re
from collections.abc import Iterator

from skillyard.formats.toml import parse_placed_toml
from skillyard.hosts.shared.items import Declarations
from skillyard.records.commands import Command
from skillyard.records.items import Item, Run


def command_items(folder: str, declared: Declarations) -> Iterator[Item]:
    """The commands of a `.gemini` folder, or of an extension."""
    return declared.in_folder(os.path.join(folder, "commands"), ".toml", _in_command)


def _in_command(data: bytes, declared: Declarations) -> Iterator[Item]:
    if b"!" not in data and b"\\" not in data:
        return  # It has no shell block, not even behind an escape.
    path = declared.path or ""
    text = data.decode(errors="replace")
    fields = parse_placed_toml(text, path)
    prompt = fields.get("prompt")
    if not isinstance(prompt, str):
        return
    runs = []
    for script in _shell_blocks(prompt):
        place = fields.place("prompt")
        if (offset := text.find(f"!{{{script}}}")) >= 0:
            place = place._replace(line=text.count("\n", 0, offset) + 1)
        runs.append(Run("shell block", script, place, script, script))
    if runs:
        record = Command(prompt, fields.place("prompt"), declared.project_folder)
        yield declared.item("command", os.path.basename(path).removesuffix(".toml"), record, *runs)


def _shell_blocks(prompt: str) -> Iterator[str]:
    """The text of each `!{...}`, in which braces may nest."""
    start = 0
    depth = 0
    for brace in re.finditer(r"!?\{|\}", prompt):
        if depth:
            depth += -1 if brace[0] == "}" else 1
            if depth == 0:
                yield prompt[start : brace.start()]
        elif brace[0] == "!{":
            start = brace.end()
            depth = 1
