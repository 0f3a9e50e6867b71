"""Copilot CLI's rules: files of instructions whose frontmatter may tie them to some paths."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.tree import Map
from skillyard.hosts.copilot.frontmatter import FENCED, parse_fields
from skillyard.records.instructions import Source
from skillyard.system.files import Files
from skillyard.system.walk import Walk

_EVERYTHING = ("**", "**/*", "*")
_OWN_AGENT_NAMES = ("coding-agent", "cloud-agent")
_OUTER_COMMA = r",(?![^{]*\})"  # Not the one in *.{ts,js}
_APPLY_TO_LINE = r"(?m)^applyTo:[ \t]+(?P<value>.*?)(?:[ \t]+#.*)?[ \t\r]*$"


class RuleFile(NamedTuple):
    """Without `patterns`, its `text` is sent with every request."""

    source: Source
    text: str
    patterns: tuple[str, ...] = ()
    description: str = ""

    def row(self, top: str) -> str:
        """Its line in the table that stands in for it."""
        path = self.source.location.removeprefix(top + os.sep)
        description = " ".join(self.description.split()).replace("|", "\\|")
        return f"| {', '.join(self.patterns)} | '{path}' | {description} |\n"


def rule_files(
    folder: Source, ending: str, files: Files, notes: InstructionNotes
) -> list[RuleFile]:
    """The rules at any depth in a folder, in the host's order."""
    rules = []
    for path in sorted(_files_in(folder.location, files), key=lambda path: path.split(os.sep)):
        if path.lower().endswith(ending):
            if rule := _read(folder._replace(location=path), files, notes):
                rules.append(rule)
        elif path.endswith(".md") and os.path.basename(folder.location) == "instructions":
            notes.pass_over([path], f"its name does not end in `{ending}`", "rename it")
    return rules


def patterns_in(value: object) -> tuple[str, ...]:
    """From a list, or from text with commas between them."""
    parts = (part.strip() for entry in _texts(value) for part in re.split(_OUTER_COMMA, entry))
    return tuple(filter(None, parts))


def _files_in(root: str, files: Files) -> Iterator[str]:
    for folder, _, names, subfolders in Walk(root, files):
        subfolders[:] = [entry for entry in subfolders if not entry.name.startswith(".")]
        yield from (os.path.join(folder, name) for name in names if not name.startswith("."))


def _read(source: Source, files: Files, notes: InstructionNotes) -> RuleFile | None:
    path = source.location
    try:
        text = files.text(path)
    except FileError as error:
        notes.add(error.diagnostic(path))
        return None
    fields = _fields(text, path, notes)
    if any(name in _OWN_AGENT_NAMES for name in _texts(fields.get("excludeAgent"))):
        notes.pass_over([path], "its `excludeAgent` names this host")
        return None
    patterns = patterns_in(fields.get("applyTo", fields.get("paths")))
    if all(pattern in _EVERYTHING for pattern in patterns):
        patterns = ()
    description = fields.get("description")
    return RuleFile(source, text, patterns, description if isinstance(description, str) else "")


def _fields(text: str, path: str, notes: InstructionNotes) -> Map:
    """From broken YAML, the host still takes a one-line `applyTo`."""
    fenced = FENCED.match(text)
    if not fenced:
        return Map()
    try:
        return parse_fields(fenced["block"], path)
    except FileError as error:
        if line := re.search(_APPLY_TO_LINE, fenced["block"]):
            return Map.of("applyTo", line["value"].strip("\"'"), error.place)
        if missed := re.search(r"(?m)^(applyTo|paths):", fenced["block"]):
            outcome = f"the host misses `{missed[1]}`, and sends the file every time"
            problem = f"{error.message}; {outcome}"
            notes.add(Diagnostic(error.code, "warning", problem, *error.place, error.help))
        return Map()


def _texts(value: object) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    return [entry for entry in entries if isinstance(entry, str)]
