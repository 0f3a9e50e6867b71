"""The rules that a plugin brings, in Cursor's `.mdc` format."""

import os
from collections.abc import Iterator

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import BOOLEAN, TEXT, TEXTS, either, faults, matching, record
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import frontmatter
from skillyard.hosts.copilot.plugins import Bundle
from skillyard.hosts.copilot.rule_files import RuleFile, patterns_in
from skillyard.records.instructions import Source
from skillyard.system.files import Files

_FIELDS = record(
    "description",
    description=matching(r"(?s).+", "text that is not empty"),
    alwaysApply=BOOLEAN,
    globs=either(TEXT, TEXTS),
)


def plugin_rules(plugin: Bundle, files: Files, notes: InstructionNotes) -> Iterator[RuleFile]:
    """Only a rule with `alwaysApply` is on. Its `globs` still hold it back, even `**`."""
    for path in _paths(plugin, files):
        try:
            fields, body = _read(path, files)
        except FileError as error:
            notes.pass_over([path], error.message, error.help)
            continue
        if fields.get("alwaysApply"):
            source = Source(path, plugin.project_folder, plugin=plugin.id)
            yield RuleFile(source, body, patterns_in(fields.get("globs")))
        else:
            notes.pass_over([path], "it has no `alwaysApply: true`")


def _paths(plugin: Bundle, files: Files) -> list[str]:
    paths = []
    for named in plugin.manifest.paths("rules"):
        paths += [named, *(os.path.join(named, name) for name in files.names(named))]
    return [path for path in paths if path.endswith(".mdc") and files.is_file(path)]


def _read(path: str, files: Files) -> tuple[Map, str]:
    fields, body = frontmatter.split(files.read(path), path)
    fields = fields or Map()
    if found := faults(fields, _FIELDS, Place(path, 1)):
        raise found[0]
    if "globs" in fields and not patterns_in(fields["globs"]):
        raise FileError("field_type", "its `globs` are empty", Place(path, 1), "delete that line")
    return fields, body
